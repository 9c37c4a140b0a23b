import { basename, resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { runWatchdog } from '../engine/operations/work/create.ts';
import { reportWork } from '../engine/operations/work/read.ts';
import { type RunOutcome, runWork } from '../engine/operations/work/run.ts';
import type { Program, Services } from '../engine/program.ts';
import { type Command, command, flag, type Reply } from './frame/command.ts';
import { Terminal } from './frame/terminal.ts';
import { CHECK_FLAG, located, locatedIfGiven, POLICY_FLAG, RUN_FLAGS, runRequest } from './parameters.ts';
import { withProgress } from './render/progress.ts';
import { paragraphs } from './render/table.ts';
import { renderEvidence, replyWith } from './render/work.ts';

const { reviewBudget: _unskippable, ...LIMIT_FLAGS } = RUN_FLAGS;

const WATCHDOG_HINT = 'Nothing is lost. `assay status` names the run, and how to go on.';

const RUN_DIR = flag.required('DIR', "The run's folder, or its ID");

/** The folder is only a view, so its name is enough, even after `cargo clean` has removed it. */
const runIn = (typed: string): Effect.Effect<string, never, Terminal> =>
  Effect.map(Terminal, ({ cwd }) => basename(resolve(cwd, typed)));

const replyWithRun = (outcome: RunOutcome): Effect.Effect<Reply, never, Terminal> => {
  const { id, dossier, branch, base, candidate } = outcome.work;
  const places = `${candidate?.tree === base?.tree ? 'Nothing has changed' : 'The change is'} on ${branch}.\nRun folder: ${dossier}`;
  return replyWith(outcome, (paint) => paragraphs(renderEvidence(paint, outcome), places), {
    run_id: id,
    run_dir: dossier,
  });
};

const run = command({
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

const resume = command({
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

/** A report is a view, and succeeds whatever it says. */
export const reportReply = (id: string): Program<Reply> =>
  Effect.map(reportWork(id), ({ work, recommendation, reasons, markdown, warnings }) => ({
    data: { work, recommendation, reasons, markdown },
    text: markdown,
    warnings,
  }));

const report = command({
  name: 'watchdog report',
  summary: 'Print how a watchdog run stands, and restore its folder',
  example: 'assay watchdog report --run-dir target/codex-watchdog/runs/watchdog-20300101-090000',
  flags: { runDir: RUN_DIR },
  run: ({ runDir }) => Effect.flatMap(runIn(runDir), reportReply),
});

export const WATCHDOG_COMMANDS: ReadonlyArray<Command<Services | Terminal>> = [run, resume, report];
