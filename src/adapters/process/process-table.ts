import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, readSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { withFile } from '../filesystem/atomic-write.ts';
import { LINEAGE } from './environment.ts';

/** A process that is still running. Zombies are left out: they do nothing and cannot be ended. */
export interface LiveProcess {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  /** When it started, in the table's own unit. */
  readonly started: number;
  /** Differs between two processes that had the same pid. Made of letters, digits and dashes. */
  readonly identity: string;
  /** The runs that it descends from, as far as its environment tells. */
  readonly marks: ReadonlyArray<string>;
}

export interface ProcessTable {
  readonly find: (pid: number) => Promise<LiveProcess | null>;
  /** Every process that started at `since` or later. */
  readonly list: (since: number) => Promise<ReadonlyArray<LiveProcess>>;
}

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
    line = withFile(`/proc/${pid}/stat`, 'r', (file) => buffer.toString('latin1', 0, readSync(file, buffer)));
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
function procTable(): ProcessTable {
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

const COLUMNS = ['pid', 'ppid', 'pgid', 'stat', 'lstart', 'command'].flatMap((name) => ['-o', `${name}=`]);
const ROW = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(\w{3} \w{3} +\d+ [\d:]{8} \d{4})(.*)$/;
const PS_MARKS = new RegExp(` ${LINEAGE}=(\\S+)`, 'g');

function parseRow(row: string): LiveProcess[] {
  const [, pid, parent, group, state, start, commandAndEnvironment = ''] = ROW.exec(row) ?? [];
  if (!state || state.startsWith('Z')) return [];
  const started = Date.parse(`${start} UTC`) / 1000;
  const marks = [...commandAndEnvironment.matchAll(PS_MARKS)].at(-1)?.[1]?.split(',') ?? [];
  return [
    { pid: Number(pid), parent: Number(parent), group: Number(group), started, identity: `${pid}-${started}`, marks },
  ];
}

const ps = (selection: ReadonlyArray<string>): Promise<LiveProcess[]> =>
  new Promise((resolve, reject) => {
    const withEnvironment = process.platform === 'darwin' ? '-wwE' : 'wwe';
    const options = { env: { LC_ALL: 'C', TZ: 'UTC' }, maxBuffer: 1 << 28 };
    execFile('/bin/ps', [withEnvironment, ...selection, ...COLUMNS], options, (error, stdout) => {
      // Status 1 says that no process matched.
      if (error && error.code !== 1) reject(error);
      else resolve(stdout.split('\n').flatMap(parseRow));
    });
  });

/** The process table where there is no `/proc`, as on macOS. */
export const psTable = (): ProcessTable => ({
  find: async (pid) => (await ps(['-p', String(pid)]))[0] ?? null,
  list: async (since) => (await ps(['-A'])).filter(({ started }) => started >= since),
});

export const systemTable = process.platform === 'linux' ? procTable : psTable;
