// Every rule by which a campaign's ledger grows. Operations gather the facts, and send a command.

import * as Either from 'effect/Either';
import { LIMITS, type Parsed } from '../../../core/documents/source.ts';
import { covers, matcher, plainPath } from '../../../core/globs.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import {
  applyRule,
  type CommandOf,
  type CommandRules,
  type Decider,
  type Decision,
  record,
  refuse,
  unless,
} from '../../../core/ledger/decider.ts';
import { oneLine, some } from '../../../core/text.ts';
import type { CampaignData, CampaignEvent, ChangeStatus, CheckFailure } from './events.ts';
import { pathsAmong } from './plan/fields.ts';
import { draftFeature } from './plan/parse.ts';
import type { FeatureSpec } from './plan/schema.ts';
import {
  autodriveIssues,
  BEGIN_HINT,
  budgetIssues,
  featureIn,
  focusIssues,
  moveIssues,
  NOTHING_CHANGED,
  unfinishedIssues,
} from './rules.ts';
import { type Campaign, type Feature, featuresOf, foldCampaign } from './state.ts';

/** What has happened anyway, and so needs no rule but that the campaign is open. */
export type CampaignFact = Extract<
  CampaignEvent,
  {
    type:
      | 'campaign_run_ended'
      | 'turn_charged'
      | `autodrive_${'failed' | 'reset'}`
      | `campaign_${'reviewed' | 'merged' | 'archived'}`;
  }
>;

type Issues = ReadonlyArray<Issue>;
export type Charge = CampaignData<'turn_charged'>;
type CampaignDecision = Decision<CampaignEvent>;

export const MOST_FAILURES_IN_A_ROW = 3;
const REASON_CHARS = 600;

/** Reasons to stop that leave a feature in progress, until a person has acted. */
export const WAITS = ['approval_needed', 'findings_open', 'checkout_busy', 'dirty_tree', 'interrupted'];

export const allAmong = (codes: ReadonlyArray<string>, issues: Issues): boolean =>
  issues.every(({ code }) => codes.includes(code));

type With<Type extends CampaignEvent['type']> = { readonly data: CampaignData<Type> };

/** A feature that the plan calls done, with its first failing check. */
type Claim = { readonly id: string; readonly failure: CheckFailure | null };

const RULES = {
  approve: ({ approved }) => record(!approved && { type: 'plan_approved', data: {} }),
  record_baseline: recordBaseline,
  add_feature: (campaign, { fields }: { fields: Parameters<typeof draftFeature>[0] }) => {
    const others = featuresOf(campaign).map(({ spec }) => spec);
    return Either.map(draftFeature(fields, others), (feature) => [{ type: 'feature_added', data: { feature } }]);
  },
  start_feature: (campaign, { data }: With<'feature_started'>) =>
    Either.flatMap(featureIn(campaign, data.id), (feature) => start(campaign, feature, data)),
  move_feature: (campaign, { data }: { data: Omit<CampaignData<'feature_moved'>, 'by'> }) =>
    Either.flatMap(featureIn(campaign, data.id), (feature) =>
      unless(moveIssues(feature, data.to), { type: 'feature_moved', data }),
    ),
  /** A run could take the feature no further, for reasons of the feature's own. */
  set_aside: (campaign, { id, issues }: { id: string; issues: Issues }) =>
    Either.flatMap(featureIn(campaign, id), (feature) => setAside(campaign, feature, issues)),
  unblock: ({ features }, { ids }: { ids: ReadonlyArray<string> }) =>
    Either.right(
      ids
        .filter((id) => features.get(id)?.status === 'blocked')
        .map((id) => ({ type: 'feature_moved', data: { id, to: 'pending', reason: '', by: 'run' } })),
    ),
  finish_feature: (campaign, { data }: With<'feature_finished'>) =>
    Either.flatMap(featureIn(campaign, data.id), ({ status }) =>
      record(status !== 'done' && { type: 'feature_finished', data }),
    ),
  update_command: (campaign, { data }: With<'command_updated'>) =>
    Either.flatMap(featureIn(campaign, data.id), (feature) => updateCommand(feature, data)),
  checkpoint: (campaign, { data }: With<'checkpoint_recorded'>) =>
    Either.flatMap(featureInProgress(campaign, data.id), (feature) => checkpoint(feature, data)),
  propose_change: (campaign, { featureId, title }: { featureId?: string; title: string }) =>
    Either.flatMap(featureIn(campaign, featureId), (feature) => proposeChange(campaign, feature, title)),
  move_change: moveChange,
  /** `unpaid` is what a killed run never charged. Its end comes first, or the time since would count as spent. */
  start_run: ({ running }, { data, unpaid }: With<'campaign_run_started'> & { unpaid: ReadonlyArray<Charge> }) =>
    record<CampaignEvent>(
      running && { type: 'campaign_run_ended', data: { ending: 'killed' } },
      ...unpaid.map((charge) => ({ type: 'turn_charged', data: charge }) as const),
      { type: 'campaign_run_started', data },
    ),
  end_run: endRun,
  claim_turn: (campaign, { data, nowMs }: With<'turn_claimed'> & { nowMs: number }) =>
    unless(budgetIssues(campaign, data.role, nowMs), { type: 'turn_claimed', data }),
  set_autodrive: ({ autodrive }, { on, maxIterations }: { on: boolean; maxIterations?: number }) =>
    record({ type: 'autodrive_set', data: { on, max_iterations: maxIterations ?? autodrive.maxIterations } }),
  observe: (_, { event }: { event: CampaignFact }) => record(event),
} satisfies CommandRules<Campaign, CampaignEvent>;

