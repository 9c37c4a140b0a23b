import { EARLY_EXIT, MUTANTS, PROOF_GUARDS, WITNESS } from '../guards/proof.ts';
import { type Approval, type Concern, fails, type GuardVerdict, SECRETS, TEST_INTEGRITY } from '../guards/verdict.ts';
import { type Issue, issue } from '../issue.ts';
import type { TreeId } from '../primitives.ts';
import { shellWord } from '../shell/quote.ts';
import { validationsOf } from '../spec/work-spec.ts';
import { oneLine, plural, shortId, some } from '../text.ts';
import type { DataOf } from './events.ts';
import { examIssues } from './exam.ts';
import { inGateTerms } from './gated.ts';
import { leftOutIssues, withholdsSecret } from './left-out.ts';
import type { Citation, Point, Purpose, ValidationResult } from './records.ts';
import { currentReview, isUnanswered, resultsOf, type Work } from './state.ts';

const isGreen = (work: Work): boolean =>
  resultsOf(work, 'candidate', work.candidate?.tree).filter(({ status }) => status === 'passed').length ===
  validationsOf(work.spec).length;

export const verdictsOf = (work: Work): ReadonlyArray<GuardVerdict> =>
  work.guards.filter(({ tree }) => tree === work.candidate?.tree);

export const approvalOf = (work: Work, { guard, subject }: GuardVerdict): Approval | null =>
  work.approvals.find((approval) => approval.guard === guard && approval.subject === subject) ?? null;

/** The operator's approval may stand in for proof, whether or not the executor has asked for it. */
export const isWaivable = ({ guard }: GuardVerdict): boolean => PROOF_GUARDS.includes(guard);

export const failedGuardsOf = (work: Work): ReadonlyArray<GuardVerdict> =>
  verdictsOf(work).filter(
    (verdict) => verdict.outcome === 'fail' && !(isWaivable(verdict) && approvalOf(work, verdict)),
  );

/** Tests prove nothing until they pass and can be trusted, and mutants are too dear to try on a tree that must change. */
function isDue(work: Work, name: string): boolean {
  if (name !== TEST_INTEGRITY && !PROOF_GUARDS.includes(name)) return true;
  if (!isGreen(work)) return false;
  const failed = failedGuardsOf(work).map(({ guard }) => guard);
  if (name === MUTANTS) return failed.every((guard) => guard === WITNESS);
  return !([WITNESS, EARLY_EXIT].includes(name) && failed.includes(TEST_INTEGRITY));
}

/** The guards that have yet to judge the candidate, in the order in which they are asked. */
export function unguarded(work: Work): ReadonlyArray<string> {
  if (work.candidate?.tree === work.base?.tree) return [];
  const judged = new Set(verdictsOf(work).map(({ guard }) => guard));
  return work.spec.workflow.guards
    .map(({ name }) => name)
    .filter((name) => !judged.has(name) && isDue(work, name))
    .sort((a, b) => PROOF_GUARDS.indexOf(a) - PROOF_GUARDS.indexOf(b));
}

/** The verdicts that wait for approval. */
export const requestsOf = (work: Work): ReadonlyArray<GuardVerdict> =>
  verdictsOf(work).filter((verdict) => verdict.outcome === 'needs_approval' && !approvalOf(work, verdict));

export const toApprove = ({ concerns }: GuardVerdict): ReadonlyArray<Concern> =>
  concerns.filter(({ standing }) => standing === 'approvable');

const summarise = (concerns: ReadonlyArray<Concern>): string =>
  concerns
    .slice(0, 3)
    .map(({ message }) => oneLine(message, 400))
    .join(' ') + (concerns.length > 3 ? ' And more.' : '');

