import * as Arr from 'effect/Array';
import { DAY_MS } from '../../../sessions/model/trace/turns.ts';
import type { Texts } from '../knowledge/collection.ts';
import { textOf } from './collection.ts';
import type { MemoryEvent } from './events.ts';
import { gistOf } from './meaning.ts';
import { hasLapsed, isOpen, type Memories, type MemoryRecord, statusAt } from './state.ts';

interface Merger {
  readonly into: string;
  readonly ids: ReadonlyArray<string>;
}

export interface Upkeep {
  readonly expired: ReadonlyArray<string>;
  readonly merged: ReadonlyArray<Merger>;
}

/** A clock that was wrong can have dated the last time ahead, which must not put the next one off for ever. */
export const isDue = ({ byId, governedAt }: Memories, nowMs: number): boolean =>
  byId.size > 0 && (governedAt === null || Math.abs(nowMs - Date.parse(governedAt)) >= DAY_MS);

export const lapsedIn = (memories: ReadonlyArray<MemoryRecord>, nowMs: number): string[] =>
  memories.filter((memory) => isOpen(memory) && hasLapsed(memory, nowMs)).map(({ id }) => id);

const lifeOf = ({ expires_ms }: MemoryRecord): number => expires_ms ?? Number.MAX_SAFE_INTEGER;

/** The one to keep comes first: the longest lived, then a preference, then the operator's own, then the oldest. */
const byWorth = (a: MemoryRecord, b: MemoryRecord): number =>
  lifeOf(b) - lifeOf(a) ||
  Number(b.kind === 'preference') - Number(a.kind === 'preference') ||
  Number(b.by === 'operator') - Number(a.by === 'operator');

/** Active memories of one scope with one gist. `mayGo` says which of them may be merged into another. */
export function mergersIn(
  memories: ReadonlyArray<MemoryRecord>,
  texts: Texts,
  nowMs: number,
  mayGo: (memory: MemoryRecord) => boolean,
): Merger[] {
  const keyOf = (memory: MemoryRecord): string =>
    `${memory.project}\n${gistOf(textOf(memory, texts) ?? '') || memory.id}`;
  const active = memories.filter((memory) => statusAt(memory, nowMs) === 'active');
  return Object.values(Arr.groupBy(active, keyOf)).flatMap((alike) => {
    const [kept, ...others] = alike.toSorted(byWorth);
    const ids = others.filter(mayGo).map(({ id }) => id);
    return kept && ids.length ? [{ into: kept.id, ids }] : [];
  });
}

export const upkeepEvents = ({ expired, merged }: Upkeep): MemoryEvent[] =>
  [
    { ids: expired, status: 'expired', reason: 'expired', into: null } as const,
    ...merged.map((merger) => ({ ...merger, status: 'merged', reason: 'duplicate' }) as const),
  ]
    .filter(({ ids }) => ids.length > 0)
    .map((data) => ({ type: 'memories_withdrawn', data }));