export type CampaignCommand =
  CommandOf<typeof RULES> | ({ readonly kind: 'create'; readonly approved: boolean } & With<'campaign_created'>);

function decide(campaign: Campaign | null, command: CampaignCommand): CampaignDecision {
  if (command.kind === 'create') {
    const { data, approved } = command;
    const approval = approved ? [{ type: 'plan_approved', data: {} } as const] : [];
    return unless<CampaignEvent>(nameTakenIssues(campaign), { type: 'campaign_created', data }, ...approval);
  }
  if (!campaign || campaign.archived) return refuse('not_found', 'There is no open campaign.', BEGIN_HINT);
  return applyRule<Campaign, CampaignEvent, typeof RULES>(RULES, campaign, command);
}

/** `null` is a stream in which no campaign has been created. */
export const campaignDecider: Decider<Campaign | null, CampaignCommand, CampaignEvent> = {
  initial: null,
  evolve: (campaign, event) => foldCampaign([event], campaign),
  fold: foldCampaign,
  decide,
};

export function nameTakenIssues(earlier: Campaign | null): Issues {
  if (!earlier || earlier.archived) return [];
  const hint = `Archive it with \`assay campaign reset --name ${earlier.name}\`, or choose another name.`;
  return [issue('invalid_input', `A campaign named ${earlier.name} is open.`, hint)];
}

function recordBaseline(
  { features }: Campaign,
  { data, claims }: With<'baseline_recorded'> & { claims: ReadonlyArray<Claim> },
): CampaignDecision {
  const verdictOn = ({ id, failure }: Claim): CampaignEvent =>
    failure
      ? { type: 'claim_refuted', data: { id, failure } }
      : { type: 'feature_finished', data: { id, commit: data.commit, work_id: null, approved_paths: [] } };
  const open = claims.filter(({ id }) => features.get(id)?.claimed);
  return record({ type: 'baseline_recorded', data }, ...open.map(verdictOn));
}

/** A person is told what is in the way. A run passes over a feature that the operator has moved meanwhile. */
function start(campaign: Campaign, feature: Feature, data: CampaignData<'feature_started'>): CampaignDecision {
  const { status, started } = feature;
  const issues = data.by === 'hand' ? focusIssues(campaign, feature) : [];
  if (issues.length) return Either.left(issues);
  const isNew =
    status === 'in_progress' ? started?.work_id !== data.work_id : status === 'pending' || data.by === 'hand';
  return record(isNew && { type: 'feature_started', data });
}

