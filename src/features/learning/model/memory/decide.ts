import * as Arr from 'effect/Array';
import * as Either from 'effect/Either';
import { type Issue, issue } from '../../../../core/issue.ts';
import { DAY_MS } from '../../../sessions/model/trace/turns.ts';
import { ratingKey, type Texts } from '../collection.ts';
import {
  hasLapsed,
  isOpen,
  type Memories,
  type MemoryEvent,
  type MemoryOutcome,
  type MemoryRecord,
  statusAt,
  textOf,
} from './ledger.ts';
import { contradicts, gistOf, isComparable } from './meaning.ts';

/** So many negative ratings in a row quarantine a memory. */
export const STRIKES = 3;

export interface MemoryRating {
  readonly ids: ReadonlyArray<string>;
  readonly outcome: MemoryOutcome;
  /** The same rating from the same origin counts once. `null` for the operator's own, which always counts. */
  readonly origin: string | null;
}

/** An ID that names no memory is passed over, since it may have been deleted after it was injected. */
export function rate({ byId, ratings }: Memories, { ids, outcome, origin }: MemoryRating): MemoryEvent[] {
  const isNew = (id: string): boolean => origin === null || !ratings.has(ratingKey(id, outcome, origin));
  const rated = [...new Set(ids)].filter(isNew).flatMap((id) => byId.get(id) ?? []);
  if (rated.length === 0) return [];
  const rating: MemoryEvent = { type: 'memories_rated', data: { ids: rated.map(({ id }) => id), outcome, origin } };
  const out = rated.filter(({ status, strikes }) => status === 'active' && strikes + 1 >= STRIKES).map(({ id }) => id);
  return outcome === 'negative' && out.length
    ? [
        rating,
        { type: 'memories_withdrawn', data: { ids: out, status: 'quarantined', reason: 'feedback', into: null } },
      ]
    : [rating];
}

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

const STATE_IT = 'If it should be remembered, state it yourself with `assay memory add`.';

/** The memories of its own scope that it replaces, or why it cannot be made active. */
export function supersededBy(
  memory: MemoryRecord,
  { byId }: Memories,
  texts: Texts,
  nowMs: number,
): Either.Either<ReadonlyArray<string>, ReadonlyArray<Issue>> {
  const text = textOf(memory, texts);
  const refuse = (why: string) => Either.left([issue('invalid_input', `Memory ${memory.id} ${why}.`, STATE_IT)]);
  if (text === null) return refuse('has no stored text');
  if (memory.reasons.includes('dangerous')) return refuse('holds a dangerous instruction');
  const isRival = (other: MemoryRecord): boolean => {
    if (memory.reasons.includes('conflict') && memory.related.includes(other.id)) return true;
    // The operator's own statements may disagree with each other.
    if (memory.by === 'operator' && other.by === 'operator') return false;
    const said = textOf(other, texts) ?? '';
    return isComparable(text, said) && contradicts(text, said);
  };
  const peers = [...byId.values()].filter(
    (other) => other !== memory && other.project === memory.project && statusAt(other, nowMs) === 'active',
  );
  return Either.right(peers.filter(isRival).map(({ id }) => id));
}
