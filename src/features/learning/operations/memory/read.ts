import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { failure } from '../../../../core/errors.ts';
import { requireHome } from '../../../../engine/home.ts';
import type { Program } from '../../../../engine/program.ts';
import { MEMORIES } from '../../model/memory/collection.ts';
import type { MemoryKind, MemoryScope, MemoryStatus } from '../../model/memory/events.ts';
import { statusAt } from '../../model/memory/state.ts';
import { DEFAULT_HITS } from '../../model/memory/statements.ts';
import { instantOf, type Memory, memoryOf, scopeOf } from '../../model/memory/view.ts';
import { readCollection, searchCollection } from '../knowledge/collection.ts';
import { findMemory, type MemoryReach, type MemoryTarget, within } from './store.ts';

export type { MemoryReach, MemoryTarget } from './store.ts';

export interface MemoryHit extends Pick<Memory, 'id' | 'scope' | 'project' | 'standing' | 'created_at' | 'expires_at'> {
  readonly text: string;
  readonly kind: string;
  /** Higher is better. It compares only the hits of one search. */
  readonly score: number;
}

/** The active memories of this project and of the user, best first. Nothing in the query is syntax. */
export const searchMemories = (
  query: string,
  { limit = DEFAULT_HITS }: { readonly limit?: number } = {},
): Program<{ readonly memories: ReadonlyArray<MemoryHit> }> =>
  Effect.gen(function* () {
    if (!(Number.isSafeInteger(limit) && limit > 0)) {
      return yield* failure('invalid_input', `${limit} is not a limit.`, 'Give a whole number, 1 or more.');
    }
    const { project } = yield* requireHome;
    const hits = yield* searchCollection(MEMORIES, { text: query, project, limit, relevantOnly: false });
    const memories = hits.map((hit) => ({
      id: hit.id,
      text: hit.text,
      kind: hit.kind,
      scope: scopeOf(hit.project),
      project: hit.project,
      score: hit.score,
      standing: hit.standing,
      created_at: new Date(hit.atMs).toISOString(),
      expires_at: instantOf(hit.expiresMs),
    }));
    return { memories };
  });

export interface MemoryFilter extends MemoryReach {
  /** The default is `active`. */
  readonly status?: MemoryStatus | 'all';
  readonly scope?: MemoryScope;
  readonly kind?: MemoryKind;
  /** Only so many, the latest. The default is all. */
  readonly limit?: number;
}

export interface MemoryPage {
  /** The latest first. */
  readonly memories: ReadonlyArray<Memory>;
  /** Counts those beyond the limit too. */
  readonly total: number;
}

export const listMemories = (filter: MemoryFilter = {}): Program<MemoryPage> =>
  Effect.gen(function* () {
    const { status = 'active', scope, kind, limit } = filter;
    const [{ state, text }, nowMs] = [yield* readCollection(MEMORIES), yield* Clock.currentTimeMillis];
    const found = (yield* within(state, filter)).filter(
      (memory) =>
        (status === 'all' || statusAt(memory, nowMs) === status) &&
        (!scope || scopeOf(memory.project) === scope) &&
        (!kind || memory.kind === kind),
    );
    const page = found.toReversed().slice(0, limit);
    return { memories: page.map((memory) => memoryOf(memory, text, nowMs)), total: found.length };
  });

/** `listMemories`, whose default is what waits for the operator. */
export const memoryQueue = (filter: MemoryFilter = {}): Program<MemoryPage> =>
  listMemories({ ...filter, status: filter.status ?? 'quarantined' });

export interface ShownMemory {
  readonly memory: Memory;
  /** Those that it names as related, and those that name it. */
  readonly related: ReadonlyArray<Memory>;
  /** The events about it, oldest first. */
  readonly history: ReadonlyArray<{ readonly at: string; readonly type: string; readonly summary: string }>;
}

export const showMemory = (target: MemoryTarget): Program<ShownMemory> =>
  Effect.gen(function* () {
    const [{ state, events, text }, nowMs] = [yield* readCollection(MEMORIES), yield* Clock.currentTimeMillis];
    const memory = yield* findMemory(state, target);
    const related = (yield* within(state, target)).filter(
      (other) => memory.related.includes(other.id) || other.related.includes(memory.id),
    );
    return {
      memory: memoryOf(memory, text, nowMs),
      related: related.map((other) => memoryOf(other, text, nowMs)),
      history: events
        .filter(({ data }) => JSON.stringify(data).includes(`"${memory.id}`))
        .map((event) => ({ at: event.at, type: event.type, summary: MEMORIES.kind.narrate(event) })),
    };
  });
