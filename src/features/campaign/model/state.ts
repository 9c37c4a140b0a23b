import type { Issue } from '../../../core/issue.ts';
import type { Dated } from '../../../core/ledger/format.ts';
import type { CommitId } from '../../../core/primitives.ts';
import type {
  CampaignData,
  CampaignEvent,
  CampaignLimits,
  ChangeStatus,
  CheckFailure,
  RecordedCampaignEvent,
} from './events.ts';
import type { FeatureSpec, FeatureStatus, Mode } from './plan/schema.ts';

export interface Feature {
  readonly spec: FeatureSpec;
  readonly status: FeatureStatus;
  /** The plan calls it done, and that has yet to be verified. */
  readonly claimed: boolean;
  /** It is blocked because its work stopped, and not on a person's word. */
  readonly blockedByRun: boolean;
  /** The latest attempt at it. */
  readonly started: Dated<CampaignData<'feature_started'>> | null;
  /** What a person must do before it can land. */
  readonly heldFor: ReadonlyArray<Issue>;
  /** Its steps and manual checks are those of all checkpoints so far. */
  readonly checkpoint: Dated<CampaignData<'checkpoint_recorded'>> | null;
  readonly checkpoints: number;
  readonly failuresInARow: number;
  readonly lastFailure: Dated<CheckFailure> | null;
  /** The latest few, oldest first. */
  readonly blockHistory: ReadonlyArray<Dated<{ readonly action: 'blocked' | 'unblocked'; readonly reason: string }>>;
  readonly commandHistory: ReadonlyArray<Dated<{ readonly from: string; readonly to: string }>>;
  readonly finished: Dated<CampaignData<'feature_finished'>> | null;
}

export interface ChangeUnit extends CampaignData<'change_proposed'> {
  readonly status: ChangeStatus;
  readonly paths: Readonly<Partial<Record<ChangeStatus, ReadonlyArray<string>>>>;
}

export type CampaignMerge = CampaignData<'campaign_merged'> & { readonly from: string };

export interface Autodrive {
  readonly on: boolean;
  readonly maxIterations: number;
  /** How many features it has started. */
  readonly iterations: number;
  /** The fail marker. While it stands, no run starts. */
  readonly failure: string | null;
}

export interface Campaign {
  readonly name: string;
  /** Counts the campaigns that have had this name. */
  readonly generation: number;
  readonly goal: string;
  readonly mode: Mode;
  /** The imported plan, if it lies in the repository. */
  readonly planFile: string | null;
  /** What that plan holds to no effect. */
  readonly unread: ReadonlyArray<string>;
  readonly bootstrapCommand: string | null;
  readonly setupCommand: string | null;
  readonly branch: string;
  readonly baseBranch: string;
  readonly baseCommit: CommitId;
  readonly createdAt: string;
  readonly updatedAt: string;
  readonly approved: boolean;
  readonly baseline: CampaignData<'baseline_recorded'> | null;
  /** The commit of the campaign's branch on which checks last passed. */
  readonly verifiedCommit: CommitId;
  /** By ID, in the order of the plan. */
  readonly features: ReadonlyMap<string, Feature>;
  readonly changes: ReadonlyMap<string, ChangeUnit>;

  /** A ledger cannot tell a run that is alive from one that was killed. */
  readonly running: boolean;
  readonly lastEnding: CampaignData<'campaign_run_ended'>['ending'] | null;
  readonly limits: CampaignLimits;
  readonly spent: { readonly passes: number; readonly tokens: number; readonly time_ms: number };
  /** The part of `spent.time_ms` that stands if the run turns out to have been killed. */
  readonly certainTimeMs: number;
  readonly pausedUntilMs: number;
  readonly autodrive: Autodrive;
  readonly review: CampaignData<'campaign_reviewed'> | null;
  /** The latest merge into the base. */
  readonly merged: CampaignData<'campaign_merged'> | null;
  /** All of them, oldest first. */
  readonly merges: ReadonlyArray<CampaignMerge>;
  /** Whether a feature has landed on the campaign's branch since then, or since the start. */
  readonly aheadOfBase: boolean;
  readonly archived: CampaignData<'campaign_archived'> | null;
}

const AUTODRIVE_OFF: Autodrive = { on: false, maxIterations: 20, iterations: 0, failure: null };

export const campaignBranch = (name: string): string => `campaign/${name}`;

/** What the IDs of a campaign's works begin with. */
export const workPrefix = ({ name, generation }: Campaign): string => (generation > 1 ? `${name}.${generation}` : name);

