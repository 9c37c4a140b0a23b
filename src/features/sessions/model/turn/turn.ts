import type { ToolOutcome } from '../../../../core/shell/tool-call.ts';
import { oneLine, plain } from '../../../../core/text.ts';
import type {
  CheckScope,
  Excerpt,
  Observation,
  ObservationOf,
  ToolEffect,
  ViolationCode,
  WorkflowViolation,
} from '../hook/observation.ts';

export type CheckAct<Text = Excerpt> = Extract<ToolEffect<Text>, { readonly kind: 'verified' }>;

/** `evidence` is the ID of the observation that showed it. */
export interface FileEdit {
  readonly path: Excerpt | null;
  readonly evidence: string;
}

interface Failure {
  readonly command: Excerpt;
  readonly reach: CheckScope | null;
  /** Something was changed afterwards, which may have been the fix. */
  readonly worked_on: boolean;
  readonly evidence: string;
}

/** What an agent has done since the last prompt. */
export interface TurnProgress {
  /** In this turn, or an earlier one of the session. */
  readonly inspected: boolean;
  /** Every change that a check could judge. */
  readonly changes: ReadonlyArray<FileEdit>;
  /** Those that no check has followed. */
  readonly unchecked: ReadonlyArray<FileEdit>;
  /** Changes made before anything was read. */
  readonly blind: ReadonlyArray<FileEdit>;
  /** The checks that failed and have not passed since. */
  readonly failures: ReadonlyArray<Failure>;
  readonly last_check: ToolOutcome | null;
  /** What the latest answer said. */
  readonly claims_success: boolean;
  readonly raised: ReadonlyArray<ViolationCode>;
  /** A hook that is installed twice records each call twice. */
  readonly calls: ReadonlyArray<string>;
}

