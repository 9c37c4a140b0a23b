import type { Excerpt, Lapse, LapseCode, Link, Observation } from '../hook/observation.ts';
import { openLapses } from '../turn/lapses.ts';
import { phaseOf, type TurnPhase, turnOf } from '../turn/turn.ts';
import { feedbackOn, type Span, spansOf } from './spans.ts';
import { ofType, type Traced, type TraceStatus } from './turns.ts';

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
  readonly violations: ReadonlyArray<Lapse>;
  /** Those that the agent was told of, mended or not. */
  readonly raised: ReadonlyArray<LapseCode>;
  readonly feedback: 'positive' | 'negative' | null;
}

export interface Trace extends TraceEntry {
  readonly cwd: Excerpt;
  readonly spans: ReadonlyArray<Span>;
  /** To the turns before and after, and to whatever was injected. */
  readonly links: ReadonlyArray<Link>;
}

const told = (observations: Traced['observations'], when: 'stop' | 'prompt'): Lapse[] =>
  ofType(observations, 'violations_raised').flatMap(({ via, violations }) => (via === when ? violations : []));

/** An audit's verdict is kept as it was given, so that a changed rule does not rewrite the past. */
export const violationsOf = ({ latest, observations }: Traced): ReadonlyArray<Lapse> =>
  latest.type === 'turn_audited' ? latest.violations : openLapses(turnOf(observations));

/** What the agent was told with this turn's prompt, about the turn before. It stands until a check passes. */
export const inheritedBy = ({ observations }: Traced): ReadonlyArray<Lapse> =>
  phaseOf(turnOf(observations)) === 'verified' ? [] : told(observations, 'prompt');

export function raisedIn({ observations, next }: Traced): LapseCode[] {
  const lapses = [...told(observations, 'stop'), ...told(next?.observations ?? [], 'prompt')];
  return [...new Set(lapses.map(({ code }) => code))];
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
