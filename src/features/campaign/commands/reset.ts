import * as Effect from 'effect/Effect';
import { command, flag } from '../../../commands/frame/command.ts';
import { withProgress } from '../../../commands/render/progress.ts';
import { columns, paragraphs } from '../../../commands/render/table.ts';
import { some } from '../../../core/text.ts';
import { resetCampaign } from '../operations/reset.ts';
import { NAME_FLAG } from './flags.ts';

export const reset = command({
  name: 'campaign reset',
  summary: 'Archive the campaign, and free its name',
  example: 'assay campaign reset --label phase-1',
  flags: {
    label: flag.text('TEXT', 'A word to know the archive by'),
    dryRun: flag.switch('Say what would happen, and change nothing'),
    name: NAME_FLAG,
  },
  run: (request) =>
    Effect.map(withProgress(resetCampaign(request)), (data) => {
      const { name, archive, branch, base_branch, checkout, abandoned, dry_run } = data;
      const kept = abandoned.length ? [['Abandoned', `${some(abandoned)}; their branches stay`]] : [];
      return {
        data,
        text: paragraphs(
          `${name} ${dry_run ? 'would be' : 'is'} archived.`,
          columns([['Branch', branch], ['Views', archive], ...kept]),
          checkout && !dry_run && `${checkout} is on that branch. To go back: \`git switch ${base_branch}\`.`,
        ),
      };
    }),
});
