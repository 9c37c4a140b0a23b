import * as Effect from 'effect/Effect';
import { arg, command, flag } from '../commands/frame/command.ts';
import { withProgress } from '../commands/render/progress.ts';
import { replyWith } from '../commands/render/work.ts';
import { failure } from '../core/errors.ts';
import { shortId } from '../core/text.ts';
import { landWork, mergeCampaign } from '../features/campaign/operations/merge.ts';

export const merge = command({
  name: 'branch merge',
  summary: 'Land a work or a campaign on its base, if the evidence allows',
  example: 'assay branch merge csv-newlines',
  args: { id: arg.optional('The work to land') },
  flags: {
    workId: flag.text('ID', 'Another way to name the work'),
    branch: flag.text('BRANCH', "Refuse unless this is the work's branch"),
    campaign: flag.text('NAME', 'Land all the features of this campaign instead'),
  },
  run: ({ id: typed, workId, branch, campaign }) =>
    Effect.gen(function* () {
      const [name, other] = new Set([typed, workId].flatMap((each) => (each ? [each.normalize('NFC')] : [])));
      if (campaign && (name || branch))
        return yield* failure('usage', '--campaign goes with no work and no --branch.', 'Name one or the other.');
      const landing = campaign ? mergeCampaign(campaign) : name && !other && landWork(name, { branch });
      if (!landing) {
        const message = other ? `Both ${name} and ${other} are named.` : 'ID is missing.';
        return yield* failure('usage', message, 'Name one work: `assay branch merge ID`.');
      }
      const report = yield* withProgress(landing);
      const { id, base_branch, merged_as } = report.work;
      const commit = shortId(merged_as ?? '');
      return yield* replyWith(report, () =>
        report.state.merged?.by === 'assay'
          ? `${id} is merged into ${base_branch} as ${commit}.`
          : `${id} counts as merged: ${base_branch} already holds its changes, as of ${commit}.`,
      );
    }),
});
