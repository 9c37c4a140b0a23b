import * as Effect from 'effect/Effect';
import * as Exit from 'effect/Exit';
import type { Issue } from '../../../core/issue.ts';
import type { NotifyEvent } from '../../../core/spec/config.ts';
import { plain } from '../../../core/text.ts';
import { joinPath } from '../../../core/tree.ts';
import { HEADLINES, type Notice } from '../../../core/work/notice.ts';
import { deliver, readProjectNotify, reasonsIn } from '../../../engine/operations/work/notify.ts';
import type { Program } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { maskedIssues, withSecrets } from '../../../engine/secrets.ts';
import { Project } from '../../../services/project.ts';
import { unfinishedIssues, whyUnfinished } from '../model/schedule.ts';
import type { Campaign, Feature } from '../model/state.ts';
import { readCampaign } from './store.ts';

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

/** Tells the operator of this feature, if it needs a person. */
export type Alert = (id: string) => Program<void>;

/** Performs a campaign's run, and tells the operator how it ended, whichever way that is. */
export const notifyingOf = <Outcome extends { readonly campaign: Campaign; readonly issues: ReadonlyArray<Issue> }>(
  before: Campaign,
  run: (alert: Alert) => Program<Outcome>,
): Program<Outcome> =>
  Effect.gen(function* () {
    const { checkout, directory } = yield* Project;
    const notify = yield* readProjectNotify(before.baseBranch);
    const send = (notice: Notice | null): Program<void> =>
      Effect.gen(function* () {
        const warnings = notice ? yield* deliver(notify, joinPath(checkout, directory), notice) : [];
        for (const { message } of warnings) yield* note(message);
      });

    const alert: Alert = (id) =>
      Effect.flatMap(readCampaign(before.name), (campaign) => {
        const feature = campaign.features.get(id);
        return send(feature ? featureNotice(campaign, feature) : null);
      });

    const announced = Effect.onExit(run(alert), (exit) =>
      Effect.gen(function* () {
        const { campaign, issues } = Exit.isSuccess(exit)
          ? exit.value
          : { campaign: before, issues: reasonsIn('assay campaign run', exit.cause) };
        const idle = !issues.length && !unfinishedIssues(before).length;
        if (!idle) yield* send(campaignNotice(campaign, yield* maskedIssues(issues)));
      }).pipe(Effect.ignore),
    );
    return yield* withSecrets(announced, notify.webhook ? [notify.webhook] : []);
  });
