import * as Effect from 'effect/Effect';
import { joinPath } from '../../core/tree.ts';
import { Files } from '../../services/files.ts';
import { Lock } from '../../services/lock.ts';
import { Project } from '../../services/project.ts';
import { Runner } from '../../services/runner.ts';
import { readText } from '../inputs/read.ts';
import { streamOf } from '../ledger/history.ts';
import type { Scoped } from '../program.ts';

export const ROOMS = 16;

const LAST_ROOM_WAIT_MS = 24 * 60 * 60_000;

export const roomPath = (workspace: string, number: number): string => joinPath(workspace, 'rooms', String(number));

/** Takes the first free clean room. Low numbers go first, so the usual run finds Setup already done. */
export const claimRoom = (owner: string, number = 1): Scoped<string> =>
  Effect.gen(function* () {
    const lock = yield* Lock;
    const files = yield* Files;
    const room = roomPath((yield* Project).workspace, number);
    const claimed = yield* lock.hold(room, `the checks of ${owner}`, number < ROOMS ? 0 : LAST_ROOM_WAIT_MS).pipe(
      Effect.as(true),
      Effect.catchIf(
        ({ code }) => code === 'checkout_busy' && number < ROOMS,
        () => Effect.succeed(false),
      ),
    );
    if (!claimed) return yield* claimRoom(owner, number + 1);

    // A name left on the door is a run that was killed, whose checks may still be writing here.
    const door = `${room}.owner`;
    const last = yield* readText(door);
    if (last && !(yield* lock.holder(streamOf(last)))) yield* (yield* Runner).reap(last);
    yield* Effect.acquireRelease(files.write(door, owner), () => Effect.ignore(files.remove([door])));
    return room;
  });
