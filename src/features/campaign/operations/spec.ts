import * as Effect from 'effect/Effect';
import { renderContract } from '../../../core/dossier/pages.ts';
import type { Issue } from '../../../core/issue.ts';
import type { Validation, WorkSpec } from '../../../core/spec/work-spec.ts';
import { oneLine } from '../../../core/text.ts';
import { placeDossier } from '../../../core/work/layout.ts';
import { baseTipOf } from '../../../engine/git/refs.ts';
import { detectIn } from '../../../engine/inputs/draft.ts';
import { readInputs, snapshotSpec } from '../../../engine/inputs/snapshot.ts';
import type { Program } from '../../../engine/program.ts';
import type { Campaign, Feature } from '../model/state.ts';
import { distinctChecks, featureBrief } from '../model/work-inputs.ts';
import { findCampaign } from './store.ts';

const REQUIREMENT_CHARS = 600;

export interface Assignment {
  readonly brief: string;
  readonly requirement: string;
  /** Given the workflow's own, which need not be repeated. */
  readonly validations: (ofWorkflow: ReadonlyArray<Validation>) => ReadonlyArray<Validation>;
  readonly mayChange?: ReadonlyArray<string>;
}

const setupOf = ({ bootstrapCommand, setupCommand }: Campaign): ReadonlyArray<string> =>
  [bootstrapCommand, setupCommand].flatMap((command) => command ?? []);

/** The usual advice is to amend the workflow, which does not hold a campaign's own commands. */
export function withSetupHint(campaign: Campaign, found: Issue): Issue {
  const isOwn = setupOf(campaign).some((own) => found.message.includes(`\`${oneLine(own)}\``));
  const hint = `Fix the cause and run \`assay campaign run\`. To change the command, run \`assay campaign reset --name ${campaign.name}\` and begin again, with --from its archived features.json and another --setup or --bootstrap.`;
  return found.code === 'setup_failed' && isOwn ? { ...found, hint } : found;
}

/** The spec of a work of this campaign: the workflow as it is now, with the campaign's commands before its Setup. */
export const specIn = (
  campaign: Campaign,
  { brief, requirement, validations, mayChange = [] }: Assignment,
): Program<WorkSpec> =>
  Effect.gen(function* () {
    const documents = { brief: { file: 'Brief.md', text: brief }, contract: { file: 'Contract.md', text: '' } };
    // Remarks on the workflow are made with the baseline, and not again for each feature.
    const inputs = yield* readInputs(documents, { quiet: campaign.baseline !== null });
    const { workflow } = inputs;
    const own = setupOf(campaign);
    const isSaid = own.length > 0 || workflow.setup.length > 0;
    const detected = isSaid ? null : (yield* detectIn(yield* baseTipOf({ baseBranch: campaign.branch }))).setup;
    const setup = [...own, ...(detected ? [detected.command] : [])].map((command) => ({ command, inputs: [] }));
    const contract = {
      ...inputs.contract,
      requirements: [{ id: 'REQ-1', text: oneLine(requirement, REQUIREMENT_CHARS) }],
      validations: validations(workflow.validations),
      may_change: mayChange,
    };
    const spec = yield* snapshotSpec({
      ...inputs,
      contract,
      contractText: renderContract(contract),
      handed: campaign.planFile ? [campaign.planFile] : [],
      workflow: { ...workflow, setup: [...setup, ...workflow.setup] },
    });
    return placeDossier(spec, 'committed');
  });

/** A spec whose review happens, or does not, whatever the workflow's budget says. */
export const withReview = (spec: WorkSpec, required: boolean): WorkSpec => ({
  ...spec,
  ...(!required && { review_waived: true }),
  workflow: {
    ...spec.workflow,
    review: { ...spec.workflow.review, budget: required ? Math.max(1, spec.workflow.review.budget) : 0 },
  },
});

/** An amendment reads the workflow again, which knows nothing of a campaign's commands or of who is reviewed. */
export const withCampaignSettings = (spec: WorkSpec): Program<WorkSpec> =>
  Effect.gen(function* () {
    const campaign = spec.campaign && (yield* findCampaign(spec.campaign.name));
    if (!campaign) return spec;
    const { setup } = spec.workflow;
    const lost = setupOf(campaign).filter((own) => !setup.some(({ command }) => command === own));
    const workflow = { ...spec.workflow, setup: [...lost.map((command) => ({ command, inputs: [] })), ...setup] };
    return withReview({ ...spec, workflow }, !spec.review_waived);
  });

export const featureSpec = (campaign: Campaign, feature: Feature): Program<WorkSpec> => {
  const { id, name, description, review_policy } = feature.spec;
  const assignment: Assignment = {
    brief: featureBrief(campaign, feature),
    requirement: description.trim() ? `${name}: ${description}` : name,
    validations: (ofWorkflow) => distinctChecks([feature.spec], ofWorkflow),
  };
  return Effect.map(specIn(campaign, assignment), (spec) => ({
    ...withReview(spec, review_policy === 'qa'),
    campaign: { name: campaign.name, feature: id },
  }));
};
