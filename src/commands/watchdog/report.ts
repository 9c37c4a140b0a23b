import * as Effect from 'effect/Effect';
import { reportWork } from '../../engine/operations/work/report.ts';
import type { Program } from '../../engine/program.ts';
import type { Reply } from '../frame/command.ts';
import { command } from '../frame/command.ts';
import { RUN_DIR, runIn } from './reply.ts';

/** A report is a view, and succeeds whatever it says. */
export const reportReply = (id: string): Program<Reply> =>
  Effect.map(reportWork(id), ({ work, recommendation, reasons, markdown, warnings }) => ({
    data: { work, recommendation, reasons, markdown },
    text: markdown,
    warnings,
  }));

export const report = command({
  name: 'watchdog report',
  summary: 'Print how a watchdog run stands, and restore its folder',
  example: 'assay watchdog report --run-dir target/codex-watchdog/runs/watchdog-20300101-090000',
  flags: { runDir: RUN_DIR },
  run: ({ runDir }) => Effect.flatMap(runIn(runDir), reportReply),
});
