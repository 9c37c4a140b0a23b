import type { Outcome } from '../../../../core/shell/tool-call.ts';
import type { Act, Excerpt, LapseCode, Observation, Observed, Reach } from '../hook/observation.ts';

export type CheckAct<Text = Excerpt> = Extract<Act<Text>, { readonly kind: 'verified' }>;

/** `evidence` is the ID of the observation that showed it. */
export interface Change {
  readonly path: Excerpt | null;
  readonly evidence: string;
}

interface Failure {
  readonly command: Excerpt;
  readonly reach: Reach | null;
  /** Something was changed afterwards, which may have been the fix. */
  readonly worked_on: boolean;
  readonly evidence: string;
}

/** What an agent has done since the last prompt. */
export interface Turn {
  /** In this turn, or an earlier one of the session. */
  readonly inspected: boolean;
  /** Every change that a check could judge. */
  readonly changes: ReadonlyArray<Change>;
  /** Those that no check has followed. */
  readonly unchecked: ReadonlyArray<Change>;
  /** Changes made before anything was read. */
  readonly blind: ReadonlyArray<Change>;
  /** The checks that failed and have not passed since. */
  readonly failures: ReadonlyArray<Failure>;
  readonly last_check: Outcome | null;
  /** What the latest answer said. */
  readonly claims_success: boolean;
  readonly raised: ReadonlyArray<LapseCode>;
  /** A hook that is installed twice records each call twice. */
  readonly calls: ReadonlyArray<string>;
}

const EMPTY_TURN: Turn = {
  inspected: false,
  changes: [],
  unchecked: [],
  blind: [],
  failures: [],
  last_check: null,
  claims_success: false,
  raised: [],
  calls: [],
};

/** The same check again, or a full run of its kind: `npm test` answers for `vitest a.test.ts`, and not the reverse. */
function supersedes({ command, reach, outcome }: CheckAct, failure: Failure): boolean {
  if (command.hash === failure.command.hash) return true;
  if (outcome === 'failed' || !reach?.whole || reach.judges !== failure.reach?.judges) return false;
  return !failure.reach.whole || failure.worked_on;
}

function afterCheck(turn: Turn, check: CheckAct, evidence: string): Turn {
  const failures = turn.failures.filter((failure) => !supersedes(check, failure));
  if (check.outcome === 'failed') {
    failures.push({ command: check.command, reach: check.reach ?? null, worked_on: false, evidence });
  }
  return { ...turn, unchecked: [], failures, last_check: check.outcome };
}

function afterAct(turn: Turn, act: Act, evidence: string): Turn {
  if (act.kind === 'inspected') return { ...turn, inspected: true };
  if (act.kind === 'verified') return afterCheck(turn, act, evidence);
  const change: Change = { path: act.path, evidence };
  // An agent knows what is in a file that it has written.
  const known = () => act.path !== null && turn.changes.some(({ path }) => path?.hash === act.path?.hash);
  const blind = act.needs_inspection && !turn.inspected && !known() ? [...turn.blind, change] : turn.blind;
  if (!act.needs_check) return { ...turn, blind };
  return {
    ...turn,
    blind,
    changes: [...turn.changes, change],
    unchecked: [...turn.unchecked, change],
    failures: turn.failures.map((failure) => ({ ...failure, worked_on: true })),
  };
}

function afterTool(turn: Turn, { id, call, acts }: Observed<'tool_finished'>): Turn {
  if (acts.length === 0 || (call.id !== null && turn.calls.includes(call.id))) return turn;
  const counted = call.id === null ? turn : { ...turn, calls: [...turn.calls, call.id] };
  return acts.reduce((before, act) => afterAct(before, act, id), counted);
}

export function evolveTurn(turn: Turn, observation: Observation): Turn {
  switch (observation.type) {
    case 'prompt_submitted':
      return { ...EMPTY_TURN, inspected: turn.inspected || observation.inspected };
    case 'tool_finished':
      return afterTool(turn, observation);
    case 'turn_audited':
      return { ...turn, claims_success: observation.claims_success };
    case 'violations_raised':
      // What is raised with a prompt is about the turn before.
      if (observation.via === 'prompt') return turn;
      return { ...turn, raised: [...new Set([...turn.raised, ...observation.violations.map(({ code }) => code)])] };
    default:
      return turn;
  }
}

/** The state of the last turn among one session's observations, oldest first. */
export const turnOf = (observations: ReadonlyArray<Observation>): Turn => observations.reduce(evolveTurn, EMPTY_TURN);

/** From the session's last prompt on, or all of them if there was none. */
export function lastTurnIn(observations: ReadonlyArray<Observation>): ReadonlyArray<Observation> {
  const start = observations.findLastIndex(({ type }) => type === 'prompt_submitted');
  return observations.slice(Math.max(start, 0));
}

export type TurnPhase = 'started' | 'inspected' | 'changed' | 'check_failed' | 'check_unknown' | 'verified';

export function phaseOf(turn: Turn): TurnPhase {
  if (turn.unchecked.length > 0) return 'changed';
  if (turn.failures.length > 0) return 'check_failed';
  if (turn.last_check !== null) return turn.last_check === 'succeeded' ? 'verified' : 'check_unknown';
  return turn.inspected ? 'inspected' : 'started';
}