function remedyFor(work: Work, verdict: GuardVerdict): string {
  const { id, baseBranch, byHand } = work;
  if (verdict.guard === SECRETS) {
    const takeOut =
      work.spec.gated && byHand
        ? `Take it out of every commit with \`git rebase -i ${shortId(work.base?.commit ?? '')}\`, and run \`${goOn(work)}\``
        : `Run \`assay work resume ${id}\` to have it taken out`;
    return `${takeOut}. If it is no secret, commit it on ${baseBranch} first, or put "- secrets: off" under "## Guard Modules" and amend the work.`;
  }
  if (!isWaivable(verdict)) {
    return `Run \`assay work resume ${id}\` to have it undone or declared, or allow it under "## May Change" and amend the work.`;
  }
  const fix = byHand ? `Fix that and run \`${goOn(work)}\`` : `Run \`${goOn(work)}\` to have it fixed or declared`;
  return `${fix}, or accept it as it is with \`assay work approve ${id} --guard ${verdict.guard} --reason TEXT\`.`;
}

export const guardIssues = (work: Work): ReadonlyArray<Issue> =>
  failedGuardsOf(work).map((verdict) =>
    issue('guard_failed', `${verdict.guard}: ${summarise(verdict.concerns.filter(fails))}`, remedyFor(work, verdict)),
  );

const approvalIssues = (work: Work): ReadonlyArray<Issue> =>
  requestsOf(work).map((verdict) =>
    issue(
      'approval_needed',
      `${verdict.guard}: ${summarise(toApprove(verdict))}`,
      `Accept what \`assay work inspect ${work.id}\` shows with \`assay work approve ${work.id} --guard ${verdict.guard} --reason TEXT\`, or object with \`assay work reopen ${work.id} --summary TEXT\`.`,
    ),
  );

/** The request that the reviewer may grant, with the paths that it must answer for. Only declared changes qualify. */
export function reviewerRequest(
  work: Work,
): { readonly verdict: GuardVerdict; readonly paths: ReadonlyArray<string> } | null {
  const verdict = requestsOf(work).find(({ guard }) => guard === TEST_INTEGRITY);
  if (!verdict || work.spec.workflow.review.test_changes !== 'reviewer') return null;
  const concerns = toApprove(verdict);
  return concerns.every(({ reason, paths }) => reason && paths.length)
    ? { verdict, paths: [...new Set(concerns.flatMap(({ paths }) => paths))] }
    : null;
}

/** A reviewer accepts changed tests by citing, for each file, a requirement of the contract that calls for it. */
export function reviewerApproval(work: Work, citations: ReadonlyArray<Citation>): Approval | null {
  const request = reviewerRequest(work);
  const requirements = work.spec.contract.requirements.map(({ id }) => id);
  const cited = request?.paths.map((path) =>
    citations.find((each) => each.path === path && requirements.includes(each.requirement)),
  );
  if (!request || !cited?.every((citation) => citation !== undefined)) return null;
  const reason = some(
    cited.map(({ path, requirement }) => `${requirement} calls for the change to ${path}`),
    20,
  );
  return { guard: request.verdict.guard, subject: request.verdict.subject, by: 'reviewer', reason };
}

export const heldOutOf = (work: Work, tree: TreeId | undefined): DataOf<'held_out_recorded'> | null =>
  work.heldOut.find((verdict) => verdict.tree === tree) ?? null;

/** They come last, so that an agent cannot use them to feel its way while anything that it can see is wrong. */
export const heldOutIsDue = (work: Work): boolean =>
  work.spec.held_out !== null &&
  work.candidate?.tree !== work.base?.tree &&
  !heldOutOf(work, work.candidate?.tree) &&
  isGreen(work) &&
  !unguarded(work).length &&
  !guardIssues(work).length;

/** All that anyone but the operator is told: that they failed, and which requirements they cover. */
export function heldOutFailure(work: Work, tree: TreeId | undefined): string | null {
  const failed = heldOutOf(work, tree)?.failed ?? [];
  if (!failed.length) return null;
  const { requirements, validations } = work.spec.contract;
  const covered = failed.flatMap((id) => {
    const covers = validations.find((validation) => validation.id === id)?.covers ?? [];
    return covers.length ? covers : requirements.map((requirement) => requirement.id);
  });
  return `held-out checks failed${covered.length ? `, which cover ${some([...new Set(covered)], 20)}` : ''}`;
}

