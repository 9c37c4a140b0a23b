import { type Issue, issue } from '../issue.ts';
import { some } from '../text.ts';
import type { DataOf } from './events.ts';
import { guardIssues, isGreen, unguarded } from './guarding.ts';
import type { Work } from './state.ts';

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
