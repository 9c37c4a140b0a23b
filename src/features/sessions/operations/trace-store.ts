import * as Arr from 'effect/Array';
import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { plural } from '../../../core/text.ts';
import { joinPath } from '../../../core/tree.ts';
import { type AtHome, pathsIn, writtenBefore } from '../../../engine/home-disk.ts';
import { Home, HomeDisk } from '../../../services/home.ts';
import type { Observation } from '../model/hook/observation.ts';
import { SEGMENTS, SPOOL, TOKENS } from '../model/hook/places.ts';
import { asLines, observationsIn, readRecord, readSegment, type StoredRecord } from '../model/trace/schema.ts';
import { DAY_MS, STALE_MS, settled, turnsIn } from '../model/trace/turns.ts';

export interface StoredFile {
  /** Relative to the home. */
  readonly path: string;
  readonly records: ReadonlyArray<StoredRecord>;
}

const LOCK_WAIT_MS = 60_000;

const isSpooled = (path: string): boolean => path.endsWith('.json');

const isSegment = (path: string): boolean => path.endsWith('.jsonl');

export const segmentFor = (at: string): string => `${SEGMENTS}/${at.slice(0, 10)}.jsonl`;

/** A file that cannot be read counts as one damaged record, and one that has just been removed as none. */
const readFiles = (paths: ReadonlyArray<string>, parse: (text: string) => StoredRecord[]): AtHome<StoredFile[]> =>
  Effect.flatMap(HomeDisk, (disk) =>
    Effect.forEach(paths, (path) =>
      Effect.match(disk.read(path), {
        onSuccess: (text) => ({ path, records: text === null ? [] : parse(text) }),
        onFailure: () => ({ path, records: [{ text: '', line: 1, observation: null, fault: 'cannot be read' }] }),
      }),
    ),
  );

const readSpoolFolder = (folder: string): AtHome<StoredFile[]> =>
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
  Effect.map(Home, ({ folder }) => {
    const hint = 'Delete what is damaged, or let `assay traces prune` take it with the records of its age.';
    const issues = files.flatMap(({ path, records }) => {
      const [first, ...others] = records.filter((record) => record.observation === null);
      if (!first) return [];
      const place = joinPath(folder, path) + (isSegment(path) ? `:${first.line}` : '');
      const more = others.length ? `, with ${plural(others.length, 'more line')} of that file` : '';
      return [issue('invalid_input', `${place} ${first.fault}, and was left out${more}.`, hint)];
    });
    const unlisted = issues.splice(MOST_DAMAGE_TOLD).length;
    return unlisted
      ? [...issues, issue('invalid_input', `So it is with ${plural(unlisted, 'more file')}.`, hint)]
      : issues;
  });

/** For whatever changes the store, hooks aside. */
const withStoreLock = <A>(purpose: string, change: AtHome<A>): AtHome<A> =>
  Effect.scoped(
    Effect.gen(function* () {
      const disk = yield* HomeDisk;
      yield* disk.hold('traces', purpose, LOCK_WAIT_MS);
      // With the lock held, a draft is that of a writer who died, and holds copies that nothing else would remove.
      const drafts = (yield* pathsIn(SEGMENTS)).filter((path) => path.endsWith('.tmp'));
      yield* Effect.forEach(drafts, disk.remove);
      return yield* change;
    }),
  );

export interface Drained {
  readonly moved: number;
  /** What hooks may still read, and what is damaged. */
  readonly left: number;
}

/** A line that a killed drain has added already is not added again. */
const addTo = (segment: string, observations: ReadonlyArray<Observation>): AtHome<void> =>
  Effect.gen(function* () {
    const disk = yield* HomeDisk;
    const lines = ((yield* disk.read(segment)) ?? '').split('\n').filter(Boolean);
    yield* disk.write(segment, asLines(new Set([...lines, ...observations.map((each) => JSON.stringify(each))])));
  });

/** Removes the drafts that hooks left before the moment, and the folders that are then empty. */
const sweepSpool = (momentMs: number): AtHome<void> =>
  Effect.gen(function* () {
    const disk = yield* HomeDisk;
    for (const folder of yield* pathsIn(SPOOL)) {
      const drafts = (yield* pathsIn(folder)).filter((path) => !isSpooled(path));
      yield* Effect.forEach([...(yield* writtenBefore(drafts, momentMs)), folder], disk.remove);
    }
  });

