import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { CAMPAIGN, count, name, text, texts, tool } from '../../../commands/tools.ts';
import { orRefuse } from '../../../engine/program.ts';
import { featureView, summaryOf } from '../model/overview.ts';
import { featureIn } from '../model/rules.ts';
import { featuresOf } from '../model/state.ts';
import { contractOf } from '../model/views.ts';
import { checkpointFeature } from '../operations/features.ts';
import { inspectCampaign } from '../operations/status.ts';

const PAGE = 50;

export const campaignTools = [
  tool({
    name: 'assay_campaign',
    title: 'The campaign',
    description: `Gives the campaign's hand-over (progress, next steps, known failures) and its features, ${PAGE} at a time. With \`feature_id\`, gives that feature's contract and last checkpoint instead.`,
    group: 'read',
    input: {
      campaign: CAMPAIGN,
      feature_id: Schema.optional(name('Such as F001.')),
      offset: Schema.optional(count(0, 'How many features to pass over.')),
    },
    run: ({ campaign: chosen, feature_id, offset = 0 }) =>
      Effect.gen(function* () {
        const { campaign: found, held } = yield* inspectCampaign({ name: chosen });
        if (feature_id !== undefined) {
          const feature = yield* orRefuse(featureIn(found, feature_id));
          const { status, dependencies, work_id, trouble } = featureView(feature);
          return { ...contractOf(feature), status, dependencies, work_id, trouble, checkpoint: feature.checkpoint };
        }
        const all = featuresOf(found).map(featureView);
        return {
          summary: summaryOf(found, held),
          features: all
            .slice(offset, offset + PAGE)
            .map(({ id, name, status, dependencies, work_id }) => ({ id, name, status, dependencies, work_id })),
          next_offset: offset + PAGE < all.length ? offset + PAGE : null,
        };
      }),
  }),
  // It takes no manual checks: ticking one off is an approval.
  tool({
    name: 'assay_checkpoint',
    title: 'Record progress on a feature',
    description: 'Records how far the feature in progress has come, so that a fresh agent can take over.',
    group: 'write',
    input: {
      campaign: CAMPAIGN,
      feature_id: Schema.optional(name('By default, the one in progress.')),
      next_step: text('What to do next.'),
      completed_steps: Schema.optional(texts('What was done since the last checkpoint.')),
      open_issues: Schema.optional(texts('These replace those of the last checkpoint.')),
    },
    run: (input) =>
      checkpointFeature({
        name: input.campaign,
        featureId: input.feature_id,
        nextStep: input.next_step,
        completedSteps: input.completed_steps,
        openIssues: input.open_issues,
      }).pipe(Effect.map(({ feature }) => ({ feature_id: feature.spec.id, checkpoint: feature.checkpoint }))),
  }),
];
