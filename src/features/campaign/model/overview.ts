import * as Schema from 'effect/Schema';
import { Count } from '../../../core/primitives.ts';
import type { FeatureSpec, FeatureStatus } from './plan.ts';
import { type Campaign, type Feature, featuresOf } from './state.ts';

export const CampaignStatus = Schema.Literal(
  'awaiting_approval',
  'open',
  'running',
  'interrupted',
  'complete',
  'merged',
  'archived',
);
export type CampaignStatus = typeof CampaignStatus.Type;

export const ProgressCounts = Schema.Struct({
  total: Count,
  backlog: Count,
  pending: Count,
  in_progress: Count,
  blocked: Count,
  done: Count,
  skipped: Count,
});
export type ProgressCounts = typeof ProgressCounts.Type;

export function countsOf(campaign: Campaign): ProgressCounts {
  const counts = { backlog: 0, pending: 0, in_progress: 0, blocked: 0, done: 0, skipped: 0 };
  for (const { status } of campaign.features.values()) counts[status]++;
  return { total: campaign.features.size, ...counts };
}

/** Such as `3 of 7 done, 1 blocked, 3 pending`. */
export const progressLine = (counts: ProgressCounts): string =>
  [
    `${counts.done} of ${counts.total} done`,
    ...(['in_progress', 'blocked', 'pending', 'backlog', 'skipped'] as const)
      .filter((status) => counts[status])
      .map((status) => `${counts[status]} ${status.replace('_', ' ')}`),
  ].join(', ');

/** `held` says whether a process holds the campaign. A run that is open while none does, was killed. */
export function campaignStatusOf(campaign: Campaign, held: boolean): CampaignStatus {
  if (campaign.archived) return 'archived';
  if (!campaign.approved) return 'awaiting_approval';
  if (campaign.running) return held ? 'running' : 'interrupted';
  if (featuresOf(campaign, 'pending', 'in_progress', 'blocked').length)
    return campaign.lastEnding === 'interrupted' ? 'interrupted' : 'open';
  if (campaign.merged && !campaign.aheadOfBase) return 'merged';
  return featuresOf(campaign, 'done').length ? 'complete' : 'open';
}

/** What keeps a feature from going on without a person, or else how it last failed. */
export function troubleOf({ status, blockHistory, heldFor, lastFailure }: Feature): string | null {
  if (status === 'done' || status === 'skipped') return null;
  if (status === 'blocked') return blockHistory.at(-1)?.reason || 'No reason was given.';
  const failure = lastFailure && [lastFailure.command, lastFailure.error_summary].filter(Boolean).join(': ');
  return heldFor[0]?.message ?? failure;
}

export interface FeatureView extends Omit<FeatureSpec, 'status'> {
  readonly status: FeatureStatus;
  readonly work_id: string | null;
  /** Where it landed on the campaign's branch. */
  readonly commit: string | null;
  readonly trouble: string | null;
}

export const featureView = (feature: Feature): FeatureView => ({
  ...feature.spec,
  status: feature.status,
  work_id: feature.started?.work_id ?? null,
  commit: feature.finished?.commit ?? null,
  trouble: troubleOf(feature),
});

/** A campaign as `--json` shows it. */
export interface CampaignView extends Pick<Campaign, 'name' | 'goal' | 'mode' | 'branch' | 'limits' | 'spent'> {
  readonly status: CampaignStatus;
  readonly base_branch: string;
  readonly base_commit: string;
  readonly verified_commit: string;
  readonly bootstrap_command: string | null;
  readonly setup_command: string | null;
  readonly baseline_status: BaselineStatus;
  readonly baseline: Campaign['baseline'];
  readonly progress_counts: ProgressCounts;
  readonly features: ReadonlyArray<FeatureView>;
}

export const BaselineStatus = Schema.Literal('unknown', 'passing', 'failing');
export type BaselineStatus = typeof BaselineStatus.Type;

export const baselineStatusOf = ({ baseline }: Campaign): BaselineStatus =>
  !baseline?.commands.length ? 'unknown' : baseline.failures.length ? 'failing' : 'passing';

export const campaignView = (campaign: Campaign, held = false): CampaignView => ({
  name: campaign.name,
  goal: campaign.goal,
  mode: campaign.mode,
  status: campaignStatusOf(campaign, held),
  branch: campaign.branch,
  base_branch: campaign.baseBranch,
  base_commit: campaign.baseCommit,
  verified_commit: campaign.verifiedCommit,
  bootstrap_command: campaign.bootstrapCommand,
  setup_command: campaign.setupCommand,
  baseline_status: baselineStatusOf(campaign),
  baseline: campaign.baseline,
  progress_counts: countsOf(campaign),
  limits: campaign.limits,
  spent: campaign.spent,
  features: featuresOf(campaign).map(featureView),
});

/** A campaign in one entry of a list. */
export interface CampaignEntry extends Pick<CampaignView, 'name' | 'goal' | 'status' | 'progress_counts'> {
  readonly next: string;
}

export function campaignEntry(campaign: Campaign, held: boolean): CampaignEntry {
  const { name, goal, aheadOfBase } = campaign;
  const status = campaignStatusOf(campaign, held);
  const lands = status === 'complete' && aheadOfBase;
  const way = lands ? 'branch merge --campaign' : `campaign ${status === 'interrupted' ? 'run' : 'status'} --name`;
  return { name, goal, status, progress_counts: countsOf(campaign), next: `assay ${way} ${name}` };
}
