import * as Schema from 'effect/Schema';
import { CAMPAIGN_UPCASTERS } from '../../../../migrations/upcasters.ts';
import { Issue } from '../../../core/issue.ts';
import {
  defineStream,
  type EventOf,
  type Recorded,
  type StreamKind,
  type Violation,
  v1,
} from '../../../core/ledger/format.ts';
import { CAMPAIGN_LEDGERS } from '../../../core/places.ts';
import { CommitId, Count, Hash, Strings } from '../../../core/primitives.ts';
import { Role } from '../../../core/spec/work-spec.ts';
import { plural, said, shortId } from '../../../core/text.ts';
import { FeatureSpec, Mode, Plan } from './plan/schema.ts';

const Text = Schema.String;
const OrNone = Schema.NullOr;

export const CheckFailure = Schema.Struct({ command: Text, error_summary: Text, affected_files: Strings }).annotations({
  identifier: 'CheckFailure',
});
export type CheckFailure = typeof CheckFailure.Type;

/** Totals for all features together, over all runs. `null` is no limit. */
export const CampaignLimits = Schema.Struct({ passes: OrNone(Count), tokens: OrNone(Count), time_ms: OrNone(Count) });
export type CampaignLimits = typeof CampaignLimits.Type;

export const ChangeStatus = Schema.Literal('proposed', 'speccing', 'verifying', 'archived');
export type ChangeStatus = typeof ChangeStatus.Type;

/** What a checkpoint says of how far a feature has come. */
export const CHECKPOINT_NOTES = {
  next_step: OrNone(Text),
  completed_steps: Strings,
  open_issues: Strings,
  files_touched: Strings,
  out_of_scope: Strings,
  manual_checks_done: Strings,
};

/** Everything that can happen to a campaign. What happens inside a feature is in the ledger of its work. */
const CAMPAIGN_EVENTS = {
  /** After `campaign_archived`, it begins another campaign of the same name. */
  campaign_created: v1({
    name: Text,
    plan: Plan,
    mode: Mode,
    base_branch: Text,
    base_commit: CommitId,
    /** The imported plan, if it lies in the repository. */
    plan_file: Schema.optional(Text),
  }),
  plan_approved: v1({}),
  /** The project's own checks, on the campaign's branch. */
  baseline_recorded: v1({ commit: CommitId, commands: Strings, failures: Schema.Array(CheckFailure) }),

  feature_added: v1({ feature: FeatureSpec }),
  feature_moved: v1({
    id: Text,
    to: Schema.Literal('backlog', 'pending', 'blocked', 'skipped'),
    reason: Text,
    /** Absent where a person moved it. */
    by: Schema.optional(Schema.Literal('run')),
  }),
  /** `passes_before` is how many passes its work has had in earlier attempts. */
  feature_started: v1({ id: Text, by: Schema.Literal('hand', 'run'), work_id: Text, passes_before: Count }),
  /** It stays in progress, and waits for a person. */
  feature_held: v1({ id: Text, issues: Schema.Array(Issue) }),
  /** The plan called it done, and its checks say otherwise. */
  claim_refuted: v1({ id: Text, failure: CheckFailure }),
  /** Without a work, the plan called it done and its checks passed. `approved_paths` are what guards let through. */
  feature_finished: v1({ id: Text, commit: CommitId, work_id: OrNone(Text), approved_paths: Strings }),
  /** An empty `from` adds a command. */
  command_updated: v1({ id: Text, from: Text, to: Text }),
  checkpoint_recorded: v1({
    id: Text,
    ...CHECKPOINT_NOTES,
    /** Its checks were run, and passed. */
    verified: Schema.Boolean,
    failure: OrNone(CheckFailure),
  }),

  change_proposed: v1({ id: Text, feature_id: Text, title: Text }),
  /** `paths` are its specification, its evidence or the files that it touched, by the state that it enters. */
  change_moved: v1({ id: Text, to: ChangeStatus, paths: Strings }),

  campaign_run_started: v1({ jobs: Count, limits: CampaignLimits }),
  campaign_run_ended: v1({ ending: Schema.Literal('complete', 'stopped', 'interrupted', 'killed') }),
  /** Written before the agent starts, so that two jobs cannot both take the last pass. */
  turn_claimed: v1({ id: Text, role: Role }),
  /** A turn lost to the provider is `refunded`. A usage limit pauses every job. */
  turn_charged: v1({
    id: Text,
    tokens: Count,
    refunded: Schema.Boolean,
    paused_until_ms: OrNone(Count),
    /** Passes that a worker took without claiming them, as its work's ledger showed afterwards. */
    unclaimed_passes: Schema.optional(Count),
  }),

  autodrive_set: v1({ on: Schema.Boolean, max_iterations: Count }),
  autodrive_failed: v1({ reason: Text }),
  autodrive_reset: v1({}),
  /** `report` is the artifact that holds `review-report.md`. */
  campaign_reviewed: v1({ commit: CommitId, report: Hash, blockers: Count, tokens: Count }),

  /** The campaign's branch, as of `tip`, reached the base through this work. */
  campaign_merged: v1({
    tip: CommitId,
    work_id: Text,
    commit: CommitId,
    /** Where its change began. The default is the tip of the merge before, or else the campaign's start. */
    from: Schema.optional(CommitId),
  }),
  campaign_archived: v1({ label: Text }),
} as const;