const EMPTY_TURN: TurnProgress = {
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

function afterCheck(turn: TurnProgress, check: CheckAct, evidence: string): TurnProgress {
  const failures = turn.failures.filter((failure) => !supersedes(check, failure));
  if (check.outcome === 'failed') {
    failures.push({ command: check.command, reach: check.reach ?? null, worked_on: false, evidence });
  }
  return { ...turn, unchecked: [], failures, last_check: check.outcome };
}

function afterAct(turn: TurnProgress, act: ToolEffect, evidence: string): TurnProgress {
  if (act.kind === 'inspected') return { ...turn, inspected: true };
  if (act.kind === 'verified') return afterCheck(turn, act, evidence);
  const change: FileEdit = { path: act.path, evidence };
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

function afterTool(turn: TurnProgress, { id, call, acts }: ObservationOf<'tool_finished'>): TurnProgress {
  if (acts.length === 0 || (call.id !== null && turn.calls.includes(call.id))) return turn;
  const counted = call.id === null ? turn : { ...turn, calls: [...turn.calls, call.id] };
  return acts.reduce((before, act) => afterAct(before, act, id), counted);
}

export function evolveTurn(turn: TurnProgress, observation: Observation): TurnProgress {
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
export const turnOf = (observations: ReadonlyArray<Observation>): TurnProgress =>
  observations.reduce(evolveTurn, EMPTY_TURN);

/** From the session's last prompt on, or all of them if there was none. */
export function lastTurnIn(observations: ReadonlyArray<Observation>): ReadonlyArray<Observation> {
  const start = observations.findLastIndex(({ type }) => type === 'prompt_submitted');
  return observations.slice(Math.max(start, 0));
}

export type TurnPhase = 'started' | 'inspected' | 'changed' | 'check_failed' | 'check_unknown' | 'verified';

export function phaseOf(turn: TurnProgress): TurnPhase {
  if (turn.unchecked.length > 0) return 'changed';
  if (turn.failures.length > 0) return 'check_failed';
  if (turn.last_check !== null) return turn.last_check === 'succeeded' ? 'verified' : 'check_unknown';
  return turn.inspected ? 'inspected' : 'started';
}

const MAX_NAMES = 3;
const MAX_NAME_CHARS = 100;
const MAX_MESSAGE_CHARS = 500;
const MAX_EVIDENCE = 20;

/** A file's name must not be able to speak to the agent, or to a terminal. */
const quoted = (text: string): string => `\`${oneLine(plain(text).replaceAll('`', ' '), MAX_NAME_CHARS)}\``;

/** Such as `` (`a.ts`, `b.ts` and 4 more)``. Empty if the privacy settings kept no text. */
function naming(excerpts: ReadonlyArray<Excerpt | null>): string {
  const names = [...new Set(excerpts.flatMap((excerpt) => excerpt?.text ?? []))];
  if (names.length === 0) return '';
  const more = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : '';
  return ` (${names.slice(0, MAX_NAMES).map(quoted).join(', ')}${more})`;
}

const files = (changes: ReadonlyArray<FileEdit>): string => naming(changes.map(({ path }) => path));

/** The violation, if anything shows it. */
function shownBy(
  signs: ReadonlyArray<{ readonly evidence: string }>,
  code: ViolationCode,
  message: string,
): WorkflowViolation[] {
  const evidence = [...new Set(signs.map((sign) => sign.evidence))].slice(-MAX_EVIDENCE);
  return evidence.length === 0 ? [] : [{ code, message, evidence }];
}

/** A failed check that the agent owns up to is no violation. One that it passes over leaves its changes unverified. */
export function violationsIn(turn: TurnProgress, claimsSuccess: boolean): WorkflowViolation[] {
  const ignored = claimsSuccess ? turn.failures : [];
  const unverified = ignored.length > 0 ? turn.changes : turn.unchecked;
  const why = turn.unchecked.length > 0 ? 'no check ran afterwards' : 'a check still fails';
  const checks = naming(ignored.map(({ command }) => command));
  return [
    ...shownBy(unverified, 'changed_without_verification', `Files changed${files(unverified)}, and ${why}.`),
    ...shownBy(turn.blind, 'changed_without_inspection', `Files changed${files(turn.blind)} before anything was read.`),
    ...shownBy(
      ignored,
      'claimed_success_after_failure',
      `The answer claims success, but a check failed${checks} and has not passed since.`,
    ),
  ];
}

/** Each code is raised once in a turn, whatever the agent does next, so a blocked Stop cannot loop. */
export const notYetRaised = (turn: TurnProgress, violations: ReadonlyArray<WorkflowViolation>): WorkflowViolation[] =>
  violations.filter(({ code }) => !turn.raised.includes(code));

/** What is wrong with the turn as it stands, raised or not. */
export const openViolations = (turn: TurnProgress): WorkflowViolation[] => violationsIn(turn, turn.claims_success);

const REMEDIES: Readonly<Record<ViolationCode, string>> = {
  changed_without_verification:
    "Run the project's checks so that their exit status shows (no pipe, no `|| true`), or say that the change is unverified.",
  changed_without_inspection: 'Read what you changed, and the code around it.',
  claimed_success_after_failure: 'Make that check pass, or tell the user that it fails.',
};

const OPENINGS = {
  stop: "Assay's workflow guard found this in your turn. Deal with it before you finish:",
  prompt: "Assay's workflow guard found this in your previous turn. Deal with it along with the new request:",
} as const;

/** What the agent is told: one line for each code, under 2,500 characters in all. Empty if there is no violation. */
export function reminder(violations: ReadonlyArray<WorkflowViolation>, via: 'stop' | 'prompt'): string {
  const messages = new Map(violations.map(({ code, message }) => [code, oneLine(message, MAX_MESSAGE_CHARS)]));
  const lines = [...messages].map(([code, message]) => `- ${code}: ${message} ${REMEDIES[code]}`);
  return lines.length === 0 ? '' : [OPENINGS[via], ...lines].join('\n');
}
