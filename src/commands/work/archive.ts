import * as Effect from 'effect/Effect';
import { dossierPath } from '../../core/dossier/paths.ts';
import { presetOf } from '../../core/work/preset.ts';
import { archiveWork } from '../../engine/operations/work/archive.ts';
import type { WorkReport } from '../../engine/operations/work/inspect.ts';
import { command, flag, type Reply } from '../frame/command.ts';
import type { Terminal } from '../frame/terminal.ts';
import { WORK_ID } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { replyWith } from '../render/work.ts';

export function archiveReply(report: WorkReport, dryRun: boolean): Effect.Effect<Reply, never, Terminal> {
  const { id, merged, baseBranch, branch, spec } = report.state;
  const where = presetOf(spec).lands ? ` in ${dossierPath(spec.directory, id, 'completed')}` : '';
  const said = dryRun ? `Would archive ${id}${where}.` : `Archived ${id}${where}, on ${merged ? baseBranch : branch}.`;
  return replyWith(report, () => said);
}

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
    Effect.flatMap(withProgress(archiveWork(id, { handedOff, dryRun })), (report) => archiveReply(report, dryRun)),
});
