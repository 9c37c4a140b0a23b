import * as Effect from 'effect/Effect';
import { command, flag } from '../../../commands/frame/command.ts';
import { withProgress } from '../../../commands/render/progress.ts';
import { columns, listed, paragraphs } from '../../../commands/render/table.ts';
import { oneLine, plural, some } from '../../../core/text.ts';
import { baselineStatusOf, countsOf, featureView, progressLine, summaryOf } from '../model/overview.ts';
import { inspectCampaign, nextFeature, summarizeCampaign } from '../operations/status.ts';
import { validateCampaign } from '../operations/validate.ts';
import { NAME_FLAG } from './flags.ts';
import { awaitsApproval, planText } from './plan.ts';
import { campaignReply, featureTable, summaryText } from './render.ts';

const SHOWN_ISSUES = 10;

export const status = command({
  name: 'campaign status',
  summary: 'Show how the features stand, with what needs you first',
  example: 'assay campaign status',
  flags: { all: flag.switch('List every feature'), name: NAME_FLAG },
  run: ({ name, all }) =>
    Effect.map(inspectCampaign({ name }), ({ campaign, held, views }) => {
      const { status: state, resume_steps } = summaryOf(campaign, held);
      const { goal, branch, baseBranch, spent } = campaign;
      const facts = [
        ['Goal', oneLine(goal)],
        ['Branch', `${branch}, from ${baseBranch}`],
        ['Baseline', baselineStatusOf(campaign)],
        ['Spent', spent.passes ? `${plural(spent.passes, 'pass', 'passes')}, ${plural(spent.tokens, 'token')}` : ''],
        ['Views', views],
      ];
      const text = campaign.approved
        ? paragraphs(
            `${campaign.name} is ${state}: ${progressLine(countsOf(campaign))}.`,
            columns(facts.filter(([, value]) => value)),
            featureTable(campaign, all),
            listed('Next:', resume_steps),
          )
        : paragraphs(planText(campaign), `Views: ${views}`, awaitsApproval(campaign));
      const reply = campaignReply(campaign, text, held);
      return { ...reply, data: { ...reply.data, views } };
    }),
});

export const summary = command({
  name: 'campaign summary',
  summary: 'Print the short hand-over for a fresh agent',
  example: 'assay campaign summary',
  flags: { name: NAME_FLAG },
  run: (choice) => Effect.map(summarizeCampaign(choice), (data) => ({ data, text: summaryText(data) })),
});

export const next = command({
  name: 'campaign next',
  summary: 'Name the feature that would start next',
  example: 'assay campaign next',
  flags: { name: NAME_FLAG },
  run: (choice) =>
    Effect.map(nextFeature(choice), ({ campaign, feature, inProgress, issues }) => {
      const begun = inProgress.map(({ spec }) => spec.id);
      const none = issues.length || begun.length ? 'No feature is ready to start.' : 'No feature is left to do.';
      return {
        data: { name: campaign.name, feature: feature && featureView(feature), in_progress: begun },
        text: paragraphs(
          feature ? `${feature.spec.id}: ${oneLine(feature.spec.name)}` : none,
          begun.length > 0 && `In progress: ${some(begun)}.`,
        ),
        issues,
        digest: issues.slice(0, SHOWN_ISSUES),
      };
    }),
});

export const validate = command({
  name: 'campaign validate',
  summary: 'Check the plan, and whether the branches have moved unverified',
  example: 'assay campaign validate',
  flags: { name: NAME_FLAG },
  run: (choice) =>
    Effect.map(withProgress(validateCampaign(choice)), ({ issues, warnings, ...data }) => ({
      data,
      text: issues.length
        ? ''
        : `The plan of ${data.name} is sound${warnings.length ? '' : ', and nothing has drifted'}.`,
      issues,
      warnings,
    })),
});
