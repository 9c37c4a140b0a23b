import * as Effect from 'effect/Effect';
import { joinPath } from '../../../core/tree.ts';
import { datedFolder } from '../../../engine/backup.ts';
import type { Program } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { Files } from '../../../services/files.ts';
import { Project } from '../../../services/project.ts';
import type { Campaign } from '../model/state.ts';
import { CAMPAIGN_STREAMS } from '../model/stream.ts';
import { holdsEdits } from '../model/views/features.ts';
import { VIEWS } from '../model/views/files.ts';

const LARGEST_BYTES = 256 * 1024 * 1024;

export const viewsFolder = (name: string): Program<string> =>
  Effect.map(Project, ({ store }) => joinPath(store, CAMPAIGN_STREAMS.folder, name));

const differs = (path: string, text: string | null): Program<boolean> =>
  Effect.gen(function* () {
    const wanted = Buffer.from(text ?? '');
    const found = yield* (yield* Files).read(path, wanted.length);
    return found ? text === null || !wanted.equals(found) : text !== null;
  }).pipe(Effect.orElseSucceed(() => true));

const exists = (path: string): Program<boolean> =>
  Effect.flatMap(Files, (files) => files.inspect([path])).pipe(
    Effect.map(([found]) => Boolean(found)),
    Effect.orElseSucceed(() => false),
  );

/** People take `features.json` for the plan, and write in it. */
const keepEdits = (campaign: Campaign, name: string, path: string): Program<void> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const old = name === 'features.json' ? yield* files.read(path, LARGEST_BYTES) : null;
    if (!old?.length || !holdsEdits(new TextDecoder().decode(old), campaign)) return;
    const copy = joinPath(yield* datedFolder('backups'), name);
    yield* files.write(copy, old);
    yield* note(
      `Edits to ${name} have no effect, and are kept in ${copy}. Use \`assay campaign add\` or \`contract\`.`,
    );
  });

/**
 * Writes the views that differ from the ledger, and names them. A `quick` look trusts the long ones, if they are there.
 * Nothing reads a view, so a failure is only told.
 */
export const refreshViews = (campaign: Campaign, held: boolean, quick = false): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const folder = yield* viewsFolder(campaign.name);
    const stale: string[] = [];
    for (const { name, grows, render } of VIEWS) {
      const path = joinPath(folder, name);
      if (quick && grows && (yield* exists(path))) continue;
      const text = campaign.archived ? null : render(campaign, held);
      if (!(yield* differs(path, text))) continue;
      stale.push(name);
      yield* keepEdits(campaign, name, path).pipe(
        Effect.zipRight(text === null ? files.remove([path]) : files.write(path, text)),
        Effect.catchAll(({ message }) => note(`${name} could not be brought up to date. ${message}`)),
      );
    }
    return stale;
  });
