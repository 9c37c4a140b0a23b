import type { Violation } from '../../../core/audit/violation.ts';
import type { StreamKind } from '../../../core/ledger/kind.ts';
import { plural, said, shortId } from '../../../core/text.ts';
import { CAMPAIGN_EVENTS, CAMPAIGN_LEDGER, type CampaignEvent, type RecordedCampaignEvent } from './events.ts';

export function narrateCampaign({ type, data }: CampaignEvent): string {
  switch (type) {
    case 'campaign_created':
      return `Planned ${plural(data.plan.features.length, 'feature')} (${data.mode}), to land on ${data.base_branch}.`;
    case 'plan_approved':
      return 'The plan is approved.';
    case 'baseline_recorded':
      if (!data.commands.length) return 'The project has no checks of its own.';
      return data.failures.length
        ? `The baseline is red${said(data.failures.map(({ command }) => command).join(', '))}`
        : 'The baseline is green.';
    case 'feature_added':
      return `Added ${data.feature.id}${said(data.feature.name)}`;
    case 'feature_moved':
      return `${data.id} is ${data.to}${said(data.reason)}`;
    case 'feature_started':
      return `${data.id} is started${data.by === 'hand' ? ' by hand' : ''}, as ${data.work_id}.`;
    case 'feature_held':
      return `${data.id} waits for a person${said(data.issues[0]?.message ?? '')}`;
    case 'claim_refuted':
      return `${data.id} was marked done, but this fails${said(data.failure.command)}`;
    case 'feature_finished':
      return `${data.id} ${data.work_id ? 'has landed' : 'is verified'} at ${shortId(data.commit)}.`;
    case 'command_updated':
      return `${data.id} has a new command${said(data.to)}`;
    case 'checkpoint_recorded':
      return `Checkpoint of ${data.id}${data.failure ? ', with a failure' : ''}${said(data.next_step ?? '')}`;
    case 'change_proposed':
      return `${data.id} is proposed for ${data.feature_id}${said(data.title)}`;
    case 'change_moved':
      return `${data.id} is ${data.to}.`;
    case 'campaign_run_started':
      return `A run started, with ${plural(data.jobs, 'job')}.`;
    case 'campaign_run_ended':
      return `The run ended: ${data.ending}.`;
    case 'turn_claimed':
      return `The ${data.role} of ${data.id} takes a turn.`;
    case 'turn_charged':
      return data.paused_until_ms === null
        ? `${data.id} spent ${plural(data.tokens, 'token')}.`
        : `${data.id} met a usage limit. All jobs wait until ${new Date(data.paused_until_ms).toISOString().slice(0, 19)}Z.`;
    case 'autodrive_set':
      return data.on ? `Autodrive is on, for at most ${plural(data.max_iterations, 'feature')}.` : 'Autodrive is off.';
    case 'autodrive_failed':
      return `Autodrive failed${said(data.reason)}`;
    case 'autodrive_reset':
      return 'Autodrive is reset.';
    case 'campaign_reviewed':
      return `The campaign was reviewed at ${shortId(data.commit)}.`;
    case 'campaign_merged':
      return `The campaign is merged as ${shortId(data.commit)}.`;
    case 'campaign_archived':
      return `Archived${said(data.label)}`;
  }
}

/** Written apart from the fold: no feature is finished twice or started again, and no pass is taken past the budget. */
function violationsIn(events: ReadonlyArray<RecordedCampaignEvent>): ReadonlyArray<Violation> {
  const violations: Violation[] = [];
  let [done, passes, most] = [new Set<string>(), 0, Infinity];
  for (const { seq, type, data } of events) {
    if (type === 'campaign_created') [done, passes, most] = [new Set(), 0, Infinity];
    if (type === 'campaign_run_started') most = data.limits.passes ?? Infinity;
    if (type === 'turn_charged' && data.refunded) passes -= 1;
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

export const CAMPAIGN_STREAMS: StreamKind<CampaignEvent> = {
  name: 'campaign',
  folder: 'campaigns',
  catalogue: CAMPAIGN_EVENTS,
  format: CAMPAIGN_LEDGER,
  opens: ({ type, data }) => (type === 'campaign_created' ? data.name : null),
  narrate: narrateCampaign,
  artifacts: ({ type, data }) => (type === 'campaign_reviewed' ? [{ hash: data.report, secret: false }] : []),
  violations: violationsIn,
};
