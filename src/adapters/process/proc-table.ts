import { closeSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { LINEAGE } from './environment.ts';
import type { LiveProcess, ProcessTable } from './process-table.ts';

const KERNEL_THREAD_FLAG = 0x200000;
const EXEC_WAIT_MS = 50;
const LISTING_ROUNDS = 4;
const MARKS = new RegExp(`(?:^|\0)${LINEAGE}=([^\0]*)`);

/** `null` if the process has gone or is another user's. */
function readProc(file: string): string | null {
  try {
    return readFileSync(`/proc/${file}`, 'latin1');
  } catch {
    return null;
  }
}

/** Every run reads this file for every process, so it takes one read into a shared buffer. */
function readStatus(pid: number, buffer: Buffer) {
  let line: string;
  try {
    const file = openSync(`/proc/${pid}/stat`, 'r');
    try {
      line = buffer.toString('latin1', 0, readSync(file, buffer));
    } finally {
      closeSync(file);
    }
  } catch {
    return null;
  }
  // The program's name comes before these fields, in parentheses, and may itself hold any character.
  const fields = line.slice(line.lastIndexOf(')') + 2).split(' ', 20);
  const [state, parent, group] = fields;
  if (state === 'Z' || state === 'X' || Number(fields[6]) & KERNEL_THREAD_FLAG) return null;
  const busy = state === 'R' || state === 'D';
  return { busy, parent: Number(parent), group: Number(group), started: Number(fields[19]) };
}

/** Linux's process table, read from `/proc`. */
export function procTable(): ProcessTable {
  const buffer = Buffer.alloc(1024);
  // Start times count from boot, so they are unique only within one.
  const boot = readProc('sys/kernel/random/boot_id')?.slice(0, 8) ?? '';

  /** In the middle of an `exec` the environment reads as empty, so a busy process gets a moment to finish. */
  async function readMarks(pid: number): Promise<string[]> {
    let environment = readProc(`${pid}/environ`);
    for (let waitedMs = 0, busy = true; environment === '' && busy && waitedMs < EXEC_WAIT_MS; waitedMs++) {
      busy = readStatus(pid, buffer)?.busy ?? false;
      if (busy) await sleep(1);
      environment = readProc(`${pid}/environ`);
    }
    return environment?.match(MARKS)?.[1]?.split(',') ?? [];
  }

  async function find(pid: number, since = 0): Promise<LiveProcess | null> {
    const status = readStatus(pid, buffer);
    if (!status || status.started < since) return null;
    const { parent, group, started } = status;
    return { pid, parent, group, started, identity: `${pid}-${started}-${boot}`, marks: await readMarks(pid) };
  }

  /** A daemon forks and exits between the listing and the reading, so list again until nothing is new. */
  async function list(since: number): Promise<LiveProcess[]> {
    const seen = new Set<number>();
    const found: LiveProcess[] = [];
    for (let round = 0; round < LISTING_ROUNDS; round++) {
      const pids = readdirSync('/proc')
        .map(Number)
        .filter((pid) => pid > 0 && !seen.has(pid));
      if (pids.length === 0) break;
      for (const pid of pids) {
        seen.add(pid);
        const entry = await find(pid, since);
        if (entry) found.push(entry);
      }
    }
    return found;
  }

  return { find, list };
}
