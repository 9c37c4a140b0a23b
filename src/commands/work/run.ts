import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { type AssayError, errorOf, failure } from '../../core/errors.ts';
import { Issue } from '../../core/issue.ts';
import { DETACHED_LOGS } from '../../core/places.ts';
import { reopenWork } from '../../engine/operations/work/amend.ts';
import { importReview } from '../../engine/operations/work/by-hand.ts';
import { inspectWork } from '../../engine/operations/work/inspect.ts';
import { workEvents, workHolder } from '../../engine/operations/work/read.ts';
import { type RunRequest, reviewWork, runWork, stopWork } from '../../engine/operations/work/run.ts';
import type { Services } from '../../engine/program.ts';
import { Files } from '../../services/files.ts';
import { Project } from '../../services/project.ts';
import { command, flag, type Reply } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { locatedIfGiven, REVIEWER_FLAGS, RUN_FLAGS, runRequest, WORK_ID } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { replyWith, replyWithEvidence } from '../render/work.ts';

const POLL_MS = 50;
const RESULT_BYTES = 256 << 20;

/** A run that was refused has no `work` in its result. */
const decodeResult = Schema.decodeUnknownOption(
  Schema.parseJson(Schema.Struct({ issues: Schema.Array(Issue), work: Schema.optional(Schema.Unknown) })),
);

const wordsOf = ({ max_time_ms, worktree, examine, ...rest }: RunRequest): ReadonlyArray<string> => [
  ...(examine ? ['--examine'] : []),
  ...(worktree ? ['--worktree'] : []),
  ...Object.entries({ ...rest, max_time: max_time_ms === undefined ? undefined : `${max_time_ms}ms` }).flatMap(
    ([name, value]) => (value === undefined ? [] : [`--${name.replaceAll('_', '-')}=${value}`]),
  ),
];

/** Starts the run in a session of its own, and returns once it is under way or has been refused. */
const runDetached = (id: string, request: RunRequest): Effect.Effect<Reply, AssayError, Services | Terminal> =>
  Effect.gen(function* () {
    const { self, env } = yield* Terminal;
    const [program = '', ...words] = self;
    const { checkout, directory, workspace } = yield* Project;
    const before = (yield* workEvents(id)).length;
    const [folder, root] = [join(workspace, DETACHED_LOGS, id), join(checkout, directory)];
    const stem = join(folder, `${before}-${process.pid}`);
    const [result, log] = [`${stem}.json`, `${stem}.log`];
    const child = yield* Effect.try({
      try: (): ChildProcess => {
        mkdirSync(folder, { recursive: true });
        const outputs = [result, log].map((path) => openSync(path, 'w', 0o600));
        const args = [...words, 'work', 'run', id, '--json', '--project-root', root, ...wordsOf(request)];
        const started = spawn(program, args, { cwd: root, env, detached: true, stdio: ['ignore', ...outputs] });
        for (const output of outputs) closeSync(output);
        return started.on('error', () => {});
      },
      catch: (cause) => failure('io_failed', `The run could not be started: ${cause}`, 'Run it without --detach.'),
    });
    child.unref();

    while (child.pid && child.exitCode === null && child.signalCode === null) {
      const holder = yield* workHolder(id);
      if (
        holder?.pid === child.pid &&
        (yield* workEvents(id)).slice(before).some(({ type }) => type === 'run_started')
      ) {
        const said = `${id} is running as process ${child.pid}; you may close this terminal.\nFollow it: assay work log ${id} --follow\nStop it:   assay work stop ${id}`;
        const reply = yield* replyWith(yield* inspectWork(id), () => said, { pid: child.pid, log });
        return { ...reply, text: said };
      }
      yield* Effect.sleep(POLL_MS);
    }
    const written = yield* Files.read(result, RESULT_BYTES);
    const ended = written && Option.getOrNull(decodeResult(new TextDecoder().decode(written)));
    if (!ended) return yield* failure('internal_error', 'The detached run ended without a result.', `See ${log}.`);
    if (!ended.work) return yield* errorOf(ended.issues);
    return yield* replyWithEvidence({ ...(yield* inspectWork(id)), issues: ended.issues });
  });

