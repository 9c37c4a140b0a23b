import { type Issue, issue } from '../issue.ts';
import { validationsOf } from '../spec/work-spec.ts';
import { oneLine, plural, shortId, some } from '../text.ts';
import type { DataOf } from './events.ts';
import { approvalIssues, guardIssues, heldOutIsDue, heldOutIssues, unguarded } from './guarding.ts';
import { leftOutIssues, withholdsSecret } from './left-out.ts';
import type { Point, Purpose, ValidationResult } from './records.ts';
import { currentReview, resultsOf, type Work } from './state.ts';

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

/** What the repository and the artifact store say now, which the ledger cannot know. */
export interface GateFacts {
  /** The tree at the tip of the work's branch; `null` if the branch is gone. */
  readonly tipTree: string | null;
  /** Tracked files with uncommitted changes in the checkout that holds the branch. */
  readonly uncommitted: ReadonlyArray<string>;
  /** Names of the evidence that is in neither the artifact store nor the dossier. */
  readonly missingArtifacts: ReadonlyArray<string>;
}

const REMEDIES: Partial<Record<ValidationResult['status'], string>> = {
  timed_out: 'If it needs longer, give it a `timeout` in the contract. ',
  not_found: 'If a tool must be installed first, add it under "## Setup" in WORKFLOW.md. ',
  killed: 'It may have run out of memory. ',
};

const goOn = ({ id, byHand }: Work): string => `assay work ${byHand ? 'check' : 'resume'} ${id}`;

const resume = (work: Work): string => `Run \`${goOn(work)}\`.`;

/** The IDs of the validations that have no standing result for a tree. */
export function unvalidated(work: Work, purpose: Purpose, tree: string | undefined): ReadonlyArray<string> {
  const done = new Set(resultsOf(work, purpose, tree).map(({ id }) => id));
  return validationsOf(work.spec).flatMap(({ id }) => (done.has(id) ? [] : [id]));
}

export const failureIssues = (work: Work, results: ReadonlyArray<ValidationResult>): ReadonlyArray<Issue> =>
  results
    .filter(({ status }) => status !== 'passed')
    .map(({ id, status, detail }) =>
      issue(
        'validation_failed',
        `${id} ${detail}.`,
        `${REMEDIES[status] ?? ''}See its output with \`assay work log ${work.id} --validation ${id}\`.`,
      ),
    );

/** A check that should show the change, and passes without it, can prove nothing. No pass can mend that. */
export function baselineIssues(work: Work): ReadonlyArray<Issue> {
  const green = resultsOf(work, 'base', work.base?.tree).filter(({ status }) => status === 'passed');
  return validationsOf(work.spec)
    .filter(({ id, expect }) => expect === 'red-first' && green.some((result) => result.id === id))
    .map(({ id }) =>
      issue(
        'validation_failed',
        `${id} is marked red-first, but already passes on the base.`,
        `Give it a command that fails without the change, or drop red-first, and run \`assay work amend ${work.id} --contract FILE\`.`,
      ),
    );
}

/** Why the candidate's own evidence falls short. These are what the executor is asked to mend. */
export function evidenceIssues(work: Work): ReadonlyArray<Issue> {
  const { candidate, base } = work;
  if (!candidate || !base) {
    return [issue('no_changes', `${work.id} has not been run.`, `Run \`assay work run ${work.id}\`.`)];
  }
  const issues: Issue[] = [];
  if (candidate.tree === base.tree) {
    issues.push(issue('no_changes', 'The work changes nothing outside its dossier.', resume(work)));
  }
  if (work.conflicts.length) {
    issues.push(
      issue(
        'merge_conflict',
        `Merging the base left conflicts to resolve in ${some(work.conflicts, 50)}. To keep one that has no markers as it is, declare it.`,
        resume(work),
      ),
    );
  }
  issues.push(...leftOutIssues(work));
  issues.push(...failureIssues(work, resultsOf(work, 'candidate', candidate.tree)));
  issues.push(...guardIssues(work), ...heldOutIssues(work));
  const missing = [
    ...unvalidated(work, 'candidate', candidate.tree),
    ...unguarded(work),
    ...(heldOutIsDue(work) ? ['the held-out checks'] : []),
  ];
  if (missing.length) {
    const message = `Tree ${shortId(candidate.tree)} has no result for ${some(missing)}.`;
    issues.push(issue('evidence_stale', message, resume(work)));
  }
  return issues;
}

