import type { Reply } from '../../../commands/frame/command.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { oneLine, some } from '../../../core/text.ts';
import { campaignView } from '../model/overview.ts';
import { type Campaign, featuresOf } from '../model/state.ts';

/** What the plan says to no effect, a red baseline, and what the plan wrongly called done. */
function warningsOf(campaign: Campaign): ReadonlyArray<Issue> {
  const red = (campaign.baseline?.failures ?? []).map(({ command, error_summary }) =>
    issue(
      'validation_failed',
      `The baseline is red: \`${command}\` fails before any feature. ${oneLine(error_summary)}`,
      'If the workflow requires it, no feature lands until one mends it. Put that one first.',
    ),
  );
  const refuted = featuresOf(campaign, 'pending')
    .filter(({ spec, lastFailure, started }) => spec.status === 'done' && lastFailure && !started)
    .map(({ spec }) => spec.id);
  const message = `Marked done in the plan, but not verified, and so pending: ${some(refuted)}.`;
  const hint = `If that matters, run \`assay campaign reset --name ${campaign.name}\`, mend the plan and begin again.`;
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
