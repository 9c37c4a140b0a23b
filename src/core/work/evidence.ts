import { TEST_INTEGRITY, type WatchedChange } from '../guards/verdict.ts';
import type { Validation } from '../spec/contract.ts';
import { obligationsOf, validationsOf } from '../spec/work-spec.ts';
import { verdictsOf } from './guarding.ts';
import { heldOutOf } from './held-out.ts';
import type { Purpose, ValidationResult } from './records.ts';
import { currentReview, resultsOf, type Work } from './state.ts';

export interface CheckEvidence {
  readonly validation: Validation;
  readonly before: ValidationResult | null;
  readonly after: ValidationResult | null;
  /** On the base with the candidate's tests. */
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
}

export function checksOf(work: Work): ReadonlyArray<CheckEvidence> {
  const find = (purpose: Purpose, tree: string | undefined, id: string): ValidationResult | null =>
    resultsOf(work, purpose, tree).find((result) => result.id === id) ?? null;
  return validationsOf(work.spec).map((validation) => ({
    validation,
    before: find('base', work.base?.tree, validation.id),
    after: find('candidate', work.candidate?.tree, validation.id),
    withNewTests: work.results.find(({ purpose, id }) => purpose === 'new_tests' && id === validation.id) ?? null,
  }));
}

const PASSED = { status: 'passed' } as const;

/** The base as the candidate is judged: old failures that `no-worse` only tolerates have not turned green. */
export function startOf({ validation, before, after }: CheckEvidence): Pick<ValidationResult, 'status'> | null {
  const [was, is] = [before?.census?.totals, after?.census?.totals];
  const tolerated = validation.expect === 'no-worse' && after?.status === 'passed' && was && is;
  return tolerated && was.failed > 0 && is.failed >= was.failed ? PASSED : before;
}

function colourOf(results: ReadonlyArray<Pick<ValidationResult, 'status'> | null>): 'red' | 'green' | null {
  if (results.some((result) => result && result.status !== 'passed')) return 'red';
  return results.length && results.every(Boolean) ? 'green' : null;
}

/** Each requirement, checklist item and policy item, with what speaks for it. */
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
  return obligationsOf(work.spec).map(({ id, text }) => {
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
