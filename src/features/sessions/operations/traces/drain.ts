import * as Arr from 'effect/Array';
import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { type AtHome, pathsIn, requireDisk, writtenBefore } from '../../../../engine/home-disk.ts';
import type { Observation } from '../../model/hook/observation.ts';
import { SPOOL } from '../../model/hook/places.ts';
import { asLines, observationsIn } from '../../model/trace/record.ts';
import { STALE_MS, settled } from '../../model/trace/turns.ts';
import { alone, isSpooled, readSpoolFolder, recordsIn, segmentFor } from './store.ts';

export interface Drained {
  readonly moved: number;
  /** What hooks may still read, and what is damaged. */
  readonly left: number;
}

/** A line that a killed drain has added already is not added again. */
const addTo = (segment: string, observations: ReadonlyArray<Observation>): AtHome<void> =>
  Effect.gen(function* () {
    const disk = yield* requireDisk;
    const lines = ((yield* disk.read(segment)) ?? '').split('\n').filter(Boolean);
    yield* disk.write(segment, asLines(new Set([...lines, ...observations.map((each) => JSON.stringify(each))])));
  });

/** Removes the drafts that hooks left before the moment, and the folders that are then empty. */
export const sweepSpool = (momentMs: number): AtHome<void> =>
  Effect.gen(function* () {
    const disk = yield* requireDisk;
    for (const folder of yield* pathsIn(SPOOL)) {
      const drafts = (yield* pathsIn(folder)).filter((path) => !isSpooled(path));
      yield* Effect.forEach([...(yield* writtenBefore(drafts, momentMs)), folder], disk.remove);
    }
  });

const drain: AtHome<Drained> = Effect.gen(function* () {
  const disk = yield* requireDisk;
  const nowMs = yield* Clock.currentTimeMillis;
  const sessions = yield* Effect.forEach(yield* pathsIn(SPOOL), readSpoolFolder);
  const due = sessions.flatMap((files) => settled(observationsIn(recordsIn(files)), nowMs));
  for (const [segment, ofDay] of Object.entries(Arr.groupBy(due, ({ at }) => segmentFor(at)))) {
    yield* addTo(segment, ofDay);
  }
  // Oldest first, so that a session's end is the last to go and the next drain can finish what this one began.
  const ids = new Set(due.map(({ id }) => id));
  const [left, moved] = Arr.partition(sessions.flat(), ({ records }) =>
    records.every(({ observation }) => observation !== null && ids.has(observation.id)),
  );
  yield* Effect.forEach(moved, ({ path }) => disk.remove(path), { discard: true });
  yield* sweepSpool(nowMs - STALE_MS);
  return { moved: due.length, left: left.length };
});

/** Moves to the segments what no hook will read again. Without a spool it makes nothing, not even a lock. */
export const drainSpool: AtHome<Drained> = Effect.flatMap(pathsIn(SPOOL), (folders) =>
  folders.length ? alone('draining the traces', drain) : Effect.succeed({ moved: 0, left: 0 }),
);
