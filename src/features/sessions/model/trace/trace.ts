import * as Arr from 'effect/Array';
import type { ToolOutcome } from '../../../../core/shell/tool-call.ts';
import { oneLine } from '../../../../core/text.ts';
import {
  describeBasis,
  type Excerpt,
  type Link,
  type Observation,
  type ObservationOf,
  RUNTIME_SKILL,
  VIOLATION_CODES,
  type ViolationCode,
  type WorkflowViolation,
} from '../hook/observation.ts';
import { typedIn } from '../turn/prose.ts';
import { openViolations, phaseOf, type TurnPhase, turnOf } from '../turn/turn.ts';
import { ofType, TRACE_STATUSES, type Traced, type TraceStatus } from './turns.ts';

/** One thing that happened in a turn. */
export interface TraceSpan {
  /** That of its first observation. */
  readonly id: string;
  readonly kind: 'session' | 'prompt' | 'context' | 'tool' | 'audit' | 'reminder' | 'feedback' | 'failure';
  readonly name: string;
  /** `null` where nothing can succeed or fail. */
  readonly outcome: ToolOutcome | 'denied' | null;
  readonly subject: Excerpt | null;
  /** Such as the rule that denied a call, what the call did, or the codes of violations. */
  readonly notes: ReadonlyArray<string>;
  readonly started_at: string;
  /** `null` for a call that was never seen to finish. */
  readonly ended_at: string | null;
  readonly observations: ReadonlyArray<string>;
  readonly links: ReadonlyArray<Link>;
}

type Description = Pick<TraceSpan, 'kind' | 'name'> & Partial<TraceSpan>;
type Call = ObservationOf<'tool_requested' | 'tool_denied' | 'tool_finished'>;

function describeCall(seen: Call): Description {
  const call = { kind: 'tool', name: seen.call.tool, subject: seen.call.subject } as const;
  if (seen.type === 'tool_requested') return { ...call, outcome: 'unknown', ended_at: null };
  if (seen.type === 'tool_denied') return { ...call, outcome: 'denied', notes: [seen.rule] };
  const exit = seen.exit_code ? [`exit ${seen.exit_code}`] : [];
  const acts = seen.acts.map(({ kind }) => (kind === 'verified' ? 'checked' : kind));
  return { ...call, outcome: seen.outcome, notes: [...Arr.dedupe(acts), ...exit] };
}

function describeContext({
  id,
  purpose,
  context,
  links,
  ratings = [],
}: ObservationOf<'context_injected'>): Description {
  const span = { kind: 'context', name: purpose, links } as const;
  if (purpose !== RUNTIME_SKILL) return { ...span, subject: context };
  const rated = ratings.map(({ outcome, target }) => `rated ${outcome}${target === 'all' ? '' : ` for ${target}`}`);
  return { ...span, notes: [`injection ${id}`, describeBasis(links), ...Arr.dedupe(rated)] };
}

function describe(seen: Observation): Description {
  switch (seen.type) {
    case 'session_started':
      return { kind: 'session', name: 'started', notes: seen.model ? [seen.source, seen.model] : [seen.source] };
    case 'session_ended':
      return { kind: 'session', name: 'ended', notes: [seen.reason] };
    case 'prompt_submitted':
      return {
        kind: 'prompt',
        name: seen.prompt.text && !typedIn(seen.prompt.text) ? 'client' : 'user',
        subject: seen.prompt,
      };
    case 'context_injected':
      return describeContext(seen);
    case 'turn_audited':
      return {
        kind: 'audit',
        name: seen.claims_success ? 'claims success' : 'no claim',
        outcome: seen.violations.length ? 'failed' : 'succeeded',
        subject: seen.answer,
        notes: seen.violations.map(({ code }) => code),
        links: Arr.dedupe(seen.violations.flatMap(({ evidence }) => evidence)).map((id) => ({
          kind: 'observation',
          id,
        })),
      };
    case 'violations_raised':
      return { kind: 'reminder', name: `at ${seen.via}`, notes: seen.violations.map(({ code }) => code) };
    case 'feedback_given':
      return { kind: 'feedback', name: seen.sentiment };
    case 'turn_failed':
      return { kind: 'failure', name: seen.reason, outcome: 'failed' };
    default:
      return describeCall(seen);
  }
}

