import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, existsSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import * as path from 'node:path';
import type { Readable } from 'node:stream';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import * as Queue from 'effect/Queue';
import { type AssayError, failure } from '../../core/errors.ts';
import { Project } from '../../services/project.ts';
import { type ProcessRequest, Runner, type RunResult } from '../../services/runner.ts';
import { childEnvironment, type Environment, findExecutable } from './environment.ts';
import { KeptOutput, linesOf, readWholeLines } from './output.ts';
import { type ProcessTable, systemTable } from './process-table.ts';
import { Supervisor } from './supervisor.ts';

/*
 * What Node calls a pipe to a child is a socket, and Linux cannot open a socket by name. A child would fail at
 * `> /dev/stderr` or `cat /dev/stdin`, and bash would take itself for a remote shell and read `.bashrc`.
 */

/** Starting `mkfifo` costs as much as a short run, so one start serves several. */
const PIPES_PER_BATCH = 16;

interface Pipe {
  readonly readEnd: number;
  readonly writeEnd: number;
}

const spare: Pipe[] = [];

/** What `open` opens in the folder outlives it, without a name. */
function inScratchFolder<A>(open: (folder: string) => A): A {
  const folder = mkdtempSync(path.join(tmpdir(), 'assay-stdio-'));
  try {
    return open(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function makePipes(folder: string): void {
  const files = Array.from({ length: PIPES_PER_BATCH }, (_, index) => path.join(folder, String(index)));
  execFileSync('mkfifo', files, { stdio: 'pipe' });
  for (const file of files) {
    spare.push({
      readEnd: openSync(file, constants.O_RDONLY | constants.O_NONBLOCK),
      writeEnd: openSync(file, constants.O_WRONLY),
    });
  }
}

/** A real pipe, which the caller must close, or `null` on a system where Node's sockets do as well. */
function openPipe(): Pipe | null {
  if (process.platform === 'linux' && spare.length === 0) inScratchFolder(makePipes);
  return spare.pop() ?? null;
}

/** A file descriptor that reads as the text. Unlike a pipe, it needs no writer, so a child is free to ignore it. */
function openInput(text: string | undefined): number {
  if (!text) return openSync('/dev/null', 'r');
  return inScratchFolder((folder) => {
    const file = path.join(folder, 'input');
    writeFileSync(file, text);
    return openSync(file, 'r');
  });
}

/** Failures to start that say nothing about the program. */
const EXHAUSTION = new Set(['EAGAIN', 'EMFILE', 'ENFILE', 'ENOMEM']);

const CHUNK_BYTES = 64 * 1024;

interface Launched {
  readonly child: ChildProcess;
  readonly pid: number;
  /** A chunk of either is valid only during its event. Listen before the event loop turns. */
  readonly stdout: Readable;
  readonly stderr: Readable;
  readonly exited: Promise<void>;
}

/** Each chunk is read over the last. Fresh ones pile up to 64 MB before they are collected. */
function readerOf(fd: number): Socket {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  const callback = (size: number): boolean => {
    reader.emit('data', buffer.subarray(0, size));
    return true;
  };
  const options = { fd, writable: false, onread: { buffer, callback } };
  const reader: Socket = new Socket(options);
  return reader;
}

/** Starts a program in a session of its own, or gives the system's reason why that program cannot be started. */
async function launch(request: ProcessRequest, env: Record<string, string>): Promise<Launched | Error> {
  const [program = '', ...args] = request.argv;
  const pipes = [openPipe(), openPipe()];
  const stdio = [openInput(request.stdin), ...pipes.map((pipe) => pipe?.writeEnd ?? ('pipe' as const))];
  const readers = pipes.map((pipe) => pipe && readerOf(pipe.readEnd));
  try {
    const child = spawn(program, args, { cwd: request.cwd, env, stdio, detached: true });
    const [stdout, stderr] = [readers[0] ?? child.stdout, readers[1] ?? child.stderr];
    if (child.pid === undefined || !stdout || !stderr) throw (await once(child, 'error'))[0];
    child.on('error', () => {});
    const exited = new Promise<void>((resolve) => child.once('exit', () => resolve()));
    return { child, pid: child.pid, stdout, stderr, exited };
  } catch (cause) {
    for (const reader of readers) reader?.destroy();
    if (cause instanceof Error && !('code' in cause && EXHAUSTION.has(String(cause.code)))) return cause;
    throw cause;
  } finally {
    for (const end of stdio) if (end !== 'pipe') closeSync(end);
  }
}

/** How long the pipes may stay open once every known writer has ended. */
const DRAIN_MS = 200;
/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface Child {
  /** Settles when the program and its descendants have ended and their output is in. */
  readonly result: Promise<RunResult>;
  /** Ends them now. */
  readonly stop: () => void;
}

/** Takes whole lines of standard output. Nothing more is read until it calls `next`, which bounds memory. */
type LineConsumer = (text: string, next: () => void) => void;

const after = (delayMs: number | undefined, action: () => void): NodeJS.Timeout | undefined =>
  delayMs === undefined ? undefined : setTimeout(action, Math.min(delayMs, LONGEST_TIMER_MS));

/** Waits for the program to exit or overrun, or for `stopped`, and then for `endAll` and the rest of the output. */
async function watch(
  { child, stdout, stderr, exited }: Launched,
  request: ProcessRequest,
  consume: LineConsumer | null,
  stopped: AbortSignal,
  endAll: () => Promise<void>,
): Promise<RunResult> {
  const startMs = performance.now();
  const kept = new KeptOutput(request.keepBytes);
  let running = true;
  let throttled = true;
  const closed = Promise.all([
    readWholeLines(stdout, (block) => {
      kept.add(block, 'stdout');
      if (!consume || stopped.aborted) return;
      if (throttled) stdout.pause();
      consume(block.toString(), () => stdout.resume());
    }),
    readWholeLines(stderr, (block) => kept.add(block, 'stderr')),
  ]);
  // The consumer has gone, and a full pipe would keep the program from cleaning up.
  stopped.addEventListener('abort', () => stdout.resume());

  const timers: Array<NodeJS.Timeout | undefined> = [];
  const ending = await new Promise<RunResult['ending']>((resolve) => {
    // While the pipe is paused, the silence is not the program's.
    const idle = after(request.idleMs, () => (stdout.isPaused() ? idle?.refresh() : resolve('idle')));
    for (const pipe of [stdout, stderr]) pipe.on('data', () => running && idle?.refresh());
    timers.push(
      idle,
      after(request.timeoutMs, () => resolve('timed_out')),
    );
    stopped.addEventListener('abort', () => resolve('killed'));
    exited.then(() => resolve(child.signalCode ? 'killed' : 'exited'));
  });
  for (const timer of timers) clearTimeout(timer);
  const durationMs = Math.round(performance.now() - startMs);
  running = false;

  try {
    await endAll();
    throttled = false;
    stdout.resume();
    await new Promise<unknown>((resolve) => {
      // The immediate lets the event loop read the pipes once more, however late the timer fires.
      const timer = setTimeout(() => setImmediate(resolve), DRAIN_MS);
      Promise.all([closed, exited]).then(() => resolve(clearTimeout(timer)));
    });
  } finally {
    child.kill('SIGKILL');
    for (const pipe of [stdout, stderr]) pipe.destroy();
  }
  await closed;
  const exitCode = ending === 'exited' ? child.exitCode : null;
  return { ending, exitCode, signal: child.signalCode, ...kept.read(), durationMs };
}

function notStarted({ argv, cwd }: ProcessRequest, cause: Error): RunResult {
  const reason = existsSync(cwd) ? cause.message : `there is no folder ${cwd}`;
  const output = `Cannot start ${argv[0]}: ${reason}\n`;
  return { ending: 'not_found', exitCode: null, signal: null, output, truncated: false, durationMs: 0 };
}

async function startChild(
  supervisor: Supervisor,
  env: Environment,
  request: ProcessRequest,
  consume: LineConsumer | null,
): Promise<Child> {
  const mark = supervisor.newMark(request.owner);
  const launched = await launch(request, childEnvironment(env, request, mark));
  if (launched instanceof Error) return { result: Promise.resolve(notStarted(request, launched)), stop: () => {} };
  const stopping = new AbortController();
  const result = watch(
    launched,
    request,
    consume,
    stopping.signal,
    supervisor.follow(mark, launched.pid, request.isWrapped),
  );
  return { result, stop: () => stopping.abort() };
}

const cannotSupervise = (cause: unknown): AssayError =>
  failure(
    'io_failed',
    `Cannot supervise processes: ${cause instanceof Error ? cause.message : cause}.`,
    'Check that the temporary folder is writable, and the limits on processes, open files and memory.',
  );

const attempt = <A>(action: () => Promise<A>): Effect.Effect<A, AssayError> =>
  Effect.tryPromise({ try: action, catch: cannotSupervise });

const run = (supervisor: Supervisor, env: Environment, request: ProcessRequest): Effect.Effect<RunResult, AssayError> =>
  Effect.gen(function* () {
    const { onLine } = request;
    // `null` follows the last delivery.
    const deliveries = yield* Queue.unbounded<Effect.Effect<void> | null>();
    const consume: LineConsumer | null = onLine
      ? (text, next) => {
          const delivery = Effect.forEach(linesOf(text), (line) => onLine(line), { discard: true });
          deliveries.unsafeOffer(Effect.map(delivery, next));
        }
      : null;
    const child = yield* Effect.acquireRelease(
      attempt(() => startChild(supervisor, env, request, consume)),
      ({ stop, result }) =>
        Effect.promise(() => {
          stop();
          return Promise.allSettled([result]);
        }),
    );
    Promise.allSettled([child.result]).then(() => deliveries.unsafeOffer(null));
    for (let delivery = yield* deliveries.take; delivery; delivery = yield* deliveries.take) yield* delivery;
    return yield* attempt(() => child.result);
  }).pipe(Effect.scoped);

/** Runs real programs, with `env` as their environment. */
export const runnerLayer = (
  env: Environment,
  openTable: () => ProcessTable = systemTable,
): Layer.Layer<Runner, never, Project> =>
  Layer.effect(
    Runner,
    Effect.map(Project, ({ store }) => {
      // Opened at first use, since most commands run nothing.
      let opened: Supervisor | undefined;
      const supervisor = attempt(async () => (opened ??= await Supervisor.open(openTable(), store)));
      return {
        run: (request) => Effect.flatMap(supervisor, (open) => run(open, env, request)),
        which: (program, cwd) => Effect.promise(() => findExecutable(env, program, cwd)),
        reap: (owner) => Effect.flatMap(supervisor, (open) => attempt(() => open.reap(owner))),
      };
    }),
  );