export const featuresOf = ({ features }: Campaign, ...statuses: ReadonlyArray<FeatureStatus>): ReadonlyArray<Feature> =>
  [...features.values()].filter(({ status }) => !statuses.length || statuses.includes(status));

const newFeature = (spec: FeatureSpec): Feature => ({
  spec,
  status: spec.status === 'done' || spec.status === 'in_progress' ? 'pending' : spec.status,
  claimed: spec.status === 'done',
  blockedByRun: false,
  started: null,
  heldFor: [],
  checkpoint: null,
  checkpoints: 0,
  failuresInARow: 0,
  lastFailure: null,
  blockHistory: [],
  commandHistory: [],
  finished: null,
});

const REMEMBERED_BLOCKS = 10;

type Type = CampaignEvent['type'];
type Handlers<State> = { readonly [T in Type]?: (data: CampaignData<T>, state: State, at: string) => Partial<State> };

function updateOf<State>(
  handlers: Handlers<State>,
  state: State,
  { type, data, at }: RecordedCampaignEvent,
): Partial<State> {
  const handle = handlers[type] as ((data: unknown, state: State, at: string) => Partial<State>) | undefined;
  return handle?.(data, state, at) ?? {};
}

function moved(feature: Feature, status: FeatureStatus, reason: string, at: string): Partial<Feature> {
  const action = status === 'blocked' ? 'blocked' : feature.status === 'blocked' ? 'unblocked' : null;
  return {
    status,
    claimed: false,
    blockedByRun: false,
    heldFor: [],
    ...(action && {
      blockHistory: [...feature.blockHistory, { at, action, reason } as const].slice(-REMEMBERED_BLOCKS),
    }),
    ...(action === 'unblocked' && { failuresInARow: 0 }),
  };
}

function checkpointed(data: CampaignData<'checkpoint_recorded'>, feature: Feature, at: string): Partial<Feature> {
  const { checkpoint: last, checkpoints, failuresInARow } = feature;
  const gathered = (field: 'completed_steps' | 'manual_checks_done'): ReadonlyArray<string> => [
    ...new Set([...(last?.[field] ?? []), ...data[field]]),
  ];
  return {
    checkpoints: checkpoints + 1,
    checkpoint: {
      ...data,
      at,
      next_step: data.next_step ?? last?.next_step ?? null,
      completed_steps: gathered('completed_steps'),
      manual_checks_done: gathered('manual_checks_done'),
    },
    ...(data.verified && { failuresInARow: 0, lastFailure: null }),
    ...(data.failure && { failuresInARow: failuresInARow + 1, lastFailure: { ...data.failure, at } }),
  };
}

const OF_A_FEATURE: Handlers<Feature> = {
  feature_moved: ({ to, reason, by }, feature, at) => ({
    ...moved(feature, to, reason, at),
    blockedByRun: to === 'blocked' && by === 'run',
  }),
  feature_started: (started, feature, at) => ({
    ...moved(feature, 'in_progress', '', at),
    started: { ...started, at },
  }),
  feature_held: ({ issues }) => ({ heldFor: issues }),
  claim_refuted: ({ failure }, _feature, at) => ({ claimed: false, lastFailure: { ...failure, at } }),
  feature_finished: (finished, feature, at) => ({
    ...moved(feature, 'done', '', at),
    finished: { ...finished, at },
    lastFailure: null,
  }),
  command_updated: ({ from, to }, { spec, commandHistory }, at) => ({
    spec: {
      ...spec,
      commands: from ? spec.commands.map((command) => (command === from ? to : command)) : [...spec.commands, to],
    },
    commandHistory: [...commandHistory, { from, to, at }],
  }),
  checkpoint_recorded: checkpointed,
};

