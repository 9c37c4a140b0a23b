import type { Validation } from '../spec/contract.ts';
import { obligationsOf, validationsOf } from '../spec/work-spec.ts';
import { some } from '../text.ts';
import type { Purpose, ValidationResult } from './records.ts';
import { currentReview, resultsOf, type Work } from './state.ts';

export interface CheckEvidence {
  readonly validation: Validation;
  readonly before: ValidationResult | null;
  readonly after: ValidationResult | null;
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
  }));
}

function colourOf(results: ReadonlyArray<ValidationResult | null>): 'red' | 'green' | null {
  if (results.some((result) => result && result.status !== 'passed')) return 'red';
  return results.length && results.every(Boolean) ? 'green' : null;
}

/** Each requirement, checklist item and policy item, with what speaks for it. */
export function evidenceOf(work: Work): ReadonlyArray<ObligationEvidence> {
  const { requirements, validations } = work.spec.contract;
  const review = currentReview(work);
  const all = checksOf(work);
  const speaksFor = ({ id, covers }: Validation, obligation: string): boolean =>
    covers.length
      ? covers.includes(obligation)
      : requirements.some((requirement) => requirement.id === obligation) &&
        (!validations.length || validations.some((own) => own.id === id));
  return obligationsOf(work.spec).map(({ id, text }) => {
    const checks = all.filter(({ validation }) => speaksFor(validation, id));
    return {
      id,
      text,
      checks: checks.map(({ validation }) => validation.id),
      before: colourOf(checks.map(({ before }) => before)),
      after: colourOf(checks.map(({ after }) => after)),
      met: review && review.result !== 'INVALID' ? review.met.includes(id) : null,
    };
  });
}

/** What the evidence does not show, however green it is. */
export function caveatsOf(work: Work): ReadonlyArray<string> {
  const unchecked = evidenceOf(work).flatMap(({ id, checks }) => (checks.length ? [] : [id]));
  const flaky = checksOf(work).flatMap(({ validation, after }) => (after?.flaky ? [validation.id] : []));
  return [
    unchecked.length ? `No check covers ${some(unchecked)}: only the review speaks there.` : '',
    flaky.length ? `${some(flaky)} failed before passing on the same tree.` : '',
    work.spec.workflow.execution.clean_room
      ? ''
      : 'The clean room is off: checks ran in the checkout, beside its ignored files.',
  ].filter(Boolean);
}
