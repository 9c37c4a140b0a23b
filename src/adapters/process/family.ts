import { setTimeout as sleep } from 'node:timers/promises';
import type { LiveProcess, ProcessTable } from './process-table.ts';

const GRACE_MS = 1000;
/** A process stuck in the kernel outlasts even SIGKILL. It runs no more code, so there is no need to wait for it. */
const KILL_WAIT_MS = 2000;
const POLL_MS = 10;

/** What tells a run's processes from all others. */
export interface FamilyTraits {
  readonly marks: ReadonlySet<string>;
  /** Processes once seen in the family. They stay in it, whatever they shed later. */
  readonly identities: Set<string>;
  /** A process group that is known to be the family's, even when its leader has gone. */
  readonly group: number | null;
  /** No member started before this. */
  readonly since: number;
}

/** Finds the living members, and adds them to `traits.identities`. */
export async function findFamily(table: ProcessTable, traits: FamilyTraits): Promise<LiveProcess[]> {
  const candidates = (await table.list(traits.since)).filter(({ pid }) => pid !== process.pid);
  const members = new Map<number, LiveProcess>();
  const belongs = ({ identity, marks, parent, group }: LiveProcess): boolean =>
    traits.identities.has(identity) ||
    marks.some((mark) => traits.marks.has(mark)) ||
    group === traits.group ||
    members.has(group) ||
    members.has(parent);
  for (let size = -1; size !== members.size; ) {
    size = members.size;
    for (const candidate of candidates) if (belongs(candidate)) members.set(candidate.pid, candidate);
  }
  for (const { identity } of members.values()) traits.identities.add(identity);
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
export async function endFamily(table: ProcessTable, traits: FamilyTraits): Promise<number> {
  let members = await findFamily(table, traits);
  const found = members.length;
  // Only once: what a member starts in order to clean up is left to finish within the grace.
  signalAll(members, 'SIGTERM');
  const killAtMs = performance.now() + GRACE_MS;
  for (let late = false; members.length > 0 && !late; ) {
    await sleep(POLL_MS);
    members = await findFamily(table, traits);
    if (performance.now() >= killAtMs) signalAll(members, 'SIGKILL');
    late = performance.now() >= killAtMs + KILL_WAIT_MS;
  }
  return found;
}
