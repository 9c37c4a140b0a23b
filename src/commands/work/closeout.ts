import * as Effect from 'effect/Effect';
import { closeOutWork } from '../../engine/operations/work/remote-ci.ts';
import { command, flag } from '../frame/command.ts';
import { WORK_ID } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { archiveReply } from './archive.ts';

export const closeout = command({
  name: 'work closeout',
  summary: 'Archive a work once remote CI has passed too',
  example: 'assay work closeout csv-newlines --dry-run',
  args: { id: WORK_ID },
  flags: {
    noCi: flag.switch('Do not wait for remote CI'),
    dryRun: flag.switch('Say whether it would be archived, and change nothing'),
  },
  run: ({ id, noCi, dryRun }) =>
    Effect.flatMap(withProgress(closeOutWork(id, { withoutCi: noCi, dryRun })), (report) =>
      archiveReply(report, dryRun),
    ),
});