const OF_THE_WHOLE: Handlers<Campaign> = {
  plan_approved: () => ({ approved: true }),
  baseline_recorded: (baseline) => ({ baseline }),
  feature_started: ({ by }, { autodrive }) =>
    by === 'run' && autodrive.on ? { autodrive: { ...autodrive, iterations: autodrive.iterations + 1 } } : {},
  feature_finished: ({ commit, work_id }) => ({
    verifiedCommit: commit,
    ...(work_id !== null && { aheadOfBase: true }),
  }),
  campaign_run_started: ({ limits }) => ({ running: true, limits }),
  campaign_run_ended: ({ ending }) => ({ running: false, lastEnding: ending }),
  turn_claimed: ({ role }, { spent }) => (role === 'executor' ? { spent: { ...spent, passes: spent.passes + 1 } } : {}),
  turn_charged: ({ tokens, refunded, paused_until_ms, unclaimed_passes = 0 }, { spent, pausedUntilMs }) => ({
    spent: { ...spent, tokens: spent.tokens + tokens, passes: spent.passes + unclaimed_passes - Number(refunded) },
    pausedUntilMs: Math.max(pausedUntilMs, paused_until_ms ?? 0),
  }),
  autodrive_set: ({ on, max_iterations }, { autodrive }) => ({
    autodrive: { ...autodrive, on, maxIterations: max_iterations },
  }),
  autodrive_failed: ({ reason }, { autodrive }) => ({ autodrive: { ...autodrive, failure: reason } }),
  autodrive_reset: () => ({ autodrive: AUTODRIVE_OFF }),
  campaign_reviewed: (review, { spent }) => ({ review, spent: { ...spent, tokens: spent.tokens + review.tokens } }),
  campaign_merged: (merged, { merges, baseCommit }) => ({
    merged,
    merges: [...merges, { ...merged, from: merged.from ?? merges.at(-1)?.tip ?? baseCommit }],
    aheadOfBase: false,
  }),
  campaign_archived: (archived) => ({ archived }),
};

/**
 * Time passes for a campaign only while a run is alive. An operator's command may come long after a kill, so a killed run
 * keeps only the time up to the last start of a feature or turn of an agent.
 */
function timed(campaign: Campaign, { type, data, at }: RecordedCampaignEvent): Partial<Campaign> {
  const passedMs = campaign.running ? Math.max(0, Date.parse(at) - Date.parse(campaign.updatedAt)) : 0;
  const wasKilled = type === 'campaign_run_ended' && data.ending === 'killed';
  const time_ms = wasKilled ? campaign.certainTimeMs : campaign.spent.time_ms + passedMs;
  const isOfRun = /^(turn|baseline|campaign_run)_/.test(type) || (type === 'feature_started' && data.by === 'run');
  const certainTimeMs = isOfRun ? time_ms : campaign.certainTimeMs;
  return { updatedAt: at, certainTimeMs, spent: { ...campaign.spent, time_ms } };
}

const begun = (
  { name, plan, mode, plan_file, ...base }: CampaignData<'campaign_created'>,
  at: string,
): Omit<Campaign, 'generation' | 'features' | 'changes'> => ({
  name,
  goal: plan.goal,
  mode,
  planFile: plan_file ?? null,
  unread: plan.unread ?? [],
  bootstrapCommand: plan.bootstrap_command,
  setupCommand: plan.setup_command,
  branch: campaignBranch(name),
  baseBranch: base.base_branch,
  baseCommit: base.base_commit,
  createdAt: at,
  updatedAt: at,
  approved: false,
  baseline: null,
  verifiedCommit: base.base_commit,
  running: false,
  lastEnding: null,
  limits: { passes: null, tokens: null, time_ms: null },
  spent: { passes: 0, tokens: 0, time_ms: 0 },
  certainTimeMs: 0,
  pausedUntilMs: 0,
  autodrive: AUTODRIVE_OFF,
  review: null,
  merged: null,
  merges: [],
  aheadOfBase: false,
  archived: null,
});

/** The latest campaign in a stream. `from` is copied once and then changed, so that the time is linear at any size. */
export function foldCampaign(
  events: ReadonlyArray<RecordedCampaignEvent>,
  from: Campaign | null = null,
): Campaign | null {
  let [features, changes] = [new Map(from?.features), new Map(from?.changes)];
  let campaign: Campaign | null = from && { ...from, features, changes };
  for (const event of events) {
    const { type, data, at } = event;
    if (type === 'campaign_created') {
      features = new Map(data.plan.features.map((spec) => [spec.id, newFeature(spec)]));
      changes = new Map();
      campaign = { ...begun(data, at), generation: (campaign?.generation ?? 0) + 1, features, changes };
    }
    if (!campaign) continue;
    Object.assign(campaign, timed(campaign, event));
    Object.assign(campaign, updateOf(OF_THE_WHOLE, campaign, event));
    if (type === 'feature_added') features.set(data.feature.id, newFeature(data.feature));
    else if (type === 'change_proposed') changes.set(data.id, { ...data, status: 'proposed', paths: {} });
    else if (type === 'change_moved') {
      const unit = changes.get(data.id);
      if (unit) changes.set(data.id, { ...unit, status: data.to, paths: { ...unit.paths, [data.to]: data.paths } });
    } else if ('id' in data) {
      const feature = features.get(data.id);
      if (feature) features.set(data.id, { ...feature, ...updateOf(OF_A_FEATURE, feature, event) });
    }
  }
  return campaign;
}
