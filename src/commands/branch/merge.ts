import * as Effect from 'effect/Effect';
import { shortId } from '../../core/text.ts';
import { mergeWork } from '../../engine/operations/merge.ts';
import { command, flag } from '../cli/command.ts';
import { withProgress } from '../render/progress.ts';
import { replyWith } from '../render/work.ts';

export const merge = command({
  name: 'branch merge',
  summary: 'Land a work on its base, if the evidence allows',
  example: 'assay branch merge --work-id csv-newlines',
  flags: {
    workId: flag.required('ID', 'The work to land'),
    branch: flag.text('BRANCH', "Refuse unless this is the work's branch"),
  },
  run: ({ workId, branch }) =>
    Effect.flatMap(withProgress(mergeWork(workId.normalize('NFC'), { branch })), (report) => {
      const { id, base_branch, merged_as } = report.work;
      const commit = shortId(merged_as ?? '');
      return replyWith(report, () =>
        report.state.merged?.by === 'assay'
          ? `${id} is merged into ${base_branch} as ${commit}.`
          : `${id} counts as merged: ${base_branch} already holds its changes, as of ${commit}.`,
      );
    }),
});
