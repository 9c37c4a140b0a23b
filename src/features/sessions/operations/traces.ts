import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { byIdStart } from '../../../core/by-id.ts';
import { failure } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import type { AtHome } from '../../../engine/home-disk.ts';
import type { Program } from '../../../engine/program.ts';
import { readObserver } from '../../../engine/settings.ts';
import { Home } from '../../../services/home.ts';
import { OBSERVATION_VERSION, type Observation, type WorkflowViolation } from '../model/hook/observation.ts';
import { observationsIn } from '../model/trace/schema.ts';
import {
  countStatuses,
  entryOf,
  findingsOf,
  inheritedBy,
  summaryOf,
  type Trace,
  type TraceEntry,
  type TraceFinding,
  type TraceSummary,
  traceOf,
  violationsOf,
} from '../model/trace/trace.ts';
import { type Traced, turnsIn } from '../model/trace/turns.ts';
import { damageIn, readStore, recordsIn } from './trace-store.ts';

export interface TraceFilter {
  /** A trace's ID, or enough of its start to tell it from the others. */
  readonly id?: string;
  readonly session_id?: string;
  /** The traces of every project. Without it, a caller sees only those of its own. */
  readonly everywhere?: boolean;
}

interface Selection {
  /** The latest first. */
  readonly turns: ReadonlyArray<Traced>;
  readonly warnings: ReadonlyArray<Issue>;
}

const LIST_HINT = 'See `assay traces list`.';

/** `days` limits the segments that are read. */
export const selectTurns = ({ id, session_id, everywhere }: TraceFilter, days?: number): AtHome<Selection> =>
  Effect.gen(function* () {
    const { project } = yield* Home;
    const files = yield* readStore(days);
    const turns = turnsIn(observationsIn(recordsIn(files)), yield* Clock.currentTimeMillis).filter(
      ({ opening }) =>
        (everywhere || opening.project === project) && (session_id === undefined || opening.session_id === session_id),
    );
    return {
      turns: id === undefined ? turns : [yield* byIdStart(turns, id, 'trace', LIST_HINT)],
      warnings: yield* damageIn(files),
    };
  });

export interface TracePage extends TraceFilter {
  /** Only so many, the latest. The default is all. */
  readonly last?: number;
}

/** The warnings name the damaged records that were left out. */
export type TraceReading<A> = Program<A & { readonly warnings: ReadonlyArray<Issue> }>;

/** The latest first. `total` counts those beyond `last` too. */
export const listTraces = (
  request: TracePage = {},
): TraceReading<{ readonly traces: ReadonlyArray<TraceEntry>; readonly total: number }> =>
  Effect.map(selectTurns(request), ({ turns, warnings }) => ({
    traces: turns.slice(0, request.last).map(entryOf),
    total: turns.length,
    warnings,
  }));

/** Reads the turn that the filter names, or else the latest. */
const readTurn = <A>(filter: TraceFilter, read: (turn: Traced) => A): TraceReading<A> =>
  Effect.flatMap(
    selectTurns(filter),
    ({ turns: [turn], warnings }): TraceReading<A> =>
      turn
        ? Effect.succeed({ ...read(turn), warnings })
        : failure('not_found', 'There is no trace to show.', LIST_HINT),
  );

/** Without an ID, the latest. */
export const showTrace = (filter: TraceFilter = {}): TraceReading<{ readonly trace: Trace }> =>
  readTurn(filter, (turn) => ({ trace: traceOf(turn) }));

/** A trace's observations as they are stored, oldest first. */
export const traceEvents = (
  filter: TraceFilter = {},
): TraceReading<{ readonly trace_id: string; readonly events: ReadonlyArray<Observation> }> =>
  readTurn(filter, (turn) => ({ trace_id: turn.id, events: turn.observations }));

export const summarizeTraces = (filter: TraceFilter = {}): TraceReading<{ readonly summary: TraceSummary }> =>
  Effect.map(selectTurns(filter), ({ turns, warnings }) => ({ summary: summaryOf(turns), warnings }));

export interface TraceAudit {
  readonly statuses: TraceSummary['statuses'];
  /** Those of the latest trace first. */
  readonly findings: ReadonlyArray<TraceFinding>;
  readonly total: number;
}

export const auditTraces = (request: TracePage = {}): TraceReading<TraceAudit> =>
  Effect.map(selectTurns(request), ({ turns, warnings }) => {
    const all = turns.flatMap(findingsOf);
    return { statuses: countStatuses(turns), findings: all.slice(0, request.last), total: all.length, warnings };
  });

export interface TraceExport {
  readonly v: typeof OBSERVATION_VERSION;
  /** Oldest first. */
  readonly traces: ReadonlyArray<Trace & { readonly events: ReadonlyArray<Observation> }>;
}

export const exportTraces = (filter: TraceFilter = {}): TraceReading<TraceExport> =>
  Effect.map(selectTurns(filter), ({ turns, warnings }) => ({
    v: OBSERVATION_VERSION,
    traces: turns.toReversed().map((turn) => ({ ...traceOf(turn), events: turn.observations })),
    warnings,
  }));

export interface RuntimeStatus {
  /** `null` if the settings cannot be read. */
  readonly observer_enabled: boolean | null;
  /** The turn that was last active in this project. */
  readonly turn: TraceEntry | null;
  /** The turns that other sessions have under way. */
  readonly others: ReadonlyArray<TraceEntry>;
  /** What stands against all of these. `inherited`: the turn before left it. */
  readonly violations: ReadonlyArray<WorkflowViolation & { readonly trace: string; readonly inherited: boolean }>;
  readonly warnings: ReadonlyArray<Issue>;
}

/** A live session's last turn is in the spool. One that has just ended may lie across midnight. */
const DAYS_READ = 2;

export const runtimeStatus: Program<RuntimeStatus> = Effect.gen(function* () {
  const { turns, warnings } = yield* selectTurns({}, DAYS_READ);
  const settings = yield* Effect.match(readObserver, {
    onSuccess: ({ enabled }) => ({ enabled, issues: [] }),
    onFailure: ({ issues }) => ({ enabled: null, issues }),
  });
  const present = turns
    .filter(({ next }) => next === null)
    .sort((a, b) => (a.latest.id < b.latest.id ? 1 : -1))
    .filter(({ status }, at) => at === 0 || status === 'open');
  const [turn = null, ...others] = present.map(entryOf);
  return {
    observer_enabled: settings.enabled,
    turn,
    others,
    violations: present.flatMap((each) => [
      ...inheritedBy(each).map((violation) => ({ ...violation, trace: each.id, inherited: true })),
      ...violationsOf(each).map((violation) => ({ ...violation, trace: each.id, inherited: false })),
    ]),
    warnings: [...settings.issues, ...warnings],
  };
});
