import { formatDuration } from '../documents/duration.ts';
import { type Issue, issue } from '../issue.ts';
import type { TreeId } from '../primitives.ts';
import { oneLine, plural } from '../text.ts';
import { examIsUnrun, examIsUnwritten, failsExam } from './exam.ts';
import { assess, baselineIssues, evidenceIssues, heldOutIsDue, unguarded, unvalidated } from './gate.ts';
import type { AgentFailure, RunOptions } from './records.ts';
import { currentReview, isUnanswered, type Work } from './state.ts';

export const STALL_PASSES = 3;

interface Limits {
  readonly iterations: number;
  readonly timeMs: number | null;
  readonly tokens: number | null;
  /** Repair rounds after a failed review. 0 skips review. */
  readonly reviewBudget: number;
}

/** The workflow's limits, or those that the operator gave the latest run. */
export function limitsOf(work: Work): Limits {
  const options = (work.run ?? work.lastRun)?.options;
  const { execution, review } = work.spec.workflow;
  return {
    iterations: options?.max_iterations ?? execution.max_iterations,
    timeMs: options?.max_time_ms ?? execution.max_time_ms,
    tokens: options?.max_tokens ?? execution.max_tokens,
    reviewBudget: options?.review_budget ?? review.budget,
  };
}

/** `null` if there is no time limit. */
export function timeLeftMs(work: Work, nowMs: number): number | null {
  const { timeMs } = limitsOf(work);
  const unrecordedMs = work.run ? Math.max(0, nowMs - Date.parse(work.updatedAt)) : 0;
  return timeMs === null ? null : Math.max(0, timeMs - work.spent.timeMs - unrecordedMs);
}

const spent = (work: Work, message: string, flag: string): Issue =>
  issue('budget_spent', message, `Raise it with \`assay work resume ${work.id} ${flag}\`.`);

/** Why no agent may take another turn at the given time. */
function turnBudgetIssues(work: Work, atMs: number): ReadonlyArray<Issue> {
  const { timeMs, tokens } = limitsOf(work);
  const issues: Issue[] = [];
  if (timeMs !== null && timeLeftMs(work, atMs) === 0) {
    issues.push(spent(work, `The time limit of ${formatDuration(timeMs)} leaves no time.`, '--max-time DURATION'));
  }
  if (tokens !== null && work.spent.tokens >= tokens) {
    issues.push(spent(work, `${plural(work.spent.tokens, 'token')} are spent, of ${tokens}.`, '--max-tokens N'));
  }
  return issues;
}

/** Why the executor may not have another pass. */
export function passBudgetIssues(work: Work, nowMs: number): ReadonlyArray<Issue> {
  const { iterations } = limitsOf(work);
  const issues = [...turnBudgetIssues(work, nowMs)];
  if (work.idlePasses >= STALL_PASSES) {
    const message = `${STALL_PASSES} passes in a row changed only notes, or went back to a tree already tried.`;
    const hint = `Give the agent a lead with \`assay work reopen ${work.id} --summary TEXT --run-repair-loop\`.`;
    issues.push(issue('stalled', message, hint));
  }
  if (work.spent.iterations >= iterations) {
    const message = `The limit of ${plural(iterations, 'pass', 'passes')} is reached${work.iterations > work.spent.iterations ? ' in this round' : ''}.`;
    issues.push(spent(work, message, `--max-iterations ${work.spent.iterations + 4}`));
  }
  return issues;
}

export const isAboutPasses = ({ code, hint }: Issue): boolean =>
  code === 'stalled' || (code === 'budget_spent' && hint.includes('--max-iterations'));

const SECOND_MS = 1000;
const MINUTE_MS = 60 * SECOND_MS;

interface RetryPolicy {
  /** How long to wait before each further attempt. Once they run out, the run stops. */
  readonly waitsMs: ReadonlyArray<number>;
  readonly fix: string;
}

const BACK_OFF_MS = [2, 10, 30, 60, 120, 300, 600].map((seconds) => seconds * SECOND_MS);

/** Failures that are not the work's fault. Any other kind is a pass, or a review, that went badly. */
const RETRY_POLICIES: Partial<Record<AgentFailure['kind'], RetryPolicy>> = {
  usage_limit: { waitsMs: Array(48).fill(15 * MINUTE_MS), fix: 'Wait for the usage limit to lift' },
  overloaded: { waitsMs: BACK_OFF_MS, fix: 'Wait for the provider to recover' },
  network: { waitsMs: BACK_OFF_MS, fix: 'Check the network' },
  context_overflow: { waitsMs: [0, 0], fix: 'Split the work, or choose a model with a larger context' },
  login: { waitsMs: [], fix: 'Log the agent in (`codex login` or `claude auth login`)' },
  quota: { waitsMs: [], fix: 'Add credit to the account' },
  bad_request: { waitsMs: [], fix: 'Check the model and the reasoning effort in WORKFLOW.md, and amend the work' },
  sandbox: {
    waitsMs: [],
    fix: "Add any grant that is named and amend the work, or fix the agent's sandbox (for Codex, `codex sandbox -- true` must succeed)",
  },
  missing: { waitsMs: [], fix: 'Install the agent' },
};

