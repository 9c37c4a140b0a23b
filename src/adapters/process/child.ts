import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { RunRequest, RunResult } from '../../services/runner.ts';
import { childEnvironment, type Environment } from './environment.ts';
import { KeptOutput } from './kept-output.ts';
import type { Supervisor } from './supervisor.ts';
import { readWholeLines } from './whole-lines.ts';

/** How long the pipes may stay open once every known writer has ended. */
const DRAIN_MS = 200;
/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Child {
  /** Settles when the program and its descendants have ended and their output is in. */
  readonly result: Promise<RunResult>;
  /** Ends them now. */
  readonly stop: () => void;
}

/** Takes whole lines of standard output. Nothing more is read until it calls `next`, which bounds memory. */
export type LineConsumer = (text: string, next: () => void) => void;

const after = (delayMs: number | undefined, action: () => void): NodeJS.Timeout | undefined =>
  delayMs === undefined ? undefined : setTimeout(action, Math.min(delayMs, LONGEST_TIMER_MS));

/** Waits for the program to exit or overrun, or for `stopped`, and then for `endAll` and the rest of the output. */
async function watch(
  child: ChildProcessWithoutNullStreams,
  request: RunRequest,
  consume: LineConsumer | null,
  stopped: AbortSignal,
  endAll: () => Promise<void>,
): Promise<RunResult> {
  const startMs = performance.now();
  const { stdin, stdout, stderr } = child;
  const kept = new KeptOutput(request.keepBytes);
  let running = true;
  const closed = Promise.all([
    readWholeLines(stdout, (block) => {
      kept.add(block);
      if (!consume) return;
      if (running) stdout.pause();
      consume(block.toString(), () => stdout.resume());
    }),
    readWholeLines(stderr, (block) => kept.add(block)),
  ]);
  // A program need not read its input.
  stdin.on('error', () => {}).end(request.stdin);

  const exited = new Promise<void>((resolve) => child.once('exit', () => resolve()));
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
  stdout.resume();

  try {
    await endAll();
    await new Promise<unknown>((resolve) => {
      // The immediate lets the event loop read the pipes once more, however late the timer fires.
      const timer = setTimeout(() => setImmediate(resolve), DRAIN_MS);
      Promise.all([closed, exited]).then(() => resolve(clearTimeout(timer)));
    });
  } finally {
    child.kill('SIGKILL');
    for (const pipe of [stdin, stdout, stderr]) pipe.destroy();
  }
  await closed;
  const exitCode = ending === 'exited' ? child.exitCode : null;
  return { ending, exitCode, signal: child.signalCode, ...kept.read(), durationMs };
}

/** Starts a program in a session of its own. Rejects with the system's error if it cannot be started. */
export async function startChild(
  supervisor: Supervisor,
  env: Environment,
  request: RunRequest,
  consume: LineConsumer | null,
): Promise<Child> {
  const [program = '', ...args] = request.argv;
  const mark = supervisor.newMark(request.owner);
  const child = spawn(program, args, { cwd: request.cwd, env: childEnvironment(env, request, mark), detached: true });
  if (child.pid === undefined) throw (await once(child, 'error'))[0];
  child.on('error', () => {});
  const stopping = new AbortController();
  const result = watch(child, request, consume, stopping.signal, supervisor.follow(mark, child.pid));
  return { result, stop: () => stopping.abort() };
}
