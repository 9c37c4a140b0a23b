import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import * as path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fingerprint } from '../../core/digest.ts';
import type { LiveProcess, ProcessTable } from './process-table.ts';

const GRACE_MS = 1000;
/** A process stuck in the kernel outlasts even SIGKILL. It runs no more code, so there is no need to wait for it. */
const KILL_WAIT_MS = 2000;
const POLL_MS = 10;

/** What tells a run's processes from all others. */
interface FamilyFilter {
  readonly marks: ReadonlySet<string>;
  /** Processes once seen in the family. They stay in it, whatever they shed later. */
  readonly identities: Set<string>;
  /** A process group that is known to be the family's, even when its leader has gone. */
  readonly group: number | null;
  /** No member started before this. */
  readonly since: number;
}

/** Finds the living members, and adds them to `filter.identities`. */
async function findFamily(table: ProcessTable, filter: FamilyFilter): Promise<LiveProcess[]> {
  const candidates = (await table.list(filter.since)).filter(({ pid }) => pid !== process.pid);
  const members = new Map<number, LiveProcess>();
  const belongs = ({ identity, marks, parent, group }: LiveProcess): boolean =>
    filter.identities.has(identity) ||
    marks.some((mark) => filter.marks.has(mark)) ||
    group === filter.group ||
    members.has(group) ||
    members.has(parent);
  for (let size = -1; size !== members.size; ) {
    size = members.size;
    for (const candidate of candidates) if (belongs(candidate)) members.set(candidate.pid, candidate);
  }
  for (const { identity } of members.values()) filter.identities.add(identity);
  return [...members.values()];
}

function signalAll(members: ReadonlyArray<LiveProcess>, signal: NodeJS.Signals): void {
  for (const { pid } of members) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended by itself, or it runs as another user.
    }
  }
}

/** SIGTERM, a short grace, then SIGKILL. Resolves to the number of processes that were found at first. */
async function endFamily(table: ProcessTable, filter: FamilyFilter, wrapper?: number): Promise<number> {
  let members = await findFamily(table, filter);
  const found = members.length;
  // Only once: what a member starts in order to clean up is left to finish within the grace.
  signalAll(
    members.filter(({ pid }) => pid !== wrapper),
    'SIGTERM',
  );
  const killAtMs = performance.now() + GRACE_MS;
  // Soon at first, since a sandbox's last process is already on its way out.
  for (let late = false, waitMs = 1; members.length > 0 && !late; waitMs = Math.min(2 * waitMs, POLL_MS)) {
    await sleep(waitMs);
    members = await findFamily(table, filter);
    if (performance.now() >= killAtMs) signalAll(members, 'SIGKILL');
    late = performance.now() >= killAtMs + KILL_WAIT_MS;
  }
  return found;
}

const SCAN_INTERVAL_MS = 1000;

/**
 * Keeps track of whose processes are whose.
 *
 * Each run has a mark, `<repository and owner>.<supervising process>.<random>`, which its program gets in the
 * environment. So a child can be traced from its first instruction, with nothing written anywhere. Processes that
 * drop their environment are traced by a list of identities, kept in a file that is named after the mark.
 */
export class Supervisor {
  private readonly lists: string;

  private constructor(
    private readonly table: ProcessTable,
    private readonly store: string,
    private readonly self: LiveProcess,
  ) {
    this.lists = path.join(store, 'processes');
  }

  static async open(table: ProcessTable, store: string): Promise<Supervisor> {
    const self = await table.find(process.pid);
    if (!self) throw new Error('the process table cannot be read');
    return new Supervisor(table, store, self);
  }

  newMark(owner: string): string {
    return `${this.ownerKey(owner)}.${this.self.identity}.${randomBytes(6).toString('hex')}`;
  }

  /** Follows a program that leads its own process group. The returned function ends it and all its descendants. */
  follow(mark: string, pid: number, isWrapper = false): () => Promise<void> {
    const filter: FamilyFilter = {
      marks: new Set([mark]),
      identities: new Set(),
      group: pid,
      since: this.self.started,
    };
    const listed = new Set<string>();
    const addToList = (members: ReadonlyArray<LiveProcess>): void => {
      const added = members.map(({ identity }) => identity).filter((identity) => !listed.has(identity));
      if (added.length === 0) return;
      mkdirSync(this.lists, { recursive: true });
      appendFileSync(path.join(this.lists, mark), `${added.join('\n')}\n`);
      for (const identity of added) listed.add(identity);
    };
    // The list only backs up the mark, so a full disk does not stop a run here.
    const attempt = (members: Promise<ReadonlyArray<LiveProcess>>): Promise<void> =>
      members.then(addToList).catch(() => {});
    let scan = attempt(this.table.find(pid).then((leader) => (leader ? [leader] : [])));
    const timer = setInterval(() => {
      scan = scan.then(() => attempt(findFamily(this.table, filter)));
    }, SCAN_INTERVAL_MS);
    return async () => {
      clearInterval(timer);
      await scan;
      await endFamily(this.table, filter, isWrapper ? pid : undefined);
      if (listed.size > 0) this.discardList(mark);
    };
  }

  /** Ends this owner's runs whose supervising process has died, and counts the processes. */
  async reap(owner: string): Promise<number> {
    const processes = await this.table.list(0);
    const living = new Set(processes.map(({ identity }) => identity));
    const key = this.ownerKey(owner);
    const isAbandoned = (mark: string): boolean => {
      const [ownerKey, supervisor = ''] = mark.split('.');
      return ownerKey === key && !living.has(supervisor);
    };
    const lists = existsSync(this.lists) ? readdirSync(this.lists).filter(isAbandoned) : [];
    const marks = new Set([...lists, ...processes.flatMap((entry) => entry.marks).filter(isAbandoned)]);
    if (marks.size === 0) return 0;
    const identities = new Set(lists.flatMap((mark) => readFileSync(path.join(this.lists, mark), 'utf8').split('\n')));
    const count = await endFamily(this.table, { marks, identities, group: null, since: 0 });
    for (const mark of lists) this.discardList(mark);
    return count;
  }

  private ownerKey(owner: string): string {
    return fingerprint([this.store, owner]).slice(0, 16);
  }

  private discardList(mark: string): void {
    try {
      rmSync(path.join(this.lists, mark));
    } catch {
      // A list of processes that have ended matches nothing.
    }
  }
}
