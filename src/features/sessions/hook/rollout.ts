import { closeSync, openSync, readSync } from 'node:fs';
import { type Execution, executionIn } from '../model/hook/tools.ts';
import { statOf } from './disk.ts';

/** The call has just ended, so its line is near the end. It holds the output, and may be long. */
const WINDOWS = [2 ** 16, 2 ** 20, 2 ** 23];

function tailOf(path: string, size: number, bytes: number): Buffer {
  const [file, tail] = [openSync(path, 'r'), Buffer.allocUnsafe(Math.min(size, bytes))];
  try {
    return tail.subarray(0, readSync(file, tail, 0, tail.length, size - tail.length));
  } finally {
    closeSync(file);
  }
}

function executionAmong(lines: Buffer, callId: string): Execution | null {
  const quoted = JSON.stringify(callId);
  for (let at = lines.lastIndexOf(quoted); at > 0; ) {
    const [start, end] = [lines.lastIndexOf('\n', at) + 1, lines.indexOf('\n', at)];
    const execution = executionIn(lines.toString('utf8', start, end < 0 ? undefined : end), callId);
    if (execution || !start) return execution;
    at = lines.lastIndexOf(quoted, start - 1);
  }
  return null;
}

/** `null` if the rollout does not say, as for a command that still runs or a session that keeps none. */
export function findExecution(rollout: string, callId: string): Execution | null {
  const stat = statOf(rollout);
  if (!stat?.isFile()) return null;
  for (const bytes of WINDOWS) {
    const execution = executionAmong(tailOf(rollout, stat.size, bytes), callId);
    if (execution || bytes >= stat.size) return execution;
  }
  return null;
}
