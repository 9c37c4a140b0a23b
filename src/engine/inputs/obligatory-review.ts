import type { Inputs } from './snapshot.ts';

/** Only a review can close an obligation, so a watchdog run with one that the operator wrote down never skips it. */
export function withObligatoryReview(inputs: Inputs, hasOwnContract: boolean): Inputs {
  const { workflow, policies } = inputs;
  if (workflow.review.budget > 0 || !(hasOwnContract || policies.length)) return inputs;
  return { ...inputs, workflow: { ...workflow, review: { ...workflow.review, budget: 1 } } };
}
