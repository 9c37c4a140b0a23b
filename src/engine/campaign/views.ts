import * as Effect from 'effect/Effect';
import type { Campaign } from '../../core/campaign/state.ts';
import { CAMPAIGN_STREAMS } from '../../core/campaign/stream.ts';
import { viewsOf } from '../../core/campaign/views/files.ts';
import { joinPath } from '../../core/tree.ts';
import { Files } from '../../services/files.ts';
import { Project } from '../../services/project.ts';
import type { Program } from '../program.ts';
import { note } from '../progress.ts';

export const viewsFolder = (name: string): Program<string> =>
  Effect.map(Project, ({ store }) => joinPath(store, CAMPAIGN_STREAMS.folder, name));

const differs = (path: string, text: string | null): Program<boolean> =>
  Effect.gen(function* () {
    const wanted = Buffer.from(text ?? '');
    const found = yield* (yield* Files).read(path, wanted.length);
    return found ? text === null || !wanted.equals(found) : text !== null;
  }).pipe(Effect.orElseSucceed(() => true));

/** Writes the views that differ from the ledger, and names them. Nothing reads a view, so a failure is only told. */
export const refreshViews = (campaign: Campaign, held: boolean): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const folder = yield* viewsFolder(campaign.name);
    const stale: string[] = [];
    for (const [name, view] of Object.entries(viewsOf(campaign, held))) {
      const [path, text] = [joinPath(folder, name), campaign.archived ? null : view];
      if (!(yield* differs(path, text))) continue;
      stale.push(name);
      yield* (text === null ? files.remove([path]) : files.write(path, text)).pipe(
        Effect.catchAll(({ message }) => note(`${name} could not be brought up to date. ${message}`)),
      );
    }
    return stale;
  });
