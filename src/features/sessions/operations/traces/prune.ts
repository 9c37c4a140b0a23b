import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { failure } from '../../../../core/errors.ts';
import { requireHome } from '../../../../engine/home.ts';
import { type AtHome, pathsIn, requireDisk, writtenBefore } from '../../../../engine/home-disk.ts';
import type { Observation } from '../../model/hook/observation.ts';
import { TOKENS } from '../../model/hook/places.ts';
import { observationsIn } from '../../model/trace/record.ts';
import { DAY_MS, turnsIn } from '../../model/trace/turns.ts';
import { sweepSpool } from './drain.ts';
import { type Rewrite, rewriteObservations } from './rewrite.ts';
import { isSegment, readStore, recordsIn, type StoredFile } from './store.ts';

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
    const { project } = yield* requireHome;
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
    const spoiled = yield* Effect.filter(
      files.filter((file) => everywhere && damagedIn([file]) > 0),
      ({ path }) => isOldFile(path, cutoffMs),
    );
    const paths = new Set(spoiled.map(({ path }) => path));
    return {
      edit: (observation) => (ids.has(observation.id) ? observation : null),
      dropsDamageIn: (path) => paths.has(path),
      report: {
        traces: turns.length - recent.length,
        observations: all.length - ids.size,
        damaged: damagedIn(spoiled),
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
    yield* Effect.forEach(tokens, (yield* requireDisk).remove);
    return { ...report, tokens: tokens.length };
  });
