import { type ChildProcess, spawn } from 'node:child_process';
import type { Environment } from '../process/environment.ts';

interface SpawnRequest {
  readonly args: ReadonlyArray<string>;
  readonly cwd: string;
  readonly env: Environment;
  readonly input: string | Uint8Array | undefined;
  /** Keeps the terminal. Otherwise git has a process group of its own. */
  readonly attached: boolean;
}

export type GitExit =
  | { readonly status: number | null; readonly signal: string | null; readonly stdout: Buffer; readonly stderr: string }
  | { readonly code: string | undefined; readonly message: string };

/** Gives a function that ends the call early. */
type StartGit = (call: SpawnRequest, ended: (ending: GitExit) => void) => () => void;

/** It names nothing outside itself, because the spawner runs its text. */
function launch(
  start: typeof spawn,
  { args, cwd, env, input, attached }: SpawnRequest,
  ended: (ending: GitExit) => void,
): () => void {
  const fail = ({ code, message }: NodeJS.ErrnoException): void => ended({ code, message });
  try {
    const child = start('git', args, { cwd, env, detached: !attached });
    const [out, errors]: [Buffer[], Buffer[]] = [[], []];
    child.on('error', fail);
    child.stdout.on('data', (chunk: Buffer) => out.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => errors.push(chunk));
    child.on('close', (status, signal) =>
      ended({ status, signal, stdout: Buffer.concat(out), stderr: Buffer.concat(errors).toString() }),
    );
    // A git that stops reading says why in its exit status.
    child.stdin.on('error', () => {}).end(input);
    return () => {
      try {
        // The whole group, since git leaves behind an ssh that hangs.
        if (child.pid) process.kill(attached ? child.pid : -child.pid);
      } catch {
        // It has ended already.
      }
    };
  } catch (cause) {
    fail(cause as NodeJS.ErrnoException);
    return () => {};
  }
}

const SPAWNER = `
const { spawn } = require('node:child_process');
const stops = new Map();
process.on('disconnect', () => process.exit());
process.on('message', ({ id, call }) => {
  if (!call) return stops.get(id)?.();
  stops.set(id, (${launch})(spawn, call, (ending) => {
    stops.delete(id);
    process.send({ id, ending }, () => {});
  }));
});`;

const CALLS_BEFORE_SPAWNER = 60;
const IDLE_MS = 10_000;

/**
 * Starting a program stops Node's one thread for a time that grows with its memory, which kept a campaign's jobs waiting
 * for each other. So after many calls a small process starts git instead. It ends with this one, or when left idle.
 */
export function gitStarter(callsBefore: number): StartGit {
  const waiting = new Map<number, (ending: GitExit) => void>();
  let spawner: { readonly child: ChildProcess; readonly idle: NodeJS.Timeout } | null = null;
  let calls = 0;

  function settle(id: number, ending: GitExit): void {
    const ended = waiting.get(id);
    waiting.delete(id);
    if (!waiting.size) spawner?.child.channel?.unref();
    spawner?.idle.refresh();
    ended?.(ending);
  }

  function startSpawner(): NonNullable<typeof spawner> {
    const child = spawn(process.execPath, ['-e', SPAWNER], {
      cwd: '/',
      env: {},
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
    });
    const stop = (): void => {
      if (spawner?.child !== child) return;
      spawner = null;
      child.kill();
      for (const id of waiting.keys()) settle(id, { code: undefined, message: 'the process that ran it has ended' });
    };
    child.on('message', ({ id, ending }: { id: number; ending: GitExit }) => settle(id, ending));
    child.on('error', stop).on('disconnect', stop).unref();
    return { child, idle: setTimeout(() => waiting.size || stop(), IDLE_MS).unref() };
  }

  return (call, ended) => {
    const id = ++calls;
    if (id <= callsBefore || call.attached) return launch(spawn, call, ended);
    spawner ??= startSpawner();
    const { child } = spawner;
    waiting.set(id, ended);
    child.channel?.ref();
    child.send({ id, call });
    return () => child.connected && child.send({ id });
  };
}

export const startGit: StartGit = gitStarter(CALLS_BEFORE_SPAWNER);
