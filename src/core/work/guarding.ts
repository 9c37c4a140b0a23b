import { type Approval, type Concern, fails, type GuardVerdict, SECRETS, TEST_INTEGRITY } from '../guards/verdict.ts';
import { type Issue, issue } from '../issue.ts';
import { validationsOf } from '../spec/work-spec.ts';
import { oneLine, some } from '../text.ts';
import type { DataOf } from './events.ts';
import type { Citation } from './records.ts';
import { resultsOf, type Work } from './state.ts';

export const isGreen = (work: Work): boolean =>
  resultsOf(work, 'candidate', work.candidate?.tree).filter(({ status }) => status === 'passed').length ===
  validationsOf(work.spec).length;

export const verdictsOf = (work: Work): ReadonlyArray<GuardVerdict> =>
  work.guards.filter(({ tree }) => tree === work.candidate?.tree);

/** The guards that have yet to judge the candidate. Putting the tests back is pointless until its own checks pass. */
export function unguarded(work: Work): ReadonlyArray<string> {
  if (work.candidate?.tree === work.base?.tree) return [];
  const judged = new Set(verdictsOf(work).map(({ guard }) => guard));
  return work.spec.workflow.guards
    .map(({ name }) => name)
    .filter((name) => !judged.has(name) && (name !== TEST_INTEGRITY || isGreen(work)));
}

export const approvalOf = (work: Work, { guard, subject }: GuardVerdict): Approval | null =>
  work.approvals.find((approval) => approval.guard === guard && approval.subject === subject) ?? null;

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

export const guardIssues = (work: Work): ReadonlyArray<Issue> =>
  verdictsOf(work)
    .filter(({ outcome }) => outcome === 'fail')
    .map(({ guard, concerns }) =>
      issue(
        'guard_failed',
        `${guard}: ${summarise(concerns.filter(fails))}`,
        guard === SECRETS
          ? `Run \`assay work resume ${work.id}\` to have it taken out. If it is no secret, commit it on ${work.baseBranch} first, or put "- secrets: off" under "## Guard Modules" and amend the work.`
          : `Run \`assay work resume ${work.id}\` to have it undone or declared, or allow it under "## May Change" and amend the work.`,
      ),
    );

export const approvalIssues = (work: Work): ReadonlyArray<Issue> =>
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

export const heldOutOf = (work: Work, tree: string | undefined): DataOf<'held_out_recorded'> | null =>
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
export function heldOutFailure(work: Work, tree: string | undefined): string | null {
  const failed = heldOutOf(work, tree)?.failed ?? [];
  if (!failed.length) return null;
  const { requirements, validations } = work.spec.contract;
  const covered = failed.flatMap((id) => {
    const covers = validations.find((validation) => validation.id === id)?.covers ?? [];
    return covers.length ? covers : requirements.map((requirement) => requirement.id);
  });
  return `held-out checks failed${covered.length ? `, which cover ${some([...new Set(covered)], 20)}` : ''}`;
}

export function heldOutIssues(work: Work): ReadonlyArray<Issue> {
  const failure = heldOutFailure(work, work.candidate?.tree);
  const [first] = heldOutOf(work, work.candidate?.tree)?.failed ?? [];
  const hint = `See their output with \`assay work log ${work.id} --validation ${first} --on held_out\`.`;
  return failure ? [issue('validation_failed', `The visible checks pass, but ${failure}.`, hint)] : [];
}
