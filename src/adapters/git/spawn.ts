import { type ChildProcess, spawn } from 'node:child_process';
import type { Environment } from '../process/environment.ts';

export interface Call {
  readonly args: ReadonlyArray<string>;
  readonly cwd: string;
  readonly env: Environment;
  readonly input: string | Uint8Array | undefined;
  /** Keeps the terminal. Otherwise git has a process group of its own. */
  readonly attached: boolean;
}

export type Ending =
  | { readonly status: number | null; readonly signal: string | null; readonly stdout: Buffer; readonly stderr: string }
  | { readonly code: string | undefined; readonly message: string };

/** Gives a function that ends the call early. */
export type Start = (call: Call, ended: (ending: Ending) => void) => () => void;

/** It names nothing outside itself, because the deputy runs its text. */
function launch(
  start: typeof spawn,
  { args, cwd, env, input, attached }: Call,
  ended: (ending: Ending) => void,
): () => void {
  const fail = ({ code, message }: NodeJS.ErrnoException): void => ended({ code, message });
  try {
    const child = start('git', args, { cwd, env, detached: !attached });
    const [out, said]: [Buffer[], Buffer[]] = [[], []];
    child.on('error', fail);
    child.stdout.on('data', (chunk: Buffer) => out.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => said.push(chunk));
    child.on('close', (status, signal) =>
      ended({ status, signal, stdout: Buffer.concat(out), stderr: Buffer.concat(said).toString() }),
    );
    // A git that stops reading says why in its exit status.
    child.stdin.on('error', () => {}).end(input);
    return () => child.kill();
  } catch (cause) {
    fail(cause as NodeJS.ErrnoException);
    return () => {};
  }
}

const DEPUTY = `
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

const CALLS_BEFORE_DEPUTY = 200;
const IDLE_MS = 10_000;

/**
 * Starting a program stops Node's one thread for a time that grows with its memory, which kept a campaign's jobs waiting
 * for each other. So after many calls a small process starts git instead. It ends with this one, or when left idle.
 */
export function deputizing(callsBefore: number): Start {
  const waiting = new Map<number, (ending: Ending) => void>();
  let deputy: { readonly child: ChildProcess; readonly idle: NodeJS.Timeout } | null = null;
  let calls = 0;

  function settle(id: number, ending: Ending): void {
    const ended = waiting.get(id);
    waiting.delete(id);
    if (!waiting.size) deputy?.child.channel?.unref();
    deputy?.idle.refresh();
    ended?.(ending);
  }

  function appoint(): NonNullable<typeof deputy> {
    const child = spawn(process.execPath, ['-e', DEPUTY], {
      cwd: '/',
      env: {},
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
    });
    const dismiss = (): void => {
      if (deputy?.child !== child) return;
      deputy = null;
      child.kill();
      for (const id of waiting.keys()) settle(id, { code: undefined, message: 'the process that ran it has ended' });
    };
    child.on('message', ({ id, ending }: { id: number; ending: Ending }) => settle(id, ending));
    child.on('error', dismiss).on('disconnect', dismiss).unref();
    return { child, idle: setTimeout(() => waiting.size || dismiss(), IDLE_MS).unref() };
  }

  return (call, ended) => {
    const id = ++calls;
    if (id <= callsBefore || call.attached) return launch(spawn, call, ended);
    deputy ??= appoint();
    const { child } = deputy;
    waiting.set(id, ended);
    child.channel?.ref();
    child.send({ id, call });
    return () => child.connected && child.send({ id });
  };
}

export const startGit: Start = deputizing(CALLS_BEFORE_DEPUTY);
