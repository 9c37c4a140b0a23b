import * as Schema from 'effect/Schema';
import { type CommitId, Count, Strings, type WorkId } from '../../../core/primitives.ts';
import { oneLine, plain, plural } from '../../../core/text.ts';
import { type FeatureSpec, type FeatureStatus, Mode, ReviewPolicy } from './plan/schema.ts';
import { openManualChecks, readyFeatures, transitionCommand } from './rules.ts';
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
  readonly work_id: WorkId | null;
  /** Where it landed on the campaign's branch. */
  readonly commit: CommitId | null;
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
  readonly base_commit: CommitId;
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

const Text = Schema.String;
const OrNone = Schema.NullOr;

/** Leaves room, within 2,000 characters, for what a reply puts around it. */
const SUMMARY_CHARS = 1900;
const HAND_OVER_AFTER = { checkpoints: 15, steps: 10 };

/** How many items a list may have, and how many characters a text: the first of these that fits is taken. */
const MEASURES = [
  [5, 240],
  [5, 140],
  [3, 110],
  [2, 90],
  [1, 70],
  [1, 30],
] as const;

export const SessionSummary = Schema.Struct({
  name: Text,
  goal: Text,
  mode: Mode,
  status: CampaignStatus,
  progress_counts: ProgressCounts,
  current_feature: OrNone(Schema.Struct({ id: Text, name: Text, review_policy: ReviewPolicy })),
  resume_steps: Strings,
  known_failures: Strings,
  open_issues: Strings,
  environment_status: BaselineStatus,
  last_session_date: Text,
  /** The current feature's work, and the steps completed in it. */
  session_id: OrNone(Text),
  session_step_count: Count,
  handoff_reason: OrNone(Schema.Literal('freshness', 'blocked', 'completed', 'interrupted')),
  /** Why a fresh agent should take over now. */
  start_afresh: OrNone(Text),
});
export type SessionSummary = typeof SessionSummary.Type;

/** Of several that are in progress, the one that was started by hand, or else the first. */
export function currentFeature(campaign: Campaign): Feature | undefined {
  const begun = featuresOf(campaign, 'in_progress');
  return begun.find(({ started }) => started?.by === 'hand') ?? begun[0];
}

function whyAfresh(campaign: Campaign, current: Feature | undefined): string | null {
  if (!current) {
    const isBetween = featuresOf(campaign, 'done').some(
      ({ started, finished }) => started?.by === 'hand' && finished?.at === campaign.updatedAt,
    );
    return isBetween && readyFeatures(campaign).length ? 'A feature has just been finished.' : null;
  }
  const steps = current.checkpoint?.completed_steps.length ?? 0;
  if (steps >= HAND_OVER_AFTER.steps) return `This feature has taken ${plural(steps, 'step')}.`;
  return current.checkpoints >= HAND_OVER_AFTER.checkpoints
    ? `This feature has ${current.checkpoints} checkpoints.`
    : null;
}

function nextSteps(campaign: Campaign, status: CampaignStatus, current: Feature | undefined): ReadonlyArray<string> {
  if (status === 'awaiting_approval') return ['The operator runs `assay campaign approve`.'];
  if (status === 'running') return ['A run is at work. See `assay campaign status`.'];
  if (status === 'complete') return [`Run \`assay branch merge --campaign ${campaign.name}\`.`];
  if (status === 'merged') return ['Archive it with `assay campaign reset`.'];
  if (current) {
    return [
      ...(current.checkpoint?.next_step ? [current.checkpoint.next_step] : []),
      ...openManualChecks(current).map((check) => `Check by hand: ${check}`),
      `Run ${current.started?.by === 'hand' ? transitionCommand(current.spec.id, 'done') : '`assay campaign run`'}.`,
    ];
  }
  const [next] = readyFeatures(campaign);
  if (next) return [`Run \`assay campaign run\`, or \`assay campaign focus ${next.spec.id}\`: ${next.spec.name}`];
  const [blocked] = featuresOf(campaign, 'blocked');
  if (blocked) return [`Unblock with ${transitionCommand(blocked.spec.id, 'pending')}, and a lead in --reason.`];
  return ['No feature can start. See `assay campaign validate`, or add one.'];
}

function handoffOf(campaign: Campaign, status: CampaignStatus, isLong: boolean): SessionSummary['handoff_reason'] {
  if (status === 'interrupted') return 'interrupted';
  if (status === 'complete' || status === 'merged') return 'completed';
  if (status !== 'open') return null;
  const canGoOn = readyFeatures(campaign).length || featuresOf(campaign, 'in_progress').some((f) => !f.heldFor.length);
  return !canGoOn ? 'blocked' : isLong ? 'freshness' : null;
}

/** The hand-over for a fresh agent. Its size is bounded, whatever the campaign holds. */
export function summaryOf(campaign: Campaign, held: boolean): SessionSummary {
  const status = campaignStatusOf(campaign, held);
  const current = currentFeature(campaign);
  const afresh = whyAfresh(campaign, current);
  const troubled = new Set([
    ...(current ? [current] : []),
    ...featuresOf(campaign, 'blocked'),
    ...featuresOf(campaign),
  ]);
  const failures = [
    ...[...troubled].flatMap((feature) => {
      const trouble = troubleOf(feature);
      return trouble ? `${feature.spec.id}: ${trouble}` : [];
    }),
    ...(campaign.baseline?.failures ?? []).map(({ command }) => `Baseline: ${command}`),
  ];
  const steps = nextSteps(campaign, status, current);
  const handoff_reason = handoffOf(campaign, status, afresh !== null);

  const within = (items: number, chars: number): SessionSummary => {
    const short = (text: string): string => oneLine(plain(text), chars);
    const few = (texts: ReadonlyArray<string>): ReadonlyArray<string> => texts.slice(0, items).map(short);
    return {
      name: campaign.name,
      goal: short(campaign.goal),
      mode: campaign.mode,
      status,
      progress_counts: countsOf(campaign),
      current_feature: current
        ? { id: current.spec.id, name: short(current.spec.name), review_policy: current.spec.review_policy }
        : null,
      resume_steps: few(steps),
      known_failures: few(failures),
      open_issues: few(current?.checkpoint?.open_issues ?? []),
      environment_status: baselineStatusOf(campaign),
      last_session_date: campaign.updatedAt,
      session_id: current?.started?.work_id ?? null,
      session_step_count: current?.checkpoint?.completed_steps.length ?? 0,
      handoff_reason,
      start_afresh: afresh,
    };
  };
  for (const [items, chars] of MEASURES) {
    const summary = within(items, chars);
    if (JSON.stringify(summary, null, 2).length <= SUMMARY_CHARS) return summary;
  }
  return within(0, 10);
}
