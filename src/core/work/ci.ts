import { type Issue, issue } from '../issue.ts';
import { shortId } from '../text.ts';
import type { DataOf } from './events.ts';
import type { Point } from './records.ts';
import type { Work } from './state.ts';

const isOf = ({ candidate, merged }: Work, { tree, commit }: Point): boolean =>
  tree === candidate?.tree || commit === merged?.commit;

/** The latest word of each remote check on the candidate, or on the commit that landed it. */
export const ciOf = (work: Work): ReadonlyArray<DataOf<'ci_recorded'>> =>
  work.ci.filter((result) => isOf(work, result));

export function foreignCommitIssues(work: Work, tested: Point): ReadonlyArray<Issue> {
  const message = `${shortId(tested.commit)} does not hold the tree that the evidence of ${work.id} is about.`;
  const hint = `Name the right commit with --commit, or take this one in with \`assay work capture ${work.id}\`.`;
  return isOf(work, tested) ? [] : [issue('evidence_stale', message, hint)];
}

const recordAgain = ({ id }: Work): string => `\`assay work record-ci ${id} --status passed\``;

export const ciFailures = (work: Work): ReadonlyArray<Issue> =>
  ciOf(work)
    .filter(({ status }) => status === 'failed')
    .map(({ name, commit }) =>
      issue(
        'validation_failed',
        `The remote check ${name} failed on ${shortId(commit)}.`,
        `Have it mended with \`assay work reopen ${work.id} --summary TEXT\`, or record a later run with ${recordAgain(work)}.`,
      ),
    );

/** Local evidence, reused or not, never stands in for a remote run. */
export function ciAwaited(work: Work): ReadonlyArray<Issue> {
  const results = ciOf(work);
  if (results.length && results.every(({ status }) => status !== 'pending')) return [];
  const message = results.length ? 'Remote CI is still pending.' : 'No result of remote CI is recorded for this tree.';
  return [issue('evidence_stale', message, `Push ${work.branch}, then run ${recordAgain(work)}; or pass --no-ci.`)];
}
