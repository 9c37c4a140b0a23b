import type { Issue } from '../../../core/issue.ts';
import { plain } from '../../../core/plain.ts';
import type { NotifyEvent } from '../../../core/spec/config.ts';
import { HEADLINES, type Notice } from '../../../core/work/notice.ts';
import { whyUnfinished } from './schedule.ts';
import type { Campaign, Feature } from './state.ts';

const MOST_ISSUES = 10;

const told = (issues: ReadonlyArray<Issue>): ReadonlyArray<Issue> =>
  issues.slice(0, MOST_ISSUES).map((each) => ({ ...each, message: plain(each.message) }));

const look = ({ name }: Campaign): string => `assay campaign status --name ${name}`;

/** What `[notify]` says of a feature that needs a person. One that does not is no news. */
export function featureNotice(campaign: Campaign, feature: Feature): Notice | null {
  const { spec, status, heldFor, started } = feature;
  const blocked = status === 'blocked';
  if (!started || !(blocked || heldFor.length)) return null;
  const headline = blocked ? 'is blocked' : 'waits for you';
  return {
    event: blocked ? 'blocked' : 'approval_needed',
    work_id: started.work_id,
    campaign: campaign.name,
    title: `${spec.id}: ${spec.name}`,
    status: blocked ? 'stopped' : 'awaiting_approval',
    issues: told(whyUnfinished(campaign, feature)),
    next: look(campaign),
    text: `Assay: ${started.work_id} ${headline}. Next: ${look(campaign)}`,
  };
}

/** What it says when a campaign's run ends. `issues` are the reasons why that fell short, if it did. */
export function campaignNotice(campaign: Campaign, issues: ReadonlyArray<Issue>): Notice {
  const { name, goal, aheadOfBase } = campaign;
  const interrupted = issues.every(({ code }) => code === 'interrupted');
  const event = (!issues.length ? 'ready' : interrupted ? 'interrupted' : 'stopped') satisfies NotifyEvent;
  const next = !issues.length && aheadOfBase ? `assay branch merge --campaign ${name}` : look(campaign);
  return {
    event,
    work_id: name,
    campaign: name,
    title: goal || name,
    status: event,
    issues: told(issues),
    next,
    text: `Assay: the campaign ${name} ${HEADLINES[event]}. Next: ${next}`,
  };
}
