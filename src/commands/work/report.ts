import * as Effect from 'effect/Effect';
import { reportWork } from '../../engine/operations/report.ts';
import type { Program } from '../../engine/program.ts';
import { command, type Reply } from '../cli/command.ts';
import { WORK_ID } from '../parameters.ts';

/** A report is a view, and succeeds whatever it says. */
export const reportReply = (id: string): Program<Reply> =>
  Effect.map(reportWork(id), ({ work, recommendation, reasons, markdown, warnings }) => ({
    data: { work, recommendation, reasons, markdown },
    text: markdown,
    warnings,
  }));

export const report = command({
  name: 'work report',
  summary: 'Print, in Markdown, whether the present tree is ready for a person to review',
  example: 'assay work report csv-newlines',
  args: { id: WORK_ID },
  run: ({ id }) => reportReply(id),
});
