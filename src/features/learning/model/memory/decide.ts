import * as Arr from 'effect/Array';
import * as Either from 'effect/Either';
import type { Decision } from '../../../../core/ledger/decider.ts';
import { type CommandOf, type CommandRules, record, refuse } from '../../../../core/ledger/decider.ts';
import { DAY_MS } from '../../../sessions/model/trace/turns.ts';
import { type Collection, type Deciding, deciderOf, ratingKey, type Texts } from '../collection.ts';
import type { SearchEntry } from '../entry.ts';
import type { Erasure } from './erasure.ts';
import {
  evolveMemories,
  hasExpired,
  isOpen,
  type MEMORY_EVENTS,
  MEMORY_STREAM,
  type Memories,
  type MemoryEvent,
  type MemoryOutcome,
  type MemoryReason,
  type MemoryRecord,
  memoriesSeen,
  NO_MEMORIES,
  standingOf,
  statusAt,
  textOf,
} from './ledger.ts';
import { contradicts, gistOf, isComparable } from './meaning.ts';
import { type Extraction, type MemoryCandidate, reviewAll } from './review.ts';

export type MemoryTerms = Pick<MemoryRecord, 'kind' | 'project' | 'expires_ms'>;

type MemoryDecision = Decision<MemoryEvent>;
type Withdrawn = (typeof MEMORY_EVENTS)['memories_withdrawn']['data']['Type'];

const withdraw = (
  ids: ReadonlyArray<string>,
  status: Withdrawn['status'],
  reason: MemoryReason,
  into: string | null = null,
): MemoryEvent | false => ids.length > 0 && { type: 'memories_withdrawn', data: { ids, status, reason, into } };

/** The IDs of the active memories of one scope, by their text. */
export const activeIn = (
  { state, text, nowMs }: Omit<Deciding<Memories>, 'keep'>,
  project: string | null,
): ReadonlyMap<string, string> =>
  new Map(
    [...state.byId.values()]
      .filter((memory) => memory.project === project && statusAt(memory, nowMs) === 'active')
      .map((memory) => [textOf(memory, text) ?? '', memory.id]),
  );

/** Only an exact copy is a duplicate: statements that are alike, or that disagree, are the operator's to make. */
function addStated(now: Deciding<Memories>, stated: { terms: MemoryTerms; texts: string[] }): MemoryDecision {
  const known = activeIn(now, stated.terms.project);
  const texts = [...new Set(stated.texts.map((text) => text.toWellFormed()))]
    .filter((text) => !known.has(text))
    .map(now.keep);
  return record(texts.length > 0 && { type: 'memories_stated', data: { ...stated.terms, texts } });
}

/** So many negative ratings in a row quarantine a memory. */
const STRIKES = 3;

export interface MemoryRating {
  readonly ids: ReadonlyArray<string>;
  readonly outcome: MemoryOutcome;
  /** The same rating from the same origin counts once. `null` for the operator's own, which always counts. */
  readonly origin: string | null;
}

/** An ID that names no memory is passed over, since it may have been deleted after it was injected. */
function rate({ state }: Deciding<Memories>, { ids, outcome, origin }: MemoryRating): MemoryDecision {
  const isNew = (id: string): boolean => origin === null || !state.ratings.has(ratingKey(id, outcome, origin));
  const rated = [...new Set(ids)].filter(isNew).flatMap((id) => state.byId.get(id) ?? []);
  if (rated.length === 0) return record();
  const rating: MemoryEvent = { type: 'memories_rated', data: { ids: rated.map(({ id }) => id), outcome, origin } };
  const out = rated.filter(({ status, strikes }) => status === 'active' && strikes + 1 >= STRIKES).map(({ id }) => id);
  return record(rating, outcome === 'negative' && withdraw(out, 'quarantined', 'feedback'));
}

/** A clock that was wrong can have dated the last time ahead, which must not put the next one off for ever. */
const isDue = ({ byId, governedAt }: Memories, nowMs: number): boolean =>
  byId.size > 0 && (governedAt === null || Math.abs(nowMs - Date.parse(governedAt)) >= DAY_MS);

function expire(memories: ReadonlyArray<MemoryRecord>, nowMs: number): MemoryEvent | false {
  const ids = memories.filter((memory) => isOpen(memory) && hasExpired(memory, nowMs)).map(({ id }) => id);
  return withdraw(ids, 'expired', 'expired');
}

const lifeOf = ({ expires_ms }: MemoryRecord): number => expires_ms ?? Number.MAX_SAFE_INTEGER;

/** The one to keep comes first: the longest lived, then a preference, then the operator's own, then the oldest. */
const byWorth = (a: MemoryRecord, b: MemoryRecord): number =>
  lifeOf(b) - lifeOf(a) ||
  Number(b.kind === 'preference') - Number(a.kind === 'preference') ||
  Number(b.by === 'operator') - Number(a.by === 'operator');

