import * as Effect from 'effect/Effect';
import { reportReply } from '../../cli/report.ts';
import { command } from '../frame/command.ts';
import { RUN_DIR, runIn } from './reply.ts';

export const report = command({
  name: 'watchdog report',
  summary: 'Print how a watchdog run stands, and restore its folder',
  example: 'assay watchdog report --run-dir target/codex-watchdog/runs/watchdog-20300101-090000',
  flags: { runDir: RUN_DIR },
  run: ({ runDir }) => Effect.flatMap(runIn(runDir), reportReply),
});
