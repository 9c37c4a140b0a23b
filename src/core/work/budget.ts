import { formatDuration } from '../documents/duration.ts';
import { type Issue, issue } from '../issue.ts';
import { plural } from '../text.ts';
import type { Work } from './state.ts';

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
export function turnBudgetIssues(work: Work, atMs: number): ReadonlyArray<Issue> {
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