export const isSetback = ({ kind }: AgentFailure): boolean => kind in RETRY_POLICIES;

/** When to try again after this failure, or `null` to stop. */
export function retryAtMs(work: Work, failure: AgentFailure, nowMs: number): number | null {
  const earlier = work.setback?.attempts[failure.kind] ?? 0;
  const waitMs = RETRY_POLICIES[failure.kind]?.waitsMs[earlier];
  if (waitMs === undefined) return null;
  if (failure.resets_at_ms === null) return nowMs + waitMs;
  // A reset is given to the minute and by another's clock, so one that seems past is retried gently.
  return Math.max(failure.resets_at_ms + SECOND_MS, nowMs + (BACK_OFF_MS[earlier] ?? waitMs));
}

function setbackIssue(work: Work, { role, failure }: NonNullable<Work['setback']>): Issue {
  return issue(
    'agent_unavailable',
    `The ${role} could not work (${failure.kind.replace('_', ' ')}): ${oneLine(failure.message, 500)}`,
    `${RETRY_POLICIES[failure.kind]?.fix ?? 'Fix the agent'}, then run \`assay work resume ${work.id}\`.`,
  );
}

export interface RunFacts {
  readonly nowMs: number;
  /** The tree of the work's checkout as it is on disk. */
  readonly tree: TreeId;
}

export type Step =
  | { readonly kind: 'capture' }
  | { readonly kind: 'merge_base' }
  | { readonly kind: 'validate'; readonly purpose: 'base' | 'candidate' }
  | { readonly kind: 'guard'; readonly name: string }
  | { readonly kind: 'held_out' }
  | { readonly kind: 'pass' }
  | { readonly kind: 'examine' }
  | { readonly kind: 'exam' }
  | { readonly kind: 'review' }
  | { readonly kind: 'wait'; readonly untilMs: number };

/** A stop with no issues is a run that reached its goal. */
export type Stop = { readonly kind: 'stop'; readonly issues: ReadonlyArray<Issue> };

/** Has something to say, or leaves the matter to the rules after it. */
type Rule = (work: Work, facts: RunFacts) => Step | Stop | null;

const stop = (...issues: ReadonlyArray<Issue>): Stop => ({ kind: 'stop', issues });

const goalOf = (work: Work): RunOptions['goal'] => work.run?.options.goal ?? 'complete';

const mayExecute = (work: Work): boolean => goalOf(work) === 'complete';

/** Whether a run with these options may start an agent. */
export const usesAgents = ({ goal, imported_review }: RunOptions): boolean =>
  goal === 'complete' || (goal === 'review' && !imported_review);

/** Whether such a run may start the examiner. An imported review stands in for the reviewer alone. */
export const mayExamine = (work: Work, { goal }: Pick<RunOptions, 'goal'>): boolean =>
  examIsUnwritten(work) && (goal === 'complete' || goal === 'review');

const BEYOND_A_CHECK = /^(review_|findings_open|no_changes)/;

/** What keeps this run from its goal. A run that was told to skip review does not miss it. */
export function shortfall(work: Work, issues: ReadonlyArray<Issue> = assess(work)): ReadonlyArray<Issue> {
  if (goalOf(work) === 'capture') return [];
  if (goalOf(work) === 'check') return issues.filter(({ code }) => !BEYOND_A_CHECK.test(code));
  const skipsReview = mayExecute(work) && limitsOf(work).reviewBudget === 0;
  return issues.filter(({ code }) => !(skipsReview && code === 'review_missing'));
}

const keepWhatIsThere: Rule = (work, { tree }) =>
  work.uncaptured || tree !== work.candidate?.tree ? { kind: 'capture' } : null;

const restOnceCaptured: Rule = (work) => (goalOf(work) === 'capture' ? stop() : null);

const heedTheAgent: Rule = (work) => {
  if (work.claim !== 'blocked' || !mayExecute(work)) return null;
  const hint = `Answer with \`assay work reopen ${work.id} --summary ANSWER --run-repair-loop\`.`;
  return stop(issue('agent_blocked', `The agent is blocked: ${work.lastPass?.summary ?? ''}`, hint));
};

