import * as Effect from 'effect/Effect';
import { runWatchdog } from '../../engine/operations/work/watchdog.ts';
import { command, flag } from '../frame/command.ts';
import { CHECK_FLAG, located, locatedIfGiven, POLICY_FLAG, runRequest } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { LIMIT_FLAGS, replyWithRun, WATCHDOG_HINT } from './reply.ts';

export const run = command({
  name: 'watchdog run',
  summary: 'Drive the agent within a bound, with no dossier and no merge',
  example: 'assay watchdog run --task docs/task.md --check "npm test" --max-iterations 3',
  interruptedHint: WATCHDOG_HINT,
  flags: {
    task: flag.required('FILE', 'What is wanted, in prose'),
    check: CHECK_FLAG,
    policy: POLICY_FLAG,
    contract: flag.text('FILE', 'Obligations that a review must close'),
    worktree: flag.switch('Work in a worktree, and leave this checkout alone'),
    ...LIMIT_FLAGS,
  },
  run: ({ task, check, policy, contract, worktree, ...flags }) =>
    Effect.gen(function* () {
      const request = {
        task: yield* located(task),
        contract: yield* locatedIfGiven(contract),
        policies: yield* Effect.forEach(policy, located),
        checks: check,
        worktree,
        ...runRequest(flags),
      };
      return yield* replyWithRun(yield* withProgress(runWatchdog(request)));
    }),
});