function heldOutIssues(work: Work): ReadonlyArray<Issue> {
  const failure = heldOutFailure(work, work.candidate?.tree);
  const [first] = heldOutOf(work, work.candidate?.tree)?.failed ?? [];
  const hint = `See their output with \`assay work log ${work.id} --validation ${first} --on held_out\`.`;
  return failure ? [issue('validation_failed', `The visible checks pass, but ${failure}.`, hint)] : [];
}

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

const recordAgain = ({ id }: Work, name = 'CI'): string =>
  `\`assay work record-ci ${id} --status passed${name === 'CI' ? '' : ` --name ${shellWord(name)}`}\``;

export const ciFailures = (work: Work): ReadonlyArray<Issue> =>
  ciOf(work)
    .filter(({ status }) => status === 'failed')
    .map(({ name, commit }) =>
      issue(
        'validation_failed',
        `The remote check ${name} failed on ${shortId(commit)}.`,
        `Have it fixed with \`assay work reopen ${work.id} --summary TEXT --run-repair-loop\`, or record a later run with ${recordAgain(work, name)}.`,
      ),
    );

/** Local evidence, reused or not, never replaces a remote run. */
export function ciAwaited(work: Work): ReadonlyArray<Issue> {
  const results = ciOf(work);
  if (results.length && results.every(({ status }) => status !== 'pending')) return [];
  const message = results.length ? 'Remote CI is still pending.' : 'No result of remote CI is recorded for this tree.';
  return [issue('evidence_stale', message, `Push ${work.branch}, then run ${recordAgain(work)}; or pass --no-ci.`)];
}

/** What the repository and the artifact store say now, which the ledger cannot know. */
export interface GateFacts {
  /** The tree at the tip of the work's branch; `null` if the branch is gone. */
  readonly tipTree: TreeId | null;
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
export function unvalidated(work: Work, purpose: Purpose, tree: TreeId | undefined): ReadonlyArray<string> {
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

/** A check that should show the change, and passes without it, can prove nothing. No pass can fix that. */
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

/** Why the candidate's own evidence falls short. These are what the executor is asked to fix. */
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
  const fix = `Fix the file, and run \`assay work review ${work.id} --from FILE\`.`;
  if (review.result === 'INVALID') return [issue('review_invalid', review.summary, review.imported ? fix : again)];
  if (review.result === 'PASS') return [];
  const blockers = review.blockers.map(({ message }) => oneLine(message));
  const hint = `Allow a repair round with \`assay work resume ${work.id} --review-budget ${work.spent.failedReviews || 1}\`.`;
  return [issue('review_failed', `The reviewer asks for fixes: ${some(blockers, 3)}`, hint)];
}

function findingIssues(work: Work): ReadonlyArray<Issue> {
  const open = work.findings.filter(isUnanswered);
  if (!open.length) return [];
  const messages = open.map(({ message }) => oneLine(message));
  return [
    issue(
      'findings_open',
      `Reopened with ${plural(open.length, 'finding')}: ${some(messages, 3)}`,
      work.byHand ? `Fix it, then run \`assay work review ${work.id}\`.` : resume(work),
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
export function assess(work: Work, facts?: GateFacts): ReadonlyArray<Issue> {
  const evidence = evidenceIssues(work);
  return inGateTerms(work, [
    ...(facts ? factIssues(work, facts) : []),
    ...baselineIssues(work),
    ...(evidence.length ? evidence : examIssues(work)),
    ...approvalIssues(work),
    ...ciFailures(work),
    ...findingIssues(work),
    ...reviewIssues(work),
  ]);
}
