import type { Reply } from '../../../commands/frame/command.ts';
import { cell, columns, listed } from '../../../commands/render/table.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { oneLine, shortId, some } from '../../../core/text.ts';
import { campaignView, progressLine, type SessionSummary, troubleOf } from '../model/overview.ts';
import { readyFeatures, unmetDependencies } from '../model/rules.ts';
import { type Campaign, type Feature, featuresOf } from '../model/state.ts';

/** What the plan says to no effect, a red baseline, and what the plan wrongly called done. */
function warningsOf(campaign: Campaign): ReadonlyArray<Issue> {
  const red = (campaign.baseline?.failures ?? []).map(({ command, error_summary }) =>
    issue(
      'validation_failed',
      `The baseline is red: \`${command}\` fails before any feature. ${oneLine(error_summary)}`,
      'If the workflow requires it, no feature lands until one fixes it. Put that one first.',
    ),
  );
  const refuted = featuresOf(campaign, 'pending')
    .filter(({ spec, lastFailure, started }) => spec.status === 'done' && lastFailure && !started)
    .map(({ spec }) => spec.id);
  const message = `Marked done in the plan, but not verified, and so pending: ${some(refuted)}.`;
  const hint = `If that matters, run \`assay campaign reset --name ${campaign.name}\`, fix the plan and begin again.`;
  const unread = featuresOf(campaign).some(({ started }) => started) ? [] : campaign.unread;
  return [
    ...unread.map((said, at) => issue('invalid_input', said, at === unread.length - 1 ? hint : '')),
    ...(featuresOf(campaign, 'done').some(({ started }) => started) ? [] : red),
    ...(refuted.length ? [issue('validation_failed', message, 'See `assay campaign summary`.')] : []),
  ];
}

/** `held` says whether a run of it is alive. */
export const campaignReply = (campaign: Campaign, text: string, held = false): Reply => ({
  data: { campaign: campaignView(campaign, held) },
  text,
  warnings: warningsOf(campaign),
});

const SHOWN_FEATURES = 25;

function noteOn(campaign: Campaign, feature: Feature): string {
  const { status, started, finished } = feature;
  const trouble = troubleOf(feature);
  if (trouble) return cell(trouble, 100);
  if (status !== 'pending') return finished ? shortId(finished.commit) : (started?.work_id ?? '');
  const unmet = unmetDependencies(campaign, feature);
  return unmet.length ? `after ${some(unmet, 3)}` : 'ready';
}

/** What needs a person comes first. */
export function featureTable(campaign: Campaign, all = false): string {
  const begun = featuresOf(campaign, 'in_progress');
  const ordered = new Set([
    ...featuresOf(campaign, 'blocked'),
    ...begun.filter(({ heldFor }) => heldFor.length),
    ...begun,
    ...readyFeatures(campaign),
    ...(['pending', 'backlog', 'done', 'skipped'] as const).flatMap((status) => featuresOf(campaign, status)),
  ]);
  const shown = [...ordered].slice(0, all ? undefined : SHOWN_FEATURES);
  const rows = shown.map((feature) => {
    const { id, name, review_policy } = feature.spec;
    return [id, feature.status, review_policy, cell(name, 48), noteOn(campaign, feature)];
  });
  const more = ordered.size - shown.length;
  const rest = more ? `\n… and ${more} more: \`assay campaign status --all\`.` : '';
  return columns([['ID', 'STATUS', 'REVIEW', 'NAME', 'NOTE'], ...rows]) + rest;
}

export function summaryText(summary: SessionSummary): string {
  const { name, mode, status: state, goal, current_feature: current, handoff_reason, start_afresh } = summary;
  return [
    `${name} (${mode}) is ${state.replace('_', ' ')}: ${progressLine(summary.progress_counts)}.`,
    goal && `Goal: ${goal}`,
    `Baseline: ${summary.environment_status}. Last change: ${summary.last_session_date.slice(0, 10)}.`,
    current && `Current: ${current.id} (${current.review_policy}), ${current.name}`,
    listed('Next:', summary.resume_steps),
    listed('Known failures:', summary.known_failures),
    listed('Open issues:', summary.open_issues),
    handoff_reason && `Hand-over reason: ${handoff_reason}.`,
    start_afresh && `Go on with a fresh agent. ${start_afresh}`,
  ]
    .filter(Boolean)
    .join('\n');
}