function reviewIssues(work: Work): ReadonlyArray<Issue> {
  const review = currentReview(work);
  const again = `Run \`assay work review ${work.id}\`.`;
  if (!review && work.spec.review_waived) return [];
  if (!review) {
    const message = work.review ? 'The review is of an earlier tree.' : 'The work has not been reviewed.';
    const hint = evidenceIssues(work).length ? 'The review follows once the checks pass.' : again;
    return [issue('review_missing', message, hint)];
  }
  if (review.undecided) {
    const hint = `Commit what it lacks on ${work.branch} and run \`assay work review ${work.id}\`, or answer it with \`assay work reopen ${work.id} --summary ANSWER --run-repair-loop\`. To judge the work yourself, run \`assay work review ${work.id} --from FILE\`.`;
    return [issue('review_invalid', review.summary, hint)];
  }
  const mend = `Mend the file, and run \`assay work review ${work.id} --from FILE\`.`;
  if (review.result === 'INVALID') return [issue('review_invalid', review.summary, review.imported ? mend : again)];
  if (review.result === 'PASS') return [];
  const blockers = review.blockers.map(({ message }) => oneLine(message));
  const hint = `Allow a repair round with \`assay work resume ${work.id} --review-budget ${work.spent.failedReviews || 1}\`.`;
  return [issue('review_failed', `The reviewer asks for fixes: ${some(blockers, 3)}`, hint)];
}

function findingIssues(work: Work): ReadonlyArray<Issue> {
  const open = work.findings.filter(({ source, answeredIn }) => source === 'operator' && answeredIn === null);
  if (!open.length) return [];
  const messages = open.map(({ message }) => oneLine(message));
  return [
    issue(
      'findings_open',
      `Reopened with ${plural(open.length, 'finding')}: ${some(messages, 3)}`,
      work.byHand ? `Mend it, then run \`assay work review ${work.id}\`.` : resume(work),
    ),
  ];
}

function factIssues(work: Work, { tipTree, uncommitted, missingArtifacts }: GateFacts): ReadonlyArray<Issue> {
  const issues: Issue[] = [];
  // The secret is why the branch lags behind, and the gate is shut on that account.
  const isExplained = withholdsSecret(work) && guardIssues(work).length > 0;
  if (work.candidate && tipTree === null) {
    issues.push(
      issue(
        'branch_mismatch',
        `The branch ${work.branch} is gone.`,
        `${resume(work)} It restores it. If it was merged, run \`assay work archive ${work.id}\` instead.`,
      ),
    );
  } else if (work.candidate && tipTree !== null && tipTree !== work.candidate.tree && !isExplained) {
    const message = `The evidence is for tree ${shortId(work.candidate.tree)}, but ${work.branch} now holds ${shortId(tipTree)}.`;
    issues.push(issue('evidence_stale', message, `${resume(work)} It takes in the new tree.`));
  }
  if (uncommitted.length && !isExplained) {
    const message = `The checkout of ${work.branch} has uncommitted changes: ${some(uncommitted)}.`;
    issues.push(issue('dirty_tree', message, `Discard them, or take them in with \`${goOn(work)}\`.`));
  }
  if (missingArtifacts.length) {
    const hint = `Make it again with \`assay work check ${work.id}\`.`;
    issues.push(issue('artifact_missing', `Stored evidence is gone: ${some(missingArtifacts)}.`, hint));
  }
  return issues;
}

/**
 * The one gate: every reason why the work may not land. Merging, archiving, the end of a run and every view ask here.
 * Without `facts` it speaks for the ledger alone.
 */
export const assess = (work: Work, facts?: GateFacts): ReadonlyArray<Issue> => [
  ...(facts ? factIssues(work, facts) : []),
  ...baselineIssues(work),
  ...evidenceIssues(work),
  ...approvalIssues(work),
  ...ciFailures(work),
  ...findingIssues(work),
  ...reviewIssues(work),
];
