import * as Effect from 'effect/Effect';
import { dossierPath } from '../../core/dossier/paths.ts';
import { archiveWork } from '../../engine/operations/archive.ts';
import { command, flag } from '../cli/command.ts';
import { WORK_ID } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { replyWith } from '../render/work.ts';

export const archive = command({
  name: 'work archive',
  summary: "Move a merged work's dossier to completed",
  example: 'assay work archive csv-newlines',
  args: { id: WORK_ID },
  flags: {
    handedOff: flag.switch('Archive a ready work that someone else will land'),
    dryRun: flag.switch('Say whether it would be archived, and change nothing'),
  },
  run: ({ id, handedOff, dryRun }) =>
    Effect.flatMap(withProgress(archiveWork(id, { handedOff, dryRun })), (report) => {
      const { merged, baseBranch, branch, spec } = report.state;
      const folder = dossierPath(spec.directory, id, 'completed');
      const said = dryRun
        ? `Would archive ${id} in ${folder}.`
        : `Archived ${id} in ${folder}, on ${merged ? baseBranch : branch}.`;
      return replyWith(report, () => said);
    }),
});
