import * as Effect from 'effect/Effect';
import { joinPath, relativeTo } from '../../core/tree.ts';
import { Files } from '../../services/files.ts';
import type { Program } from '../program.ts';
import { carriedIn, carryInto } from '../room/carry.ts';
import { noticeEdits } from './drift.ts';
import type { Run } from './run.ts';

/** In a run in place the agent can reach the carried files, which are in no tree. What it does to them is undone. */
export const restoreCarried = ({ session, checkout, carried }: Run): Program<void> =>
  Effect.gen(function* () {
    if (carried.source !== checkout) return;
    const now = yield* carriedIn(session.work, checkout);
    if (now.key === carried.key) return;
    const edited = now.files.filter(
      ({ path, hash }) => !carried.files.some((file) => file.path === path && file.hash === hash),
    );
    const { directory } = session.work.spec;
    yield* noticeEdits(
      session,
      edited.map(({ path, content }) => ({
        path: relativeTo(directory, path) ?? path,
        text: new TextDecoder().decode(content),
      })),
    );
    yield* (yield* Files).remove(edited.map(({ path }) => joinPath(checkout, path)));
    yield* carryInto(checkout, carried.files);
  });
