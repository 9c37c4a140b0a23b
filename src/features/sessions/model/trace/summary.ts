import { LAPSE_CODES, type LapseCode } from '../hook/observation.ts';
import { type Span, spansOf } from './spans.ts';
import { raisedIn, violationsOf } from './trace.ts';
import { TRACE_STATUSES, type Traced, type TraceStatus } from './turns.ts';

type Counts<Key extends string> = Readonly<Record<Key, number>>;

export interface TraceSummary {
  readonly traces: number;
  readonly sessions: number;
  readonly started_at: string | null;
  readonly updated_at: string | null;
  readonly statuses: Counts<TraceStatus>;
  readonly tool_calls: Counts<NonNullable<Span['outcome']>>;
  readonly contexts_injected: number;
  /** The turns in which each violation stands, and those in which the agent was told of it. */
  readonly violations: Counts<LapseCode>;
  readonly raised: Counts<LapseCode>;
  readonly feedback: Counts<'positive' | 'negative'>;
}

const tally = <const Key extends string>(keys: ReadonlyArray<Key>, found: ReadonlyArray<unknown>): Counts<Key> =>
  Object.fromEntries(keys.map((key) => [key, found.filter((each) => each === key).length])) as Counts<Key>;

export const countStatuses = (turns: ReadonlyArray<Traced>): Counts<TraceStatus> =>
  tally(
    TRACE_STATUSES,
    turns.map(({ status }) => status),
  );

/** `turns` come latest first. */
export function summaryOf(turns: ReadonlyArray<Traced>): TraceSummary {
  const spans = turns.flatMap(spansOf);
  const ofKind = (wanted: Span['kind']): Span[] => spans.filter(({ kind }) => kind === wanted);
  const outcomes = ofKind('tool').map(({ outcome }) => outcome);
  const standing = turns.flatMap(violationsOf).map(({ code }) => code);
  const sentiments = ofKind('feedback').map(({ name }) => name);
  const times = turns.map(({ latest }) => latest.at).sort();
  return {
    traces: turns.length,
    sessions: new Set(turns.map(({ opening }) => opening.session_id)).size,
    started_at: turns.at(-1)?.opening.at ?? null,
    updated_at: times.at(-1) ?? null,
    statuses: countStatuses(turns),
    tool_calls: tally(['succeeded', 'failed', 'denied', 'unknown'], outcomes),
    contexts_injected: ofKind('context').length,
    violations: tally(LAPSE_CODES, standing),
    raised: tally(LAPSE_CODES, turns.flatMap(raisedIn)),
    feedback: tally(['positive', 'negative'], sentiments),
  };
}