const drain: AtHome<Drained> = Effect.gen(function* () {
  const disk = yield* HomeDisk;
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
  folders.length ? withStoreLock('draining the traces', drain) : Effect.succeed({ moved: 0, left: 0 }),
);

export interface Rewrite<Report> {
  /** The same object to leave it, another with the same ID and time to replace it, or `null` to remove it. */
  readonly edit: (observation: Observation) => Observation | null;
  /** Whether the damaged records of a file go. Nothing can be said of what they hold. */
  readonly dropsDamageIn: (path: string) => boolean;
  readonly report: Report;
}

const rewriteFile = ({ path, records }: StoredFile, { edit, dropsDamageIn }: Rewrite<unknown>): AtHome<void> =>
  Effect.flatMap(HomeDisk, (disk) => {
    const lines = records.flatMap(({ observation, text }) => {
      if (!observation) return dropsDamageIn(path) ? [] : [text];
      const edited = edit(observation);
      return edited ? [edited === observation ? text : JSON.stringify(edited)] : [];
    });
    if (lines.length === 0) return disk.remove(path);
    return records.every(({ text }, at) => text === lines[at]) ? Effect.void : disk.write(path, asLines(lines));
  });

/**
 * Changes or removes stored observations, in the spool and the segments alike, and leaves no old copy. `plan` sees all
 * that is stored, and no drain runs until its edits are made. Each file changes in one step.
 */
export const rewriteObservations = <Report>(
  purpose: string,
  plan: (files: ReadonlyArray<StoredFile>) => AtHome<Rewrite<Report>>,
): AtHome<Report> =>
  withStoreLock(
    purpose,
    Effect.gen(function* () {
      const files = yield* readStore();
      const rewrite = yield* plan(files);
      yield* Effect.forEach(files, (file) => rewriteFile(file, rewrite), { discard: true });
      return rewrite.report;
    }),
  );

export interface PruneTracesRequest {
  /** 0 takes everything, the turns that are under way too. */
  readonly older_than_days: number;
  /** Every project's traces, and the tokens and damaged records, which belong to none. Without it, only this one's. */
  readonly everywhere?: boolean;
  readonly dryRun?: boolean;
}

export interface PrunedTraces {
  readonly traces: number;
  readonly observations: number;
  readonly damaged: number;
  readonly tokens: number;
}

/** A damaged record has no time of its own. A segment's name gives the day, and a spooled file was written once. */
const isOldFile = (path: string, cutoffMs: number): AtHome<boolean> => {
  const dayMs = isSegment(path) ? Date.parse(/\d{4}-\d\d-\d\d/.exec(path)?.[0] ?? '') : Number.NaN;
  if (dayMs) return Effect.succeed(dayMs + DAY_MS <= cutoffMs);
  return Effect.map(writtenBefore([path], cutoffMs), ({ length }) => length > 0);
};

const damagedIn = (files: ReadonlyArray<StoredFile>): number =>
  recordsIn(files).filter(({ observation }) => !observation).length;

/** A trace goes whole or stays whole: half of one would tell a false story. */
const planFor = (
  files: ReadonlyArray<StoredFile>,
  cutoffMs: number,
  everywhere: boolean,
): AtHome<Rewrite<Omit<PrunedTraces, 'tokens'>>> =>
  Effect.gen(function* () {
    const { project } = yield* Home;
    const isOld = ({ at }: Observation, owner: Observation): boolean =>
      Date.parse(at) < cutoffMs && (everywhere || owner.project === project);
    const all = observationsIn(recordsIn(files));
    const turns = turnsIn(all, yield* Clock.currentTimeMillis);
    const recent = turns.filter(({ latest, opening }) => !isOld(latest, opening));
    const inTurns = new Set(turns.flatMap(({ observations }) => observations));
    const kept = [
      ...recent.flatMap(({ observations }) => observations),
      ...all.filter((each) => !inTurns.has(each) && !isOld(each, each)),
    ];
    const ids = new Set(kept.map(({ id }) => id));
    const oldDamaged = yield* Effect.filter(
      files.filter((file) => everywhere && damagedIn([file]) > 0),
      ({ path }) => isOldFile(path, cutoffMs),
    );
    const paths = new Set(oldDamaged.map(({ path }) => path));
    return {
      edit: (observation) => (ids.has(observation.id) ? observation : null),
      dropsDamageIn: (path) => paths.has(path),
      report: {
        traces: turns.length - recent.length,
        observations: all.length - ids.size,
        damaged: damagedIn(oldDamaged),
      },
    };
  });

/** Removes the traces that were last active before the cutoff. */
export const pruneTraces = ({
  older_than_days: days,
  everywhere = false,
  dryRun,
}: PruneTracesRequest): AtHome<PrunedTraces> =>
  Effect.gen(function* () {
    if (!(Number.isFinite(days) && days >= 0)) {
      return yield* failure('invalid_input', `${days} is not a number of days.`, 'Give 0 or more.');
    }
    // A clock that was wrong can have dated a record ahead.
    const cutoffMs = days === 0 ? Number.POSITIVE_INFINITY : (yield* Clock.currentTimeMillis) - days * DAY_MS;
    const plan = (files: ReadonlyArray<StoredFile>) => planFor(files, cutoffMs, everywhere);
    const tokens = everywhere ? yield* writtenBefore(yield* pathsIn(TOKENS), cutoffMs) : [];
    if (dryRun) return { ...(yield* Effect.flatMap(readStore(), plan)).report, tokens: tokens.length };
    const report = yield* rewriteObservations('pruning the traces', plan);
    if (everywhere) yield* sweepSpool(cutoffMs);
    yield* Effect.forEach(tokens, (yield* HomeDisk).remove);
    return { ...report, tokens: tokens.length };
  });
