import * as Effect from 'effect/Effect';
import { reviewWork } from '../../engine/operations/run.ts';
import { command } from '../cli/command.ts';
import { REVIEWER_FLAGS, WORK_ID } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { replyWithEvidence } from '../render/work.ts';

export const review = command({
  name: 'work review',
  summary: 'Have the present tree checked and reviewed, with no pass by the agent',
  example: 'assay work review csv-newlines --review-reasoning-effort high',
  args: { id: WORK_ID },
  flags: REVIEWER_FLAGS,
  run: ({ id, reviewModel, reviewReasoningEffort }) =>
    withProgress(reviewWork(id, { review_model: reviewModel, review_reasoning_effort: reviewReasoningEffort })).pipe(
      Effect.flatMap(replyWithEvidence),
    ),
});
