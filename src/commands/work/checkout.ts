import * as Effect from 'effect/Effect';
import { captureWork } from '../../engine/operations/work/by-hand.ts';
import { command, flag } from '../frame/command.ts';
import { WORK_ID } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { replyWith } from '../render/work.ts';

export const checkout = command({
  name: 'work checkout',
  summary: "Make the work's branch, to drive an agent yourself",
  example: 'assay work checkout csv-newlines --worktree',
  args: { id: WORK_ID },
  flags: { worktree: flag.switch('Make a worktree, and leave this checkout alone') },
  run: ({ id, worktree }) =>
    Effect.flatMap(withProgress(captureWork(id, { worktree })), (report) => {
      const next = `assay work prompt ${id} work`;
      return replyWith(report, () => `${report.work.branch} is checked out in ${report.work.checkout}.`, { next });
    }),
});
