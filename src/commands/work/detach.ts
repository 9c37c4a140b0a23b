import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { type AssayError, errorOf, failure } from '../../core/errors.ts';
import { Issue } from '../../core/issue.ts';
import { DETACHED_LOGS } from '../../core/places.ts';
import { workHolder } from '../../engine/operations/work/holder.ts';
import { inspectWork } from '../../engine/operations/work/inspect.ts';
import { workEvents } from '../../engine/operations/work/read.ts';
import type { RunRequest } from '../../engine/operations/work/run.ts';
import type { Services } from '../../engine/program.ts';
import { Files } from '../../services/files.ts';
import { Project } from '../../services/project.ts';
import type { Reply } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { replyWith, replyWithEvidence } from '../render/work.ts';

const POLL_MS = 50;
const RESULT_BYTES = 256 << 20;

/** A run that was refused has no `work` in its result. */
const decodeResult = Schema.decodeUnknownOption(
  Schema.parseJson(Schema.Struct({ issues: Schema.Array(Issue), work: Schema.optional(Schema.Unknown) })),
);

const wordsOf = ({ max_time_ms, worktree, ...rest }: RunRequest): ReadonlyArray<string> => [
  ...(worktree ? ['--worktree'] : []),
  ...Object.entries({ ...rest, max_time: max_time_ms === undefined ? undefined : `${max_time_ms}ms` }).flatMap(
    ([name, value]) => (value === undefined ? [] : [`--${name.replaceAll('_', '-')}=${value}`]),
  ),
];

/** Starts the run in a session of its own, and returns once it is under way or has been refused. */
export const runDetached = (id: string, request: RunRequest): Effect.Effect<Reply, AssayError, Services | Terminal> =>
  Effect.gen(function* () {
    const {
      self: [program = '', ...words],
      env,
    } = yield* Terminal;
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
    const written = yield* (yield* Files).read(result, RESULT_BYTES);
    const ended = written && Option.getOrNull(decodeResult(new TextDecoder().decode(written)));
    if (!ended) return yield* failure('internal_error', 'The detached run ended without a result.', `See ${log}.`);
    if (!ended.work) return yield* errorOf(ended.issues);
    return yield* replyWithEvidence({ ...(yield* inspectWork(id)), issues: ended.issues });
  });
