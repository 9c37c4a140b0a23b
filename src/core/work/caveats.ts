import { ranIn } from '../census/census.ts';
import { CENSUS_FIX } from '../census/reporters.ts';
import { TEST_INTEGRITY } from '../guards/verdict.ts';
import { some } from '../text.ts';
import { type CheckEvidence, checksOf, evidenceOf, startOf, testChangesOf } from './evidence.ts';
import { heldOutOf } from './held-out.ts';
import { toleratedIn } from './left-out.ts';
import type { ValidationResult } from './records.ts';
import { currentReview, type Work } from './state.ts';

type Caveat = (work: Work, checks: ReadonlyArray<CheckEvidence>) => string | false;

const idsOf = (checks: ReadonlyArray<CheckEvidence>): string => some(checks.map(({ validation }) => validation.id));

const ranBy = (result: ValidationResult | null): number => (result?.census ? ranIn(result.census.totals) : 0);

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
  const ids = evidenceOf(work).flatMap(({ id, checks }) => (checks.length ? [] : [id]));
  return ids.length > 0 && `No check covers ${some(ids)}: only the review speaks there.`;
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

const idleHeldOut: Caveat = (work) =>
  heldOutOf(work, work.candidate?.tree)?.idle === true && 'The held-out files added no test to any check.';

const noCleanRoom: Caveat = ({ spec }) =>
  !spec.workflow.execution.clean_room && 'The clean room is off: checks ran in the checkout, beside its ignored files.';

const noIntegrity: Caveat = ({ spec }) =>
  !spec.workflow.guards.some(({ name }) => name === TEST_INTEGRITY) &&
  `${TEST_INTEGRITY} is off: the tests may have been weakened.`;

const drifted: Caveat = ({ drift }) =>
  drift.length > 0 && `Edits to ${some(drift.map(({ path }) => path))} had no effect: the checks went by the original.`;

const leftOut: Caveat = (work) => {
  const paths = toleratedIn(work).map(({ path }) => path);
  return (
    paths.length > 0 &&
    `Ignored, private or nested, and so in the work's checkout but not in the change: ${some(paths, 20)}.`
  );
};

const importedReview: Caveat = (work) =>
  currentReview(work)?.imported === true && 'The review was imported from a file: Assay did not see who wrote it.';

const waivedReview: Caveat = (work) =>
  work.spec.review_waived === true && !currentReview(work) && 'Nobody reviewed it: its policy is selftest.';

const CAVEATS = [
  nothingTurnedGreen,
  unchecked,
  uncounted,
  flaky,
  oldFailures,
  idleHeldOut,
  noCleanRoom,
  noIntegrity,
  drifted,
  leftOut,
  importedReview,
  waivedReview,
];

/** What the evidence does not show, however green it is. */
export function caveatsOf(work: Work): ReadonlyArray<string> {
  const checks = checksOf(work);
  return CAVEATS.flatMap((caveat) => caveat(work, checks) || []);
}
