import { ranIn } from '../census/census.ts';
import { CENSUS_FIX } from '../census/reporters.ts';
import { TEST_INTEGRITY, type WatchedChange } from '../guards/verdict.ts';
import type { TreeId } from '../primitives.ts';
import { hasGuard, obligationsOf, type Validation, validationsOf } from '../spec/work-spec.ts';
import { some } from '../text.ts';
import { pathsOf } from '../tree.ts';
import { examGapsOf, isExamPassed } from './exam.ts';
import { failedGuardsOf, heldOutOf, verdictsOf } from './gate.ts';
import { toleratedIn } from './left-out.ts';
import { excusesOf, gapsOf, isProofInDoubt, proofOf, type RequirementProof, witnessesOf } from './proof.ts';
import { isWithoutChange, type Purpose, type ValidationResult } from './records.ts';
import { currentReview, declaredObligations, resultsOf, type Work } from './state.ts';

export interface CheckEvidence {
  readonly validation: Validation;
  readonly before: ValidationResult | null;
  readonly after: ValidationResult | null;
  /** On the base with the candidate's tests or, if it has none, on the base again. */
  readonly withNewTests: ValidationResult | null;
}

export interface ObligationEvidence {
  readonly id: string;
  readonly text: string;
  /** The IDs of the validations that speak for it. */
  readonly checks: ReadonlyArray<string>;
  /** `null` where it has no check, or they have not all run. */
  readonly before: 'red' | 'green' | null;
  readonly after: 'red' | 'green' | null;
  /** `null` without a review of the candidate. */
  readonly met: boolean | null;
  /** `null` where it has no check, or no witness has been looked for. */
  readonly proof: RequirementProof | null;
}

export function checksOf(work: Work): ReadonlyArray<CheckEvidence> {
  const find = (purpose: Purpose, tree: TreeId | undefined, id: string): ValidationResult | null =>
    resultsOf(work, purpose, tree).find((result) => result.id === id) ?? null;
  return validationsOf(work.spec).map((validation) => ({
    validation,
    before: find('base', work.base?.tree, validation.id),
    after: find('candidate', work.candidate?.tree, validation.id),
    withNewTests: work.results.findLast(({ purpose, id }) => isWithoutChange(purpose) && id === validation.id) ?? null,
  }));
}

const PASSED = { status: 'passed' } as const;

/** The base as the candidate is judged: old failures that `no-worse` only tolerates have not turned green. */
function startOf({ validation, before, after }: CheckEvidence): Pick<ValidationResult, 'status'> | null {
  const [was, is] = [before?.census?.totals, after?.census?.totals];
  const tolerated = validation.expect === 'no-worse' && after?.status === 'passed' && was && is;
  return tolerated && was.failed > 0 && is.failed >= was.failed ? PASSED : before;
}

function colourOf(results: ReadonlyArray<Pick<ValidationResult, 'status'> | null>): 'red' | 'green' | null {
  if (results.some((result) => result && result.status !== 'passed')) return 'red';
  return results.length && results.every(Boolean) ? 'green' : null;
}

/** Each requirement, checklist item, policy item and declaration, with what speaks for it. */
export function evidenceOf(work: Work): ReadonlyArray<ObligationEvidence> {
  const { requirements, validations } = work.spec.contract;
  const review = currentReview(work);
  const all = checksOf(work);
  const heldOut = heldOutOf(work, work.candidate?.tree);
  const speaksFor = ({ id, covers }: Validation, obligation: string): boolean =>
    covers.length
      ? covers.includes(obligation)
      : requirements.some((requirement) => requirement.id === obligation) &&
        (!validations.length || validations.some((own) => own.id === id));
  return [...obligationsOf(work.spec), ...declaredObligations(work)].map(({ id, text }) => {
    const checks = all.filter(({ validation }) => speaksFor(validation, id));
    const hidden = validations.filter((each) => each.held_out && speaksFor(each, id)).map((each) => each.id);
    const ids = [...checks.map(({ validation }) => validation.id), ...hidden];
    const after = [...checks.map((check) => check.after), ...hidden.map(() => heldOut && PASSED)];
    return {
      id,
      text,
      checks: ids,
      before: colourOf(checks.map((check) => check.withNewTests ?? startOf(check))),
      after: heldOut?.failed.some((failed) => ids.includes(failed)) ? 'red' : colourOf(after),
      met: review && review.result !== 'INVALID' ? review.met.includes(id) : null,
      proof: proofOf(work, id, ids),
    };
  });
}

/** The test-side files that the candidate adds, rewrites or removes. */
export const testChangesOf = (work: Work): ReadonlyArray<WatchedChange> =>
  verdictsOf(work).find(({ guard }) => guard === TEST_INTEGRITY)?.watched ?? [];

/** Some validations in their order, with each earlier one that leaves files, such as a build, that they may need. */
export function withPrerequisites(work: Work, wanted: ReadonlyArray<Validation>): ReadonlyArray<Validation> {
  const checks = checksOf(work);
  const hidden = wanted.filter(({ held_out }) => held_out);
  const isWanted = ({ validation }: CheckEvidence): boolean => wanted.some(({ id }) => id === validation.id);
  const end = hidden.length ? checks.length : checks.findLastIndex(isWanted) + 1;
  const builds = (check: CheckEvidence): boolean => check.after?.left_files === true;
  return [
    ...checks.slice(0, end).flatMap((check) => (isWanted(check) || builds(check) ? [check.validation] : [])),
    ...hidden,
  ];
}