const sitOutSetback: Rule = (work, { nowMs }) => {
  const { setback } = work;
  const options = work.run?.options;
  if (!setback || (options && !usesAgents(options) && !mayExamine(work, options))) return null;
  if (setback.retry_at_ms === null) return stop(setbackIssue(work, setback));
  if (setback.retry_at_ms <= nowMs) return null;
  const spentByThen = turnBudgetIssues(work, setback.retry_at_ms);
  return spentByThen.length ? stop(...spentByThen) : { kind: 'wait', untilMs: setback.retry_at_ms };
};

const catchUpWithBase: Rule = (work) => (work.refusedLanding && mayExecute(work) ? { kind: 'merge_base' } : null);

const takeBaseline: Rule = (work) =>
  unvalidated(work, 'base', work.base?.tree).length ? { kind: 'validate', purpose: 'base' } : null;

const insistOnRedFirst: Rule = (work) => (baselineIssues(work).length ? stop(...baselineIssues(work)) : null);

const validateCandidate: Rule = (work) => {
  const untouched = goalOf(work) !== 'check' && work.iterations === 0 && work.candidate?.tree === work.base?.tree;
  const due = !untouched && unvalidated(work, 'candidate', work.candidate?.tree).length > 0;
  return due ? { kind: 'validate', purpose: 'candidate' } : null;
};

const askGuards: Rule = (work) => {
  const [name] = unguarded(work);
  return name ? { kind: 'guard', name } : null;
};

const checkHeldOut: Rule = (work) => (heldOutIsDue(work) ? { kind: 'held_out' } : null);

const runExam: Rule = (work) =>
  examIsUnrun(work, work.candidate?.tree) && !evidenceIssues(work).length ? { kind: 'exam' } : null;

const execute: Rule = (work, { nowMs }) => {
  const red = evidenceIssues(work).length > 0;
  if (!mayExecute(work)) return red || goalOf(work) === 'check' ? stop(...shortfall(work)) : null;
  const review = currentReview(work);
  const rejected = review?.result === 'FIX_REQUIRED';
  const reopened = work.findings.some(isUnanswered);
  // Handing commits to the gate is their author's claim.
  const isClaimed = work.claim === 'complete' || (work.spec.gated && work.byHand);
  const unfinished = !isClaimed && review?.result !== 'PASS';
  // A reviewer, if there is to be one, first has its say on the examiner's tests.
  const failed = failsExam(work) && (review?.result === 'PASS' || limitsOf(work).reviewBudget === 0);
  if (!(red || rejected || reopened || unfinished || failed)) return null;
  if (rejected && work.spent.failedReviews > limitsOf(work).reviewBudget) return stop(...assess(work));
  const spent = passBudgetIssues(work, nowMs);
  return spent.length ? stop(...spent, ...shortfall(work)) : { kind: 'pass' };
};

/** It comes once the executor has nothing left to do, so that it sees the tests that the work ends with. */
const haveExamined: Rule = (work, { nowMs }) => {
  if (!mayExamine(work, { goal: goalOf(work) })) return null;
  const spent = mayExecute(work) ? turnBudgetIssues(work, nowMs) : [];
  return spent.length ? stop(...spent, ...assess(work)) : { kind: 'examine' };
};

const haveReviewed: Rule = (work, { nowMs }) => {
  if (mayExecute(work) && limitsOf(work).reviewBudget === 0) return null;
  const review = currentReview(work);
  const wantsAnother = !mayExecute(work) || review?.result === 'INVALID';
  if (review && !wantsAnother) return null;
  // A review that the operator asks for by name is not rationed.
  const spent = mayExecute(work) ? turnBudgetIssues(work, nowMs) : [];
  if (spent.length) return stop(...spent, ...assess(work));
  return review && work.run?.reviewed ? null : { kind: 'review' };
};

const RULES: ReadonlyArray<Rule> = [
  keepWhatIsThere,
  restOnceCaptured,
  heedTheAgent,
  sitOutSetback,
  catchUpWithBase,
  takeBaseline,
  insistOnRedFirst,
  validateCandidate,
  askGuards,
  checkHeldOut,
  runExam,
  execute,
  haveExamined,
  haveReviewed,
];

export const runsChecks = ({ kind }: Step | Stop): boolean =>
  kind === 'validate' || kind === 'guard' || kind === 'held_out' || kind === 'exam';

/** Steps that run checks are cut off at the time limit. An agent's turn keeps to it by itself. */
export const isTimed = (work: Work, step: Step | Stop): boolean => mayExecute(work) && runsChecks(step);

/** What a run does now: the answer of the first rule that has one. */
export function next(work: Work, facts: RunFacts): Step | Stop {
  for (const rule of RULES) {
    const answer = rule(work, facts);
    if (answer && isTimed(work, answer) && timeLeftMs(work, facts.nowMs) === 0) {
      return stop(...turnBudgetIssues(work, facts.nowMs), ...shortfall(work));
    }
    if (answer) return answer;
  }
  return stop(...shortfall(work));
}
