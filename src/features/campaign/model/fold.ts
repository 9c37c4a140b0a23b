import type { CampaignData, CampaignEvent, RecordedCampaignEvent } from './events.ts';
import type { FeatureStatus } from './plan.ts';
import { AUTODRIVE_OFF, type Campaign, type ChangeUnit, campaignBranch, type Feature, newFeature } from './state.ts';

const REMEMBERED_BLOCKS = 10;

type Type = CampaignEvent['type'];
type Handlers<State> = { readonly [T in Type]?: (data: CampaignData<T>, state: State, at: string) => Partial<State> };

const apply = <State extends object>(
  handlers: Handlers<State>,
  { type, data, at }: RecordedCampaignEvent,
  state: State,
): void => {
  const handle = handlers[type] as ((data: unknown, state: State, at: string) => Partial<State>) | undefined;
  if (handle) Object.assign(state, handle(data, state, at));
};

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
  turn_charged: ({ tokens, refunded, paused_until_ms }, { spent, pausedUntilMs }) => ({
    spent: { ...spent, tokens: spent.tokens + tokens, passes: spent.passes - (refunded ? 1 : 0) },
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

/** Time passes for a campaign only while a run is known to be alive. */
function timed(campaign: Campaign, { type, data, at }: RecordedCampaignEvent): Partial<Campaign> {
  const alive = campaign.running && !(type === 'campaign_run_ended' && data.ending === 'killed');
  const passedMs = alive ? Math.max(0, Date.parse(at) - Date.parse(campaign.updatedAt)) : 0;
  return { updatedAt: at, spent: { ...campaign.spent, time_ms: campaign.spent.time_ms + passedMs } };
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
  pausedUntilMs: 0,
  autodrive: AUTODRIVE_OFF,
  review: null,
  merged: null,
  merges: [],
  aheadOfBase: false,
  archived: null,
});

/** The latest campaign in a stream. It is built in place, so that the time is linear at any size. */
export function foldCampaign(events: ReadonlyArray<RecordedCampaignEvent>): Campaign | null {
  const creations = events.filter((event) => event.type === 'campaign_created');
  const created = creations.at(-1);
  if (!created) return null;
  const features = new Map(created.data.plan.features.map((spec) => [spec.id, newFeature(spec)]));
  const changes = new Map<string, ChangeUnit>();
  const campaign: Campaign = { ...begun(created.data, created.at), generation: creations.length, features, changes };

  for (const event of events.slice(events.indexOf(created) + 1)) {
    const { type, data } = event;
    apply(OF_THE_WHOLE, event, Object.assign(campaign, timed(campaign, event)));
    if (type === 'feature_added') features.set(data.feature.id, newFeature(data.feature));
    else if (type === 'change_proposed') changes.set(data.id, { ...data, status: 'proposed', paths: {} });
    else if (type === 'change_moved') {
      const unit = changes.get(data.id);
      if (unit) changes.set(data.id, { ...unit, status: data.to, paths: { ...unit.paths, [data.to]: data.paths } });
    } else if ('id' in data) {
      const feature = features.get(data.id);
      if (feature) apply(OF_A_FEATURE, event, feature);
    }
  }
  return campaign;
}