type Caveat = (work: Work, checks: ReadonlyArray<CheckEvidence>) => string | false;

const idsOf = (checks: ReadonlyArray<CheckEvidence>): string => some(checks.map(({ validation }) => validation.id));

export const ranBy = (result: ValidationResult | null | undefined): number =>
  result?.census ? ranIn(result.census.totals) : 0;

const nothingTurnedGreen: Caveat = (work, checks) => {
  if (
    !checks.length ||
    !checks.every((check) => startOf(check)?.status === 'passed' && check.after?.status === 'passed')
  )
    return false;
  const probes = checks.flatMap(({ withNewTests }) => withNewTests ?? []);
  if (probes.some(({ status }) => status !== 'passed')) return false;
  const added =
    checks.some(({ before, after }) => ranBy(after) > ranBy(before)) ||
    testChangesOf(work).some(({ change }) => change === 'added' || change === 'extended');
  if (!added) return 'Every check was green before and no test was added, so the checks show only that nothing broke.';
  return probes.length > 0 && 'Every check was green before, and the new tests pass without the change too.';
};

const unchecked: Caveat = (work) => {
  const asked = evidenceOf(work).slice(0, obligationsOf(work.spec).length);
  const ids = asked.flatMap(({ id, checks }) => (checks.length ? [] : [id]));
  return ids.length > 0 && `No check covers ${some(ids)}: only the review speaks there.`;
};

const unwitnessed: Caveat = (work, checks) => {
  const ids = evidenceOf(work).flatMap(({ id, proof }) => (proof && !proof.witnesses.length ? [id] : []));
  return (
    ids.length > 0 &&
    !nothingTurnedGreen(work, checks) &&
    `No check of ${some(ids)} fails without the change, so there the checks show only that nothing broke.`
  );
};

const uncounted: Caveat = (_work, checks) => {
  const blind = checks.filter(({ after }) => after?.status === 'passed' && !after.census);
  return (
    blind.length > 0 &&
    `No census of tests could be read from ${idsOf(blind)}, so only the exit status counts there. ${CENSUS_FIX}`
  );
};

const flaky: Caveat = (_work, checks) => {
  const unsteady = checks.filter(({ after }) => after?.flaky);
  const tests = unsteady.flatMap(({ after }) => after?.flaky_tests ?? []);
  return (
    unsteady.length > 0 &&
    `${idsOf(unsteady)} failed and then passed on the same tree${tests.length ? `. Flaky: ${some(tests)}` : ''}.`
  );
};

const oldFailures: Caveat = (_work, checks) => {
  const tolerant = checks.filter(({ after }) => after?.status === 'passed' && after.census?.totals.failed);
  return tolerant.length > 0 && `Tests that failed before still fail in ${idsOf(tolerant)}.`;
};

const leftOut: Caveat = (work) => {
  const paths = pathsOf(toleratedIn(work));
  return (
    paths.length > 0 &&
    `Ignored, private or nested, and so in the work's checkout but not in the change: ${some(paths, 20)}.`
  );
};

const CAVEATS: ReadonlyArray<Caveat> = [
  nothingTurnedGreen,
  unwitnessed,
  unchecked,
  uncounted,
  flaky,
  oldFailures,
  (work) => heldOutOf(work, work.candidate?.tree)?.idle === true && 'The held-out files added no test to any check.',
  ({ spec }) =>
    !spec.workflow.execution.clean_room &&
    'The clean room is off: checks ran in the checkout, beside its ignored files.',
  ({ spec }) => !hasGuard(spec, TEST_INTEGRITY) && `${TEST_INTEGRITY} is off: the tests may have been weakened.`,
  ({ drift }) => drift.length > 0 && `Edits to ${some(pathsOf(drift))} had no effect: the checks went by the original.`,
  leftOut,
  (work) =>
    currentReview(work)?.imported === true && 'The review was imported from a file: Assay did not see who wrote it.',
  (work) => work.spec.review_waived === true && !currentReview(work) && 'Nobody reviewed it: its policy is selftest.',
];

/** What the evidence does not show, however green it is. */
export function caveatsOf(work: Work): ReadonlyArray<string> {
  const checks = checksOf(work);
  return [...CAVEATS.flatMap((caveat) => caveat(work, checks) || []), ...gapsOf(work), ...examGapsOf(work)];
}

/** Whether a check turned from red to green for each requirement that has any, with nobody's word in place of a test. */
export function isProven(work: Work): boolean {
  const checked = evidenceOf(work).filter(({ checks }) => checks.length);
  const isShown = ({ proof, before, after }: ObligationEvidence): boolean =>
    after === 'green' && (proof ? proof.witnesses.length > 0 && !proof.awaits_approval : before === 'red');
  const isAnyShown = checked.length ? checked.every(isShown) : Boolean(witnessesOf(work)?.length);
  return (
    isAnyShown && !failedGuardsOf(work).length && !isProofInDoubt(work) && !excusesOf(work).length && isExamPassed(work)
  );
}
