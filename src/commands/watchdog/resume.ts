import * as Effect from 'effect/Effect';
import { runWork } from '../../engine/operations/work/run.ts';
import { command } from '../frame/command.ts';
import { runRequest } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { LIMIT_FLAGS, RUN_DIR, replyWithRun, runIn, WATCHDOG_HINT } from './reply.ts';

export const resume = command({
  name: 'watchdog resume',
  summary: 'Go on with a watchdog run; can raise its bound',
  example: 'assay watchdog resume --run-dir target/codex-watchdog/runs/watchdog-20300101-090000 --max-iterations 5',
  interruptedHint: WATCHDOG_HINT,
  flags: { runDir: RUN_DIR, ...LIMIT_FLAGS },
  run: ({ runDir, ...flags }) =>
    runIn(runDir).pipe(
      Effect.flatMap((id) => withProgress(runWork(id, runRequest(flags)))),
      Effect.flatMap(replyWithRun),
    ),
});
