import * as Effect from 'effect/Effect';
import { type Issue, issue } from '../../../../core/issue.ts';
import { plural } from '../../../../core/text.ts';
import { joinPath } from '../../../../core/tree.ts';
import { requireHome } from '../../../../engine/home.ts';
import { type AtHome, pathsIn, requireDisk } from '../../../../engine/home-disk.ts';
import { SEGMENTS, SPOOL } from '../../model/hook/places.ts';
import { readRecord, readSegment, type StoredRecord } from '../../model/trace/record.ts';

export interface StoredFile {
  /** Relative to the home. */
  readonly path: string;
  readonly records: ReadonlyArray<StoredRecord>;
}

const LOCK_WAIT_MS = 60_000;

export const isSpooled = (path: string): boolean => path.endsWith('.json');

export const isSegment = (path: string): boolean => path.endsWith('.jsonl');

export const segmentFor = (at: string): string => `${SEGMENTS}/${at.slice(0, 10)}.jsonl`;

/** A file that cannot be read counts as one damaged record, and one that has just been removed as none. */
const readFiles = (paths: ReadonlyArray<string>, parse: (text: string) => StoredRecord[]): AtHome<StoredFile[]> =>
  Effect.flatMap(requireDisk, (disk) =>
    Effect.forEach(paths, (path) =>
      Effect.match(disk.read(path), {
        onSuccess: (text) => ({ path, records: text === null ? [] : parse(text) }),
        onFailure: () => ({ path, records: [{ text: '', line: 1, observation: null, fault: 'cannot be read' }] }),
      }),
    ),
  );

export const readSpoolFolder = (folder: string): AtHome<StoredFile[]> =>
  Effect.flatMap(pathsIn(folder), (paths) => readFiles(paths.filter(isSpooled), (text) => [readRecord(text)]));

/**
 * The spool and the segments, or only the latest `days` of those. It needs no lock: a drain writes a segment before it
 * removes from the spool, and this reads in the other order, so it may meet a record twice and cannot miss one.
 */
export const readStore = (days: number = Number.POSITIVE_INFINITY): AtHome<StoredFile[]> =>
  Effect.gen(function* () {
    const spool = yield* Effect.forEach(yield* pathsIn(SPOOL), readSpoolFolder);
    const segments = (yield* pathsIn(SEGMENTS)).filter(isSegment).slice(-days);
    return [...spool.flat(), ...(yield* readFiles(segments, readSegment))];
  });

export const recordsIn = (files: ReadonlyArray<StoredFile>): StoredRecord[] => files.flatMap(({ records }) => records);

const MOST_DAMAGE_TOLD = 10;

/** One issue for each of the first few files that hold a damaged record. */
export const damageIn = (files: ReadonlyArray<StoredFile>): AtHome<Issue[]> =>
  Effect.map(requireHome, ({ folder }) => {
    const hint = 'Delete what is damaged, or let `assay traces prune` take it with the records of its age.';
    const issues = files.flatMap(({ path, records }) => {
      const [first, ...others] = records.filter((record) => record.observation === null);
      if (!first) return [];
      const place = joinPath(folder, path) + (isSegment(path) ? `:${first.line}` : '');
      const more = others.length ? `, with ${plural(others.length, 'more line')} of that file` : '';
      return [issue('invalid_input', `${place} ${first.fault}, and was left out${more}.`, hint)];
    });
    const untold = issues.splice(MOST_DAMAGE_TOLD).length;
    return untold ? [...issues, issue('invalid_input', `So it is with ${plural(untold, 'more file')}.`, hint)] : issues;
  });

/** For whatever changes the store, hooks aside. */
export const alone = <A>(purpose: string, change: AtHome<A>): AtHome<A> =>
  Effect.scoped(
    Effect.gen(function* () {
      const disk = yield* requireDisk;
      yield* disk.hold('traces', purpose, LOCK_WAIT_MS);
      // With the lock held, a draft is that of a writer who died, and holds copies that nothing else would remove.
      const drafts = (yield* pathsIn(SEGMENTS)).filter((path) => path.endsWith('.tmp'));
      yield* Effect.forEach(drafts, disk.remove);
      return yield* change;
    }),
  );