export const spanOf = (seen: Observation, links: ReadonlyArray<Link> = []): TraceSpan => {
  const { kind, name, ...more } = describe(seen);
  const span = { id: seen.id, kind, name, outcome: null, subject: null, notes: [] };
  return { ...span, started_at: seen.at, ended_at: seen.at, observations: [seen.id], links, ...more };
};

/** A call without an ID is known by what it asked for. */
const keyOf = ({ call }: Call): string => call.id ?? `${call.tool} ${call.subject?.hash}`;

/** What the next prompt says of a turn is recorded with that prompt, and belongs here. */
const feedbackOn = ({ next }: Traced): ObservationOf<'feedback_given'>[] =>
  ofType(next?.observations ?? [], 'feedback_given');

/** In order of their start. A call's request and its ending are one span. */
function spansOf(turn: Traced): TraceSpan[] {
  const spans: TraceSpan[] = [];
  const calls = new Map<string, number>();
  const to = (other: Traced | null): Link[] => (other ? [{ kind: 'trace', id: other.id }] : []);
  for (const seen of turn.observations) {
    if (seen.type === 'feedback_given') continue;
    const span = spanOf(seen, seen.type === 'violations_raised' && seen.via === 'prompt' ? to(turn.previous) : []);
    if (!('call' in seen)) {
      spans.push(span);
      continue;
    }
    const at = calls.get(keyOf(seen)) ?? spans.length;
    const { id, started_at, observations } = spans[at] ?? { ...span, observations: [] };
    spans[at] = { ...span, id, started_at, observations: [...observations, seen.id] };
    if (seen.type === 'tool_requested') calls.set(keyOf(seen), at);
    else calls.delete(keyOf(seen));
  }
  return [...spans, ...feedbackOn(turn).map((seen) => spanOf(seen, to(turn.next)))];
}

/** A trace as lists show it. */
export interface TraceEntry {
  readonly id: string;
  readonly session_id: string;
  readonly turn_id: string | null;
  readonly agent: Observation['agent'];
  readonly project: string | null;
  readonly status: TraceStatus;
  readonly phase: TurnPhase;
  readonly started_at: string;
  readonly updated_at: string;
  readonly prompt: Excerpt | null;
  readonly tool_calls: number;
  /** Those that still stand. */
  readonly violations: ReadonlyArray<WorkflowViolation>;
  /** Those that the agent was told of, fixed or not. */
  readonly raised: ReadonlyArray<ViolationCode>;
  readonly feedback: 'positive' | 'negative' | null;
}

export interface Trace extends TraceEntry {
  readonly cwd: Excerpt;
  readonly spans: ReadonlyArray<TraceSpan>;
  /** To the turns before and after, and to whatever was injected. */
  readonly links: ReadonlyArray<Link>;
}

const told = (observations: Traced['observations'], when: 'stop' | 'prompt'): WorkflowViolation[] =>
  ofType(observations, 'violations_raised').flatMap(({ via, violations }) => (via === when ? violations : []));

/** An audit's verdict is kept as it was given, so that a changed rule does not rewrite the past. */
export const violationsOf = ({ latest, observations }: Traced): ReadonlyArray<WorkflowViolation> =>
  latest.type === 'turn_audited' ? latest.violations : openViolations(turnOf(observations));

/** What the agent was told with this turn's prompt, about the turn before. It stands until a check passes. */
export const inheritedBy = ({ observations }: Traced): ReadonlyArray<WorkflowViolation> =>
  phaseOf(turnOf(observations)) === 'verified' ? [] : told(observations, 'prompt');

function raisedIn({ observations, next }: Traced): ViolationCode[] {
  const violations = [...told(observations, 'stop'), ...told(next?.observations ?? [], 'prompt')];
  return Arr.dedupe(violations.map(({ code }) => code));
}