const RESUME_HINT = 'Nothing is lost. Go on with `assay work resume`, or see `assay status`.';

export const run = command({
  name: 'work run',
  summary: 'Drive the agent until the work is proven, or cannot be',
  example: 'assay work run csv-newlines --review-budget 2',
  interruptedHint: RESUME_HINT,
  args: { id: WORK_ID },
  flags: {
    worktree: flag.switch('Work in a worktree, and leave this checkout alone'),
    detach: flag.switch('Run in the background, so that the terminal may close'),
    ...RUN_FLAGS,
  },
  run: ({ id, worktree, detach, ...flags }) => {
    const request = { worktree, ...runRequest(flags) };
    return detach ? runDetached(id, request) : Effect.flatMap(withProgress(runWork(id, request)), replyWithEvidence);
  },
});

/** A run always goes on from where the ledger stands, so this is the same command under the name that people look for. */
export const resume: typeof run = {
  ...run,
  name: 'work resume',
  summary: 'Go on from where the work stands; can raise a spent limit',
  example: 'assay work resume csv-newlines --max-iterations 12',
};

export const stop = command({
  name: 'work stop',
  summary: 'End the run of a work, keeping what the agent has done',
  example: 'assay work stop csv-newlines',
  args: { id: WORK_ID },
  run: ({ id }) =>
    Effect.flatMap(withProgress(stopWork(id)), ({ stopped, ...report }) =>
      replyWith(report, () => (stopped ? `Stopped ${id}.` : `${id} was not running.`), { stopped }),
    ),
});

export const review = command({
  name: 'work review',
  summary: 'Have the present tree checked and reviewed, with no pass by the agent',
  example: 'assay work review csv-newlines --review-reasoning-effort high',
  args: { id: WORK_ID },
  flags: {
    from: flag.text('FILE', "Take the reviewer's answer from this JSON file, and start no reviewer"),
    ...REVIEWER_FLAGS,
  },
  run: ({ id, from, reviewModel, reviewReasoningEffort, examine }) =>
    Effect.gen(function* () {
      const options = { review_model: reviewModel, review_reasoning_effort: reviewReasoningEffort, examine };
      const file = yield* locatedIfGiven(from);
      return yield* replyWithEvidence(
        yield* withProgress(file ? importReview(id, file, { examine }) : reviewWork(id, options)),
      );
    }),
});

export const reopen = command({
  name: 'work reopen',
  summary: 'Send the work back with findings, or answer a blocked agent',
  example: 'assay work reopen csv-newlines --finding "CRLF inside quotes is lost" --run-repair-loop',
  interruptedHint: RESUME_HINT,
  args: { id: WORK_ID },
  flags: {
    summary: flag.text('TEXT', 'Why it goes back'),
    finding: flag.repeated('TEXT', 'One thing to fix'),
    runRepairLoop: flag.switch('Run the repair at once'),
    ...RUN_FLAGS,
  },
  run: ({ id, summary, finding, runRepairLoop, ...flags }) =>
    Effect.gen(function* () {
      if (!runRepairLoop && Object.values(flags).some((value) => value !== undefined && value !== false)) {
        return yield* failure(
          'usage',
          'Limits and reviewer settings apply to a run, and this command would start none.',
          `Add --run-repair-loop, or give them to \`assay work run ${id}\`.`,
        );
      }
      const report = yield* reopenWork(id, { summary, findings: finding });
      if (runRepairLoop) return yield* replyWithEvidence(yield* runWork(id, runRequest(flags)));
      return yield* replyWith(report, () => `Reopened ${id}. It cannot merge until a pass has answered this.`);
    }).pipe(withProgress),
});
