import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import type { RunRequest } from '../../services/runner.ts';
import { openInput, openPipe } from './stdio.ts';

/** Failures to start that say nothing about the program. */
const EXHAUSTION = new Set(['EAGAIN', 'EMFILE', 'ENFILE', 'ENOMEM']);

const CHUNK_BYTES = 64 * 1024;

export interface Launched {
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
export async function launch(request: RunRequest, env: Record<string, string>): Promise<Launched | Error> {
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
