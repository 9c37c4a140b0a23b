import * as Effect from 'effect/Effect';
import * as Exit from 'effect/Exit';
import type { Issue } from '../../../core/issue.ts';
import { joinPath } from '../../../core/tree.ts';
import type { Notice } from '../../../core/work/notice.ts';
import { readProjectNotify } from '../../../engine/inputs/notify.ts';
import { deliver, reasonsIn } from '../../../engine/notify.ts';
import type { Program } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { maskedIssues, withSecrets } from '../../../engine/secrets.ts';
import { Project } from '../../../services/project.ts';
import { campaignNotice, featureNotice } from '../model/notices.ts';
import { unfinishedIssues } from '../model/schedule.ts';
import type { Campaign } from '../model/state.ts';
import { readCampaign } from './store.ts';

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
