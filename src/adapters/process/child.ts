import { existsSync } from 'node:fs';
import type { RunRequest, RunResult } from '../../services/runner.ts';
import { childEnvironment, type Environment } from './environment.ts';
import { KeptOutput } from './kept-output.ts';
import { type Launched, launch } from './launch.ts';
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
  { child, stdout, stderr, exited }: Launched,
  request: RunRequest,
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

function notStarted({ argv, cwd }: RunRequest, cause: Error): RunResult {
  const reason = existsSync(cwd) ? cause.message : `there is no folder ${cwd}`;
  const output = `Cannot start ${argv[0]}: ${reason}\n`;
  return { ending: 'not_found', exitCode: null, signal: null, output, truncated: false, durationMs: 0 };
}

export async function startChild(
  supervisor: Supervisor,
  env: Environment,
  request: RunRequest,
  consume: LineConsumer | null,
): Promise<Child> {
  const mark = supervisor.newMark(request.owner);
  const launched = await launch(request, childEnvironment(env, request, mark));
  if (launched instanceof Error) return { result: Promise.resolve(notStarted(request, launched)), stop: () => {} };
  const stopping = new AbortController();
  const result = watch(launched, request, consume, stopping.signal, supervisor.follow(mark, launched.pid));
  return { result, stop: () => stopping.abort() };
}
