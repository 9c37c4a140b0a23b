import * as Effect from 'effect/Effect';
import { arg, command, flag } from '../../../commands/frame/command.ts';
import { Terminal } from '../../../commands/frame/terminal.ts';
import { BASE_FLAG, locatedIfGiven } from '../../../commands/parameters.ts';
import { withProgress } from '../../../commands/render/progress.ts';
import { columns, paragraphs } from '../../../commands/render/table.ts';
import { oneLine, plural } from '../../../core/text.ts';
import { baselineStatusOf } from '../model/overview.ts';
import { Mode } from '../model/plan.ts';
import { type Campaign, type Feature, featuresOf } from '../model/state.ts';
import { approveCampaign, initCampaign } from '../operations/init.ts';
import { NAME_FLAG } from './flags.ts';
import { operatorOnly } from './operator-only.ts';
import { campaignReply } from './reply.ts';
import { featureTable } from './table.ts';

const rows = (label: string, items: ReadonlyArray<string | null>): ReadonlyArray<ReadonlyArray<string>> =>
  items.flatMap((item) => (item ? [[label, item]] : []));

const featureText = ({ spec }: Feature): string =>
  [
    `${spec.id}  ${oneLine(spec.name)} (${spec.review_policy})`,
    columns(
      [
        ...rows('what', [oneLine(spec.description, 600)]),
        ...rows('in', [spec.scope_in.join('; ')]),
        ...rows('out', [spec.scope_out.join('; ')]),
        ...rows('after', [spec.dependencies.join(', ')]),
        ...rows('check', spec.commands),
        ...rows('by hand', spec.manual_checks),
      ],
      '  ',
    ),
  ].join('\n');

/** A plan that awaits approval is shown whole, with every command that it would run. */
export const planText = (campaign: Campaign): string =>
  paragraphs(
    `${campaign.name}: ${plural(campaign.features.size, 'feature')} (${campaign.mode}), to land on ${campaign.branch}.`,
    columns([
      ...rows('Goal', [oneLine(campaign.goal)]),
      ...rows('Bootstrap', [campaign.bootstrapCommand]),
      ...rows('Setup', [campaign.setupCommand]),
    ]),
    ...(campaign.approved ? [featureTable(campaign)] : featuresOf(campaign).map(featureText)),
  );

export const awaitsApproval = ({ name }: Campaign): string =>
  `Nothing runs until \`assay campaign approve --name ${name}\`. To drop the plan: \`assay campaign reset --name ${name}\`.`;

const BASELINES = {
  passing: 'The baseline is green.',
  failing: 'The baseline is red.',
  unknown: 'The project has no checks of its own.',
};

const readyText = (campaign: Campaign): string =>
  `${BASELINES[baselineStatusOf(campaign)]}\nNext: \`assay campaign run\`, or by hand, \`assay campaign focus\`.`;

export const init = command({
  name: 'campaign init',
  summary: 'Have an agent plan the features of a goal, or import a plan',
  example: 'assay campaign init "Add CSV import and export"',
  args: { goal: arg.optional('What the campaign is to achieve') },
  flags: {
    from: flag.text('FILE', 'Your own plan, in Markdown or as a features.json'),
    name: flag.text('NAME', "The campaign's name (default: made from the goal)"),
    mode: flag.choice(Mode.literals, 'lite has no change units (default: by the size of the plan)'),
    yes: flag.switch("Approve the agent's plan unread"),
    base: BASE_FLAG,
    bootstrap: flag.text('CMD', 'Runs first in every worktree and clean room'),
    setup: flag.text('CMD', 'Runs after the bootstrap command'),
  },
  run: ({ from, yes, ...request }) =>
    Effect.gen(function* () {
      const { confirm, out, json } = yield* Terminal;
      const planned = yield* withProgress(
        initCampaign({ ...request, from: yield* locatedIfGiven(from), approved: yes }),
      );
      if (planned.approved) return campaignReply(planned, paragraphs(planText(planned), readyText(planned)));
      if (!json) yield* out(planText(planned));
      if (!(yield* confirm('Approve this plan?'))) return campaignReply(planned, awaitsApproval(planned));
      const approved = yield* withProgress(approveCampaign({ name: planned.name }));
      return campaignReply(approved, readyText(approved));
    }),
});

export const approve = command({
  name: 'campaign approve',
  summary: "Accept an agent's plan, and take the baseline",
  example: 'assay campaign approve',
  flags: { name: NAME_FLAG },
  run: ({ name }) =>
    Effect.gen(function* () {
      yield* operatorOnly('approve a plan');
      const campaign = yield* withProgress(approveCampaign({ name }));
      return campaignReply(campaign, `The plan of ${campaign.name} is approved. ${readyText(campaign)}`);
    }),
});
