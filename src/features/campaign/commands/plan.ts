import * as Effect from 'effect/Effect';
import { arg, command, flag, type Reply } from '../../../commands/frame/command.ts';
import { Terminal } from '../../../commands/frame/terminal.ts';
import { BASE_FLAG, locatedIfGiven } from '../../../commands/parameters.ts';
import { withProgress } from '../../../commands/render/progress.ts';
import { columns, listed, paragraphs } from '../../../commands/render/table.ts';
import { failure } from '../../../core/errors.ts';
import { oneLine, plural, some } from '../../../core/text.ts';
import { baselineStatusOf, featureView } from '../model/overview.ts';
import { Mode, ReviewPolicy } from '../model/plan/schema.ts';
import { type Campaign, type Feature, featuresOf } from '../model/state.ts';
import type { FeatureContract } from '../model/views.ts';
import { addFeature, amendFeature, featureContract } from '../operations/features.ts';
import { approveCampaign, initCampaign } from '../operations/init.ts';
import { resetCampaign } from '../operations/reset.ts';
import { FEATURE_FLAG, NAME_FLAG, operatorOnly } from './flags.ts';
import { campaignReply, featureTable } from './render.ts';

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

export const add = command({
  name: 'campaign add',
  summary: 'Add a feature to the plan',
  example: 'assay campaign add "Export as CSV" --check "npm test -- export" --depends-on F001',
  args: { title: arg.required("The feature's name") },
  flags: {
    check: flag.repeated('CMD', 'A command that must pass'),
    description: flag.text('TEXT', 'What it is to do'),
    manualCheck: flag.repeated('TEXT', 'Something that a person must check'),
    dependsOn: flag.repeated('ID', 'A feature that must be done first'),
    scopeIn: flag.repeated('TEXT', 'What belongs to it, in words or as a path'),
    scopeOut: flag.repeated('TEXT', 'What does not'),
    claim: flag.repeated('PATH', 'A file or folder that no feature may work on at the same time'),
    priority: flag.count('N', 'The lowest goes first (default: after all others)'),
    reviewPolicy: flag.choice(ReviewPolicy.literals, 'qa adds an independent review (default: by its subject)'),
    backlog: flag.switch('Keep it for later'),
    featureId: flag.text('ID', 'Its ID (default: the next)'),
    name: NAME_FLAG,
  },
  run: ({ name, ...given }) => {
    const feature = {
      id: given.featureId,
      name: given.title,
      description: given.description,
      commands: given.check,
      manual_checks: given.manualCheck,
      dependencies: given.dependsOn,
      scope_in: given.scopeIn,
      scope_out: given.scopeOut,
      claims: given.claim,
      priority: given.priority,
      review_policy: given.reviewPolicy,
      status: given.backlog ? 'backlog' : 'pending',
    } as const;
    return Effect.map(withProgress(addFeature({ name, feature })), ({ campaign, feature: added }) => ({
      data: { name: campaign.name, feature: featureView(added) },
      text: `Added ${added.spec.id} (${added.status}, ${added.spec.review_policy}): ${added.spec.name}`,
    }));
  },
});

function replyOf(contract: FeatureContract): Reply {
  const { cwd } = contract.execution_context;
  const history = contract.command_history.map(
    ({ from, to, timestamp }) => `${timestamp}  ${from ? `\`${from}\` became` : 'added'} \`${to}\``,
  );
  const text = paragraphs(
    `${contract.feature_id}: ${contract.goal} (${contract.review_policy})`,
    ...contract.verification_claims,
    listed('In scope:', contract.scope_in),
    listed('Out of scope:', contract.scope_out),
    listed(`These must pass${cwd === '.' ? '' : `, in ${cwd}`}:`, contract.verification_commands),
    listed('Check by hand:', contract.manual_checks),
    listed('Amendments:', history),
  );
  return { data: { contract }, text };
}

export const contract = command({
  name: 'campaign contract',
  summary: "Show a feature's contract, or as the operator amend its commands",
  example: 'assay campaign contract --feature-id F001 --update-command "npm test" "npm test -- csv"',
  args: { new: arg.optional('With --update-command: the command that takes its place') },
  flags: {
    featureId: FEATURE_FLAG,
    updateCommand: flag.text('OLD', 'Replace this verification command by NEW'),
    addCommand: flag.text('CMD', 'Add a verification command'),
    name: NAME_FLAG,
  },
  run: ({ new: replacement, updateCommand: from, addCommand, ...choice }) =>
    Effect.gen(function* () {
      const isUpdate = from !== undefined || replacement !== undefined;
      if (isUpdate && (!from?.trim() || replacement === undefined || addCommand !== undefined)) {
        const hint = 'Pass --update-command "OLD" "NEW", or --add-command "CMD". Name a feature with --feature-id.';
        return yield* failure('usage', 'That is not one whole amendment.', hint);
      }
      const to = replacement ?? addCommand;
      if (to === undefined) return replyOf(yield* featureContract(choice));
      yield* operatorOnly("change a feature's commands");
      return replyOf(yield* amendFeature({ ...choice, from, to }));
    }),
});

export const reset = command({
  name: 'campaign reset',
  summary: 'Archive the campaign, and free its name',
  example: 'assay campaign reset --label phase-1',
  flags: {
    label: flag.text('TEXT', 'A word to know the archive by'),
    dryRun: flag.switch('Say what would happen, and change nothing'),
    name: NAME_FLAG,
  },
  run: (request) =>
    Effect.map(withProgress(resetCampaign(request)), (data) => {
      const { name, archive, branch, base_branch, checkout, abandoned, dry_run } = data;
      const kept = abandoned.length ? [['Abandoned', `${some(abandoned)}; their branches stay`]] : [];
      return {
        data,
        text: paragraphs(
          `${name} ${dry_run ? 'would be' : 'is'} archived.`,
          columns([['Branch', branch], ['Views', archive], ...kept]),
          checkout && !dry_run && `${checkout} is on that branch. To go back: \`git switch ${base_branch}\`.`,
        ),
      };
    }),
});