/** Active memories of one scope with one gist. `mayGo` says which of them may be merged into another. */
function merge(
  { text, nowMs }: Deciding<Memories>,
  memories: ReadonlyArray<MemoryRecord>,
  mayGo: (memory: MemoryRecord) => boolean,
): Array<MemoryEvent | false> {
  const keyOf = (memory: MemoryRecord): string =>
    `${memory.project}\n${gistOf(textOf(memory, text) ?? '') || memory.id}`;
  const active = memories.filter((memory) => statusAt(memory, nowMs) === 'active');
  return Object.values(Arr.groupBy(active, keyOf)).map((alike) => {
    const [kept, ...others] = alike.toSorted(byWorth);
    const ids = others.filter(mayGo).map(({ id }) => id);
    return withdraw(ids, 'merged', 'duplicate', kept?.id);
  });
}

const STATE_IT = 'If it should be remembered, state it yourself with `assay memory add`.';

/** It replaces the memories of its own scope that it contradicts. */
function promote(
  { state: { byId }, text: texts, nowMs }: Deciding<Memories>,
  { memory, keepOthers }: { memory: MemoryRecord; keepOthers: boolean },
): MemoryDecision {
  if (statusAt(memory, nowMs) === 'active') return record();
  const text = textOf(memory, texts);
  const turnDown = (why: string) => refuse('invalid_input', `Memory ${memory.id} ${why}.`, STATE_IT);
  if (text === null) return turnDown('has no stored text');
  if (memory.reasons.includes('dangerous')) return turnDown('holds a dangerous instruction');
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
  const supersedes = keepOthers ? [] : peers.filter(isRival).map(({ id }) => id);
  return record({ type: 'memory_promoted', data: { id: memory.id, supersedes } });
}

/** One in quarantine still waits for a person. */
function prune({ state, nowMs }: Deciding<Memories>, { olderThanDays }: { olderThanDays: number }): MemoryDecision {
  const ids = [...state.byId.values()]
    .filter((memory) => !['active', 'quarantined'].includes(statusAt(memory, nowMs)))
    .filter(({ at }) => Date.parse(at) <= nowMs - olderThanDays * DAY_MS)
    .map(({ id }) => id);
  return record(ids.length > 0 && { type: 'memories_deleted', data: { ids, unquoted: [] } });
}

export interface ExtractCommand {
  readonly candidates: ReadonlyArray<MemoryCandidate>;
  readonly extraction: Extraction;
  readonly by: 'model' | 'rules';
  readonly origin: string | null;
}

type Reach = { readonly project: string | null; readonly everywhere?: boolean };

const RULES = {
  state: addStated,
  extract: (now, { candidates, extraction, by, origin }: ExtractCommand) => {
    if (origin !== null && now.state.extracted.has(origin)) return record();
    const memories = reviewAll(candidates, now, extraction);
    return record({ type: 'memories_extracted', data: { origin, by, memories } });
  },
  promote,
  reject: (_, { memory: { id, status } }: { memory: MemoryRecord }) =>
    record(status !== 'rejected' && withdraw([id], 'rejected', 'operator')),
  rate,
  expire: ({ state, nowMs }, { project, everywhere }: Reach) =>
    record(expire(memoriesSeen(state, project, everywhere), nowMs)),
  /** A `periodic` one runs for all projects at most daily, and merges away none of the operator's own statements. */
  govern: (now, { project, everywhere, periodic }: Reach & { periodic: boolean }) => {
    if (periodic && !isDue(now.state, now.nowMs)) return record();
    const among = memoriesSeen(now.state, project, everywhere || periodic);
    const merged = merge(now, among, ({ by }) => !periodic || by !== 'operator');
    const mark = periodic && ({ type: 'memories_governed', data: {} } as const);
    // There may be too many to pass as arguments.
    return Either.right([expire(among, now.nowMs), ...merged, mark].filter((event) => event !== false));
  },
  prune,
  delete: (_, { erasure: { ids, unquoted } }: { erasure: Erasure }) =>
    record({ type: 'memories_deleted', data: { ids, unquoted } }),
} satisfies CommandRules<Deciding<Memories>, MemoryEvent>;

export type MemoryCommand = CommandOf<typeof RULES>;

function entriesOf({ byId }: Memories, texts: Texts): SearchEntry[] {
  return [...byId.values()].flatMap((memory) => {
    const { id, kind, project, status, at, expires_ms: expiresMs } = memory;
    const text = status === 'active' ? textOf(memory, texts) : null;
    if (text === null) return [];
    const standing = standingOf(memory);
    return [{ id, kind, project, title: '', text, steps: [], standing, atMs: Date.parse(at), expiresMs }];
  });
}

export const MEMORIES: Collection<Memories, MemoryCommand, MemoryEvent> = {
  kind: MEMORY_STREAM,
  decider: deciderOf(NO_MEMORIES, evolveMemories, RULES),
  textsOf: ({ byId }) =>
    [...byId.values()].flatMap(({ text, evidence }) => [text, evidence]).filter((hash) => hash !== null),
  index: { name: 'memories', entries: entriesOf },
};