export const entryOf = (turn: Traced): TraceEntry => ({
  id: turn.id,
  session_id: turn.opening.session_id,
  turn_id: turn.opening.turn_id ?? turn.latest.turn_id,
  agent: turn.opening.agent,
  project: turn.opening.project,
  status: turn.status,
  phase: phaseOf(turnOf(turn.observations)),
  started_at: turn.opening.at,
  updated_at: turn.latest.at,
  prompt: ofType(turn.observations, 'prompt_submitted')[0]?.prompt ?? null,
  tool_calls: spansOf(turn).filter(({ kind }) => kind === 'tool').length,
  violations: violationsOf(turn),
  raised: raisedIn(turn),
  feedback: feedbackOn(turn).at(-1)?.sentiment ?? null,
});

export const traceOf = (turn: Traced): Trace => ({
  ...entryOf(turn),
  cwd: turn.opening.cwd,
  spans: spansOf(turn),
  links: [
    ...(turn.previous ? [{ kind: 'previous', id: turn.previous.id }] : []),
    ...(turn.next ? [{ kind: 'next', id: turn.next.id }] : []),
    ...ofType(turn.observations, 'context_injected').flatMap(({ links }) => links),
  ],
});

export type CountsBy<Key extends string> = Readonly<Record<Key, number>>;

export interface TraceSummary {
  readonly traces: number;
  readonly sessions: number;
  readonly started_at: string | null;
  readonly updated_at: string | null;
  readonly statuses: CountsBy<TraceStatus>;
  readonly tool_calls: CountsBy<NonNullable<TraceSpan['outcome']>>;
  readonly contexts_injected: number;
  /** The turns in which each violation stands, and those in which the agent was told of it. */
  readonly violations: CountsBy<ViolationCode>;
  readonly raised: CountsBy<ViolationCode>;
  readonly feedback: CountsBy<'positive' | 'negative'>;
}

const tally = <const Key extends string>(keys: ReadonlyArray<Key>, found: ReadonlyArray<unknown>): CountsBy<Key> =>
  Object.fromEntries(keys.map((key) => [key, found.filter((each) => each === key).length])) as CountsBy<Key>;

export const countStatuses = (turns: ReadonlyArray<Traced>): CountsBy<TraceStatus> =>
  tally(
    TRACE_STATUSES,
    turns.map(({ status }) => status),
  );

/** `turns` come latest first. */
export function summaryOf(turns: ReadonlyArray<Traced>): TraceSummary {
  const spans = turns.flatMap(spansOf);
  const ofKind = (wanted: TraceSpan['kind']): TraceSpan[] => spans.filter(({ kind }) => kind === wanted);
  const outcomes = ofKind('tool').map(({ outcome }) => outcome);
  const unresolved = turns.flatMap(violationsOf).map(({ code }) => code);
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
    violations: tally(VIOLATION_CODES, unresolved),
    raised: tally(VIOLATION_CODES, turns.flatMap(raisedIn)),
    feedback: tally(['positive', 'negative'], sentiments),
  };
}

/** Something in a trace that a person may want to look at. */
export interface TraceFinding {
  readonly trace: string;
  readonly session_id: string;
  readonly at: string;
  readonly code: ViolationCode | 'tool_denied' | 'turn_failed' | 'turn_stale';
  readonly message: string;
}

export function findingsOf(turn: Traced): TraceFinding[] {
  const { id, latest, status, observations } = turn;
  const finding = (code: TraceFinding['code'], message: string, { at, session_id } = latest): TraceFinding => ({
    trace: id,
    session_id,
    at,
    code,
    message,
  });
  return [
    ...(status === 'failed' && latest.type === 'turn_failed'
      ? [finding('turn_failed', `The agent failed: ${latest.reason}`)]
      : []),
    ...(status === 'stale' ? [finding('turn_stale', 'Neither the turn nor its session was seen to end.')] : []),
    // A turn that is under way may yet run its checks.
    ...(status === 'open' ? [] : violationsOf(turn)).map(({ code, message }) => finding(code, message)),
    ...ofType(observations, 'tool_denied').map((denial) => {
      const { subject, tool } = denial.call;
      return finding('tool_denied', `${denial.rule}: ${oneLine(subject?.text ?? tool)}`, denial);
    }),
  ];
}
