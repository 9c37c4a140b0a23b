import * as Effect from 'effect/Effect';
import type { Issue } from '../../../../core/issue.ts';
import type { Program } from '../../../../engine/program.ts';
import { OBSERVATION_VERSION, type Observation } from '../../model/hook/observation.ts';
import { findingsOf, type TraceFinding } from '../../model/trace/audit.ts';
import { countStatuses, summaryOf, type TraceSummary } from '../../model/trace/summary.ts';
import { entryOf, type Trace, type TraceEntry, traceOf } from '../../model/trace/trace.ts';
import { selectTurn, selectTurns, type TraceFilter } from './select.ts';

export { type Drained, drainSpool } from './drain.ts';
export { type PrunedTraces, type PruneTracesRequest, pruneTraces } from './prune.ts';
export type { TraceFilter } from './select.ts';

export interface TracePage extends TraceFilter {
  /** Only so many, the latest. The default is all. */
  readonly last?: number;
}

/** The warnings name the damaged records that were left out. */
type Read<A> = Program<A & { readonly warnings: ReadonlyArray<Issue> }>;

/** The latest first. `total` counts those beyond `last` too. */
export const listTraces = (
  request: TracePage = {},
): Read<{ readonly traces: ReadonlyArray<TraceEntry>; readonly total: number }> =>
  Effect.map(selectTurns(request), ({ turns, warnings }) => ({
    traces: turns.slice(0, request.last).map(entryOf),
    total: turns.length,
    warnings,
  }));

/** Without an ID, the latest. */
export const showTrace = (filter: TraceFilter = {}): Read<{ readonly trace: Trace }> =>
  Effect.map(selectTurn(filter), ({ turn, warnings }) => ({ trace: traceOf(turn), warnings }));

/** A trace's observations as they are stored, oldest first. */
export const traceEvents = (
  filter: TraceFilter = {},
): Read<{ readonly trace_id: string; readonly events: ReadonlyArray<Observation> }> =>
  Effect.map(selectTurn(filter), ({ turn, warnings }) => ({ trace_id: turn.id, events: turn.observations, warnings }));

export const summarizeTraces = (filter: TraceFilter = {}): Read<{ readonly summary: TraceSummary }> =>
  Effect.map(selectTurns(filter), ({ turns, warnings }) => ({ summary: summaryOf(turns), warnings }));

export interface TraceAudit {
  readonly statuses: TraceSummary['statuses'];
  /** Those of the latest trace first. */
  readonly findings: ReadonlyArray<TraceFinding>;
  readonly total: number;
}

export const auditTraces = (request: TracePage = {}): Read<TraceAudit> =>
  Effect.map(selectTurns(request), ({ turns, warnings }) => {
    const all = turns.flatMap(findingsOf);
    return { statuses: countStatuses(turns), findings: all.slice(0, request.last), total: all.length, warnings };
  });

export interface TraceExport {
  readonly v: typeof OBSERVATION_VERSION;
  /** Oldest first. */
  readonly traces: ReadonlyArray<Trace & { readonly events: ReadonlyArray<Observation> }>;
}

export const exportTraces = (filter: TraceFilter = {}): Read<TraceExport> =>
  Effect.map(selectTurns(filter), ({ turns, warnings }) => ({
    v: OBSERVATION_VERSION,
    traces: turns.toReversed().map((turn) => ({ ...traceOf(turn), events: turn.observations })),
    warnings,
  }));