function setAside({ autodrive }: Campaign, { spec: { id }, status }: Feature, issues: Issues): CampaignDecision {
  if (status !== 'in_progress') return record();
  if (allAmong(WAITS, issues)) return record({ type: 'feature_held', data: { id, issues } });
  const codes = issues.map(({ code }) => code);
  const isUnchanged = codes.includes('no_changes') && !codes.includes('validation_failed');
  const messages = issues.slice(0, 2).map(({ message }) => message);
  const reason = isUnchanged ? NOTHING_CHANGED : oneLine(messages.join(' '), REASON_CHARS);
  return record(
    { type: 'feature_moved', data: { id, to: 'blocked', reason, by: 'run' } },
    // Nobody is there to answer.
    autodrive.on &&
      codes.includes('agent_blocked') && { type: 'autodrive_failed', data: { reason: `${id}: ${reason}` } },
  );
}

const limitIssues = (campaign: Campaign, nowMs: number): Issues =>
  unfinishedIssues(campaign).length ? [...budgetIssues(campaign, 'executor', nowMs), ...autodriveIssues(campaign)] : [];

/** Why a run that ends now has not completed the campaign. None, if it has. */
export const whyRunStopped = (campaign: Campaign, halted: Issues, nowMs: number): Issues => [
  ...halted.filter(({ code }) => code !== 'budget_spent'),
  ...limitIssues(campaign, nowMs),
  ...unfinishedIssues(campaign),
];

/** `halted` is what kept the run from starting more features. To reach a limit is no failure of autodrive. */
function endRun(campaign: Campaign, { halted, nowMs }: { halted: Issues; nowMs: number }): CampaignDecision {
  const [first] = whyRunStopped(campaign, halted, nowMs);
  const fails = first !== undefined && campaign.autodrive.on && !limitIssues(campaign, nowMs).length;
  return record(fails && { type: 'autodrive_failed', data: { reason: first.message } }, {
    type: 'campaign_run_ended',
    data: { ending: first ? 'stopped' : 'complete' },
  });
}

const updateCommand = (feature: Feature, data: CampaignData<'command_updated'>): CampaignDecision =>
  Either.map(amendedCommands(feature, data.from, data.to), (commands) =>
    JSON.stringify(commands) === JSON.stringify(feature.spec.commands) ? [] : [{ type: 'command_updated', data }],
  );

/** The feature's commands with `to` in place of `from`, or added if `from` is empty. Repeating changes nothing. */
export function amendedCommands(
  { spec: { id, commands }, status, commandHistory }: Feature,
  from: string,
  to: string,
): Parsed<ReadonlyArray<string>> {
  if (status === 'done')
    return refuse('invalid_input', `${id} is done, and its checks now guard the others.`, 'Add a feature.');
  if (!to) return refuse('usage', 'The new command is missing.', 'Pass --update-command OLD NEW.');
  if (to.length > LIMITS.commandChars)
    return refuse('limit_exceeded', `A command has at most ${LIMITS.commandChars} characters.`, 'Put it in a script.');
  if (!from) return Either.right(commands.includes(to) ? commands : [...commands, to]);
  if (from !== to && commands.includes(from) && commands.includes(to))
    return refuse('invalid_input', `${id} already has the command ${to}.`, 'Give another.');
  if (commands.includes(from)) return Either.right(commands.map((command) => (command === from ? to : command)));
  if (commands.includes(to) && commandHistory.some((made) => made.from === from && made.to === to))
    return Either.right(commands);
  return refuse('not_found', `${id} has no command ${from}.`, `Its commands are: ${some(commands)}`);
}

export const featureInProgress = (campaign: Campaign, id: string | undefined): Parsed<Feature> =>
  Either.flatMap(featureIn(campaign, id), (feature) => {
    const { spec, status } = feature;
    const hint = `See \`assay campaign focus ${spec.id}\`.`;
    return status === 'in_progress'
      ? Either.right(feature)
      : refuse('invalid_input', `${spec.id} is ${status}, not in progress.`, hint);
  });

