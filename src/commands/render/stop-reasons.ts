import type { Issue, IssueCode } from '../../core/issue.ts';

/** Steps that a run never reached. They follow from whatever stopped it. */
const CONSEQUENCES: ReadonlyArray<IssueCode> = ['evidence_stale', 'review_missing'];

/** Why a run stopped, with one way forward: that of the first reason. A failed check keeps its pointer to the output. */
export function stopReasons(issues: ReadonlyArray<Issue>): ReadonlyArray<Issue> {
  const causes = issues.filter(({ code }) => !CONSEQUENCES.includes(code));
  const told = causes.length ? causes : issues;
  const failedCheck = told.find(({ code }) => code === 'validation_failed');
  return told.map((reason, at) => (at === 0 || reason === failedCheck ? reason : { ...reason, hint: '' }));
}
