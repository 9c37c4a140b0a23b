import { type Issue, issue } from '../issue.ts';
import { limitsOf, passBudgetIssues, timeLeftMs, turnBudgetIssues } from './budget.ts';
import { assess, baselineIssues, evidenceIssues, unvalidated } from './gate.ts';
import { unguarded } from './guarding.ts';
import { heldOutIsDue } from './held-out.ts';
import type { RunOptions } from './records.ts';
import { setbackIssue } from './setback.ts';
import { currentReview, type Work } from './state.ts';

export interface RunFacts {
  readonly nowMs: number;
  /** The tree of the work's checkout as it is on disk. */
  readonly tree: string;
}

export type Step =
  | { readonly kind: 'capture' }
  | { readonly kind: 'merge_base' }
  | { readonly kind: 'validate'; readonly purpose: 'base' | 'candidate' }
  | { readonly kind: 'guard'; readonly name: string }
  | { readonly kind: 'held_out' }
  | { readonly kind: 'pass' }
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
  if (!setback || (work.run && !usesAgents(work.run.options))) return null;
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

const execute: Rule = (work, { nowMs }) => {
  const red = evidenceIssues(work).length > 0;
  if (!mayExecute(work)) return red || goalOf(work) === 'check' ? stop(...shortfall(work)) : null;
  const review = currentReview(work);
  const rejected = review?.result === 'FIX_REQUIRED';
  const reopened = work.findings.some(({ source, answeredIn }) => source === 'operator' && answeredIn === null);
  const unfinished = work.claim !== 'complete' && review?.result !== 'PASS';
  if (!(red || rejected || reopened || unfinished)) return null;
  if (rejected && work.spent.failedReviews > limitsOf(work).reviewBudget) return stop(...assess(work));
  const spent = passBudgetIssues(work, nowMs);
  return spent.length ? stop(...spent, ...shortfall(work)) : { kind: 'pass' };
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
  execute,
  haveReviewed,
];

export const runsChecks = ({ kind }: Step | Stop): boolean =>
  kind === 'validate' || kind === 'guard' || kind === 'held_out';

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