export type CampaignEvent = EventOf<typeof CAMPAIGN_EVENTS>;
export type CampaignData<Type extends CampaignEvent['type']> = (typeof CAMPAIGN_EVENTS)[Type]['data']['Type'];
export type RecordedCampaignEvent = Recorded<CampaignEvent>;

/** Written apart from the fold: no feature is finished twice or started again, and no pass is granted past the budget. */
function violationsIn(events: ReadonlyArray<RecordedCampaignEvent>): ReadonlyArray<Violation> {
  const violations: Violation[] = [];
  let [done, passes, most] = [new Set<string>(), 0, Infinity];
  for (const { seq, type, data } of events) {
    if (type === 'campaign_created') [done, passes, most] = [new Set(), 0, Infinity];
    if (type === 'campaign_run_started') most = data.limits.passes ?? Infinity;
    if (type === 'turn_charged') passes += (data.unclaimed_passes ?? 0) - Number(data.refunded);
    if (type === 'turn_claimed' && data.role === 'executor' && ++passes > most) {
      violations.push({ invariant: 'budget', seq, message: `pass ${passes} of ${most} starts` });
    }
    if ((type === 'feature_started' || type === 'feature_finished') && done.has(data.id)) {
      violations.push({ invariant: 'once', seq, message: `${type} follows the end of ${data.id}` });
    }
    if (type === 'feature_finished') done.add(data.id);
  }
  return violations;
}

export const CAMPAIGN_STREAMS: StreamKind<CampaignEvent> = defineStream(CAMPAIGN_EVENTS, {
  name: 'campaign',
  folder: CAMPAIGN_LEDGERS,
  upcasters: CAMPAIGN_UPCASTERS,
  opens: ({ type, data }) => (type === 'campaign_created' ? data.name : null),
  narrate: {
    campaign_created: (data) =>
      `Planned ${plural(data.plan.features.length, 'feature')} (${data.mode}), to land on ${data.base_branch}.`,
    plan_approved: () => 'The plan is approved.',
    baseline_recorded: (data) => {
      if (!data.commands.length) return 'The project has no checks of its own.';
      return data.failures.length
        ? `The baseline is red${said(data.failures.map(({ command }) => command).join(', '))}`
        : 'The baseline is green.';
    },
    feature_added: (data) => `Added ${data.feature.id}${said(data.feature.name)}`,
    feature_moved: (data) => `${data.id} is ${data.to}${said(data.reason)}`,
    feature_started: (data) => `${data.id} is started${data.by === 'hand' ? ' by hand' : ''}, as ${data.work_id}.`,
    feature_held: (data) => `${data.id} waits for a person${said(data.issues[0]?.message ?? '')}`,
    claim_refuted: (data) => `${data.id} was marked done, but this fails${said(data.failure.command)}`,
    feature_finished: (data) => `${data.id} ${data.work_id ? 'has landed' : 'is verified'} at ${shortId(data.commit)}.`,
    command_updated: (data) => `${data.id} has a new command${said(data.to)}`,
    checkpoint_recorded: (data) =>
      `Checkpoint of ${data.id}${data.failure ? ', with a failure' : ''}${said(data.next_step ?? '')}`,
    change_proposed: (data) => `${data.id} is proposed for ${data.feature_id}${said(data.title)}`,
    change_moved: (data) => `${data.id} is ${data.to}.`,
    campaign_run_started: (data) => `A run started, with ${plural(data.jobs, 'job')}.`,
    campaign_run_ended: (data) => `The run ended: ${data.ending}.`,
    turn_claimed: (data) => `The ${data.role} of ${data.id} takes a turn.`,
    turn_charged: (data) =>
      data.paused_until_ms === null
        ? `${data.id} spent ${plural(data.tokens, 'token')}.`
        : `${data.id} met a usage limit. All jobs wait until ${new Date(data.paused_until_ms).toISOString().slice(0, 19)}Z.`,
    autodrive_set: (data) =>
      data.on ? `Autodrive is on, for at most ${plural(data.max_iterations, 'feature')}.` : 'Autodrive is off.',
    autodrive_failed: (data) => `Autodrive failed${said(data.reason)}`,
    autodrive_reset: () => 'Autodrive is reset.',
    campaign_reviewed: (data) => `The campaign was reviewed at ${shortId(data.commit)}.`,
    campaign_merged: (data) => `The campaign is merged as ${shortId(data.commit)}.`,
    campaign_archived: (data) => `Archived${said(data.label)}`,
  },
  artifacts: ({ type, data }) => (type === 'campaign_reviewed' ? [{ hash: data.report, secret: false }] : []),
  violations: violationsIn,
});