/** The third failure in a row blocks the feature. */
function checkpoint({ failuresInARow }: Feature, data: CampaignData<'checkpoint_recorded'>): CampaignDecision {
  const blocks = data.failure !== null && failuresInARow + 1 >= MOST_FAILURES_IN_A_ROW;
  const reason = `${MOST_FAILURES_IN_A_ROW} failures in a row, the last of: ${data.failure?.command}`;
  return record(
    { type: 'checkpoint_recorded', data },
    blocks && { type: 'feature_moved', data: { id: data.id, to: 'blocked', reason } },
  );
}

/** The paths that the feature's `scope_out` names, or that lie outside its claims, if it has any. */
export function outOfScope({ scope_out, claims }: FeatureSpec, paths: ReadonlyArray<string>): ReadonlyArray<string> {
  const isExcluded = matcher(pathsAmong(scope_out));
  const isClaimed = (path: string): boolean => !claims.length || claims.some((claim) => covers(plainPath(claim), path));
  return paths.filter((path) => isExcluded(path) || !isClaimed(path));
}

/** A manual check as the plan words it, from that text in any case, its number, or a part that only it has. */
export function manualCheckNamed({ spec }: Feature, typed: string): Parsed<string> {
  const bare = (text: string): string => text.toLowerCase().replace(/\s+/g, ' ').replace(/\.$/, '').trim();
  const containing = spec.manual_checks.filter((check) => bare(typed) && bare(check).includes(bare(typed)));
  const found =
    spec.manual_checks.find((check) => bare(check) === bare(typed)) ??
    (/^\d+$/.test(typed) ? spec.manual_checks[Number(typed) - 1] : containing.length === 1 ? containing[0] : undefined);
  if (found) return Either.right(found);
  const known = spec.manual_checks.map((check, at) => `${at + 1}. ${check}`);
  return refuse(
    'invalid_input',
    `"${typed}" names no one manual check of ${spec.id}.`,
    known.length ? `Its checks are: ${some(known, 10)}` : 'It has none.',
  );
}

function proposeChange(campaign: Campaign, { spec, status }: Feature, title: string): CampaignDecision {
  if (campaign.mode === 'lite') {
    return refuse(
      'invalid_input',
      'A lite campaign has no change units.',
      'Split the feature with `assay campaign add`.',
    );
  }
  if (status === 'done' || status === 'skipped')
    return refuse('invalid_input', `${spec.id} is ${status}.`, 'Name an open feature.');
  if (!title.trim()) return refuse('usage', 'A change unit needs a title.', 'Pass --title TEXT.');
  const id = `CHG-${String(campaign.changes.size + 1).padStart(3, '0')}`;
  return record({ type: 'change_proposed', data: { id, feature_id: spec.id, title } });
}

const CHANGE_STEPS: Readonly<Record<ChangeStatus, { readonly to: ChangeStatus; readonly verb: string } | null>> = {
  proposed: { to: 'speccing', verb: 'to-spec' },
  speccing: { to: 'verifying', verb: 'to-verify' },
  verifying: { to: 'archived', verb: 'archive' },
  archived: null,
};

export function moveChange({ changes }: Campaign, { data }: With<'change_moved'>): CampaignDecision {
  const unit = changes.get(data.id.toUpperCase());
  if (!unit) return refuse('not_found', `There is no change unit ${data.id}.`, 'Run `assay campaign change status`.');
  if (unit.status === data.to) return record();
  const step = CHANGE_STEPS[unit.status];
  if (step?.to === data.to) return record({ type: 'change_moved', data: { ...data, id: unit.id } });
  const hint = step ? `Run \`assay campaign change ${step.verb} --change-id ${unit.id}\`.` : 'Propose another.';
  return refuse('invalid_input', `${unit.id} is ${unit.status}, and cannot become ${data.to}.`, hint);
}
