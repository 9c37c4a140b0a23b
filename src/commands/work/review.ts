import * as Effect from 'effect/Effect';
import { importReview } from '../../engine/operations/work/by-hand.ts';
import { reviewWork } from '../../engine/operations/work/run.ts';
import { command, flag } from '../frame/command.ts';
import { locatedIfGiven, REVIEWER_FLAGS, WORK_ID } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { replyWithEvidence } from '../render/work.ts';

export const review = command({
  name: 'work review',
  summary: 'Have the present tree checked and reviewed, with no pass by the agent',
  example: 'assay work review csv-newlines --review-reasoning-effort high',
  args: { id: WORK_ID },
  flags: {
    from: flag.text('FILE', "Take the reviewer's answer from this JSON file, and start no agent"),
    ...REVIEWER_FLAGS,
  },
  run: ({ id, from, reviewModel, reviewReasoningEffort }) =>
    Effect.gen(function* () {
      const options = { review_model: reviewModel, review_reasoning_effort: reviewReasoningEffort };
      const file = yield* locatedIfGiven(from);
      return yield* replyWithEvidence(yield* withProgress(file ? importReview(id, file) : reviewWork(id, options)));
    }),
});
