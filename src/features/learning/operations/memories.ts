import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { byIdStart } from '../../../core/by-id.ts';
import type { Source } from '../../../core/documents/source.ts';
import { errorOf, failure } from '../../../core/errors.ts';
import { redact } from '../../../core/redact.ts';
import type { Document } from '../../../engine/files.ts';
import { requireHome } from '../../../engine/home.ts';
import { secretsFor } from '../../../engine/privacy/mask.ts';
import { orRefuse, type Program } from '../../../engine/program.ts';
import { Files } from '../../../services/files.ts';
import { DAY_MS } from '../../sessions/index.ts';
import type { Held } from '../model/collection.ts';
import {
  isDue,
  lapsedIn,
  type MemoryRating,
  mergersIn,
  rate,
  supersededBy,
  type Upkeep,
  upkeepEvents,
} from '../model/memory/decide.ts';
import {
  isSeenFrom,
  MEMORIES,
  type Memories,
  type MemoryEvent,
  type MemoryKind,
  type MemoryOutcome,
  type MemoryRecord,
  type MemoryScope,
  type MemoryStatus,
  memoryId,
  statusAt,
  textOf,
} from '../model/memory/ledger.ts';
import {
  DEFAULT_HITS,
  MEMORY_LIMITS,
  parseStatements,
  type SkippedStatement,
  type Statement,
  sift,
  tooLong,
} from '../model/memory/statements.ts';
import { instantOf, type Memory, memoryOf, scopeOf } from '../model/memory/view.ts';
import { changeCollection, decideIn, isLearning, readCollection, recordIn, searchCollection } from './collection.ts';

export type HeldMemories = Held<MemoryEvent, Memories>;

export interface MemoryReach {
  /** Every project's memories. Without it, a caller has those of its own project and the user's. */
  readonly everywhere?: boolean;
}

export interface MemoryTarget extends MemoryReach {
  /** A memory's ID, or enough of its start to tell it from the others. */
  readonly id: string;
}

/** Oldest first. */
export const within = ({ byId }: Memories, { everywhere }: MemoryReach): Program<ReadonlyArray<MemoryRecord>> =>
  Effect.map(requireHome, ({ project }) =>
    [...byId.values()].filter((each) => everywhere || isSeenFrom(each, project)),
  );

export const findMemory = (memories: Memories, target: MemoryTarget): Program<MemoryRecord> =>
  Effect.flatMap(within(memories, target), (all) =>
    byIdStart(all, target.id, 'memory', 'See `assay memory list` and `assay memory queue`.'),
  );

/** The key under which a memory of that scope is kept. The default is the project, where there is one. */
export const projectFor = (scope: MemoryScope | undefined): Program<string | null> =>
  Effect.gen(function* () {
    const { project } = yield* requireHome;
    if (scope === 'project' && project === null) {
      const hint = 'Run it inside the repository, or pass `--scope user`.';
      return yield* failure('invalid_input', 'There is no project here to keep the memory for.', hint);
    }
    return scope === 'user' ? null : project;
  });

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

export interface StatementTerms {
  /** The default is the project, or the user outside a repository. */
  readonly scope?: MemoryScope;
  /** The default is `fact`. */
  readonly kind?: MemoryKind;
  readonly expires_in_ms?: number;
}

type Terms = Pick<MemoryRecord, 'kind' | 'project' | 'expires_ms'>;

const termsOf = ({ scope, kind = 'fact', expires_in_ms: lifeMs }: StatementTerms): Program<Terms> =>
  Effect.gen(function* () {
    if (lifeMs !== undefined && !(lifeMs > 0 && lifeMs <= MEMORY_LIMITS.days * DAY_MS)) {
      const hint = 'Give a time such as 30d, or none for a memory that lasts.';
      return yield* failure('invalid_input', 'An expiry must lie ahead, and within a hundred years.', hint);
    }
    const expires_ms = lifeMs === undefined ? null : Math.ceil((yield* Clock.currentTimeMillis) + lifeMs);
    return { kind, project: yield* projectFor(scope), expires_ms };
  });

/** The IDs of the active memories of one scope, by their text. */
const activeIn = ({ state, text }: HeldMemories, { project }: Terms, nowMs: number): ReadonlyMap<string, string> =>
  new Map(
    [...state.byId.values()]
      .filter((memory) => memory.project === project && statusAt(memory, nowMs) === 'active')
      .map((memory) => [textOf(memory, text) ?? '', memory.id]),
  );

const stated = (terms: Terms, texts: ReadonlyArray<string>): MemoryEvent[] =>
  texts.length ? [{ type: 'memories_stated', data: { ...terms, texts } }] : [];

const holdsSecret = (text: string, secrets: ReadonlyArray<string>): boolean => redact(text, secrets) !== text;

/** The operator's own statement: active at once, and kept as written. `added` is false if it was there already. */
export const addMemory = (
  text: string,
  request: StatementTerms = {},
): Program<{ readonly memory: Memory; readonly added: boolean }> =>
  Effect.gen(function* () {
    if (text.trim() === '') return yield* failure('invalid_input', 'The memory is empty.', 'Say what to remember.');
    if (text.length > MEMORY_LIMITS.textChars) return yield* errorOf([tooLong('The memory')]);
    if (holdsSecret(text, yield* secretsFor(null))) {
      const hint = 'Say where the secret is kept instead, such as the name of its variable.';
      return yield* failure('invalid_input', 'The memory holds what looks like a secret, and was not stored.', hint);
    }
    const terms = yield* termsOf(request);
    const changed = yield* changeCollection(MEMORIES, (draft) => {
      const known = activeIn(draft, terms, draft.nowMs).get(text.toWellFormed());
      const hashes = known ? [] : [draft.keep(text)];
      const result = { id: known ?? hashes.map(memoryId).join(), added: !known };
      return Effect.succeed({ events: stated(terms, hashes), result });
    });
    const memory = yield* findMemory(changed.state, changed.result);
    return { memory: memoryOf(memory, changed.text, yield* Clock.currentTimeMillis), added: changed.result.added };
  });

const readImport = (document: Document): Program<Source> =>
  Effect.gen(function* () {
    if ('text' in document) return document;
    const { path } = document;
    const bytes = yield* (yield* Files).read(path, MEMORY_LIMITS.importBytes);
    if (!bytes) return yield* failure('not_found', `There is no file ${path}.`, 'Check the path.');
    const text = yield* Effect.try({
      try: () => new TextDecoder('utf-8', { fatal: true }).decode(bytes),
      catch: () => failure('invalid_input', `${path} is not UTF-8 text.`, 'Save it as UTF-8. Nothing was imported.'),
    });
    return { file: path, text };
  });

export interface ImportedMemories {
  readonly imported: number;
  readonly skipped: ReadonlyArray<SkippedStatement>;
  readonly scope: MemoryScope;
}

/** JSON Lines of `{"text"}`, each as `addMemory` takes it. One bad line refuses the whole file. */
export const importMemories = (
  document: Document,
  request: StatementTerms & { readonly dryRun?: boolean } = {},
): Program<ImportedMemories> =>
  Effect.gen(function* () {
    const [terms, secrets] = [yield* termsOf(request), yield* secretsFor(null)];
    const statements = yield* orRefuse(parseStatements(yield* readImport(document)));
    // The slow part, which need not hold the lock.
    const unsafe = new Set<Statement>(statements.filter(({ text }) => holdsSecret(text, secrets)));
    return yield* decideIn(
      MEMORIES,
      (draft) => {
        const { kept, skipped } = sift(statements, activeIn(draft, terms, draft.nowMs).keys(), (each) =>
          unsafe.has(each),
        );
        const hashes = kept.map(({ text }) => draft.keep(text));
        return {
          events: stated(terms, hashes),
          result: { imported: kept.length, skipped, scope: scopeOf(terms.project) },
        };
      },
      { dryRun: request.dryRun },
    );
  });

type Decision = (memory: MemoryRecord, held: HeldMemories, nowMs: number) => Program<ReadonlyArray<MemoryEvent>>;

/** Gives the memory as it then stands, and the events that made it so. */
const decideOn = (
  target: MemoryTarget,
  decide: Decision,
): Program<{ readonly memory: Memory; readonly events: ReadonlyArray<MemoryEvent> }> =>
  Effect.gen(function* () {
    const { state, text, result } = yield* changeCollection(MEMORIES, (draft) =>
      Effect.flatMap(findMemory(draft.state, target), (memory) => decide(memory, draft, draft.nowMs)).pipe(
        Effect.map((events) => ({ events, result: events })),
      ),
    );
    return { memory: memoryOf(yield* findMemory(state, target), text, yield* Clock.currentTimeMillis), events: result };
  });

/** Makes a memory active, in place of those of its scope that it contradicts, unless `keep_others` is set. */
export const promoteMemory = (
  request: MemoryTarget & { readonly keep_others?: boolean },
): Program<{ readonly memory: Memory; readonly superseded: ReadonlyArray<string> }> =>
  decideOn(request, (memory, { state, text }, nowMs) =>
    Effect.gen(function* () {
      if (statusAt(memory, nowMs) === 'active') return [];
      const rivals = yield* orRefuse(supersededBy(memory, state, text, nowMs));
      return [
        { type: 'memory_promoted', data: { id: memory.id, supersedes: request.keep_others ? [] : rivals } },
      ] as const;
    }),
  ).pipe(
    Effect.map(({ memory, events }) => ({
      memory,
      superseded: events.flatMap(({ type, data }) => (type === 'memory_promoted' ? data.supersedes : [])),
    })),
  );

/** Takes a memory out of recall or out of the queue. Its text stays. */
export const rejectMemory = (target: MemoryTarget): Program<{ readonly memory: Memory }> =>
  decideOn(target, ({ id, status }) =>
    Effect.succeed(
      status === 'rejected'
        ? []
        : [{ type: 'memories_withdrawn', data: { ids: [id], status: 'rejected', reason: 'operator', into: null } }],
    ),
  ).pipe(Effect.map(({ memory }) => ({ memory })));

/** The operator's word on whether a memory helped. */
export const rateMemory = (
  request: MemoryTarget & { readonly outcome: MemoryOutcome },
): Program<{ readonly memory: Memory }> =>
  decideOn(request, ({ id }, { state }) =>
    Effect.succeed(rate(state, { ids: [id], outcome: request.outcome, origin: null })),
  ).pipe(Effect.map(({ memory }) => ({ memory })));

/** Records how memories served a turn or a work. */
export const rateMemories = (rating: MemoryRating): Program<void> =>
  Effect.gen(function* () {
    if (rating.ids.length === 0 || !(yield* isLearning)) return;
    yield* recordIn(MEMORIES, ({ state }) => rate(state, rating));
  });

export interface GovernMemoriesRequest extends MemoryReach {
  /** The periodic run: for all projects, at most daily, and it merges away none of the operator's own statements. */
  readonly ifDue?: boolean;
  readonly dryRun?: boolean;
}

export interface GovernedMemories extends Upkeep {
  /** False if it was not due. */
  readonly ran: boolean;
}

const NOT_DUE: GovernedMemories = { ran: false, expired: [], merged: [] };

const planFor = (
  { state, text }: HeldMemories,
  { ifDue, everywhere }: GovernMemoriesRequest,
): Program<GovernedMemories> =>
  Effect.gen(function* () {
    const nowMs = yield* Clock.currentTimeMillis;
    if (ifDue && !isDue(state, nowMs)) return NOT_DUE;
    const memories = yield* within(state, { everywhere: everywhere || ifDue });
    const mayGo = ({ by }: MemoryRecord): boolean => !ifDue || by !== 'operator';
    return { ran: true, expired: lapsedIn(memories, nowMs), merged: mergersIn(memories, text, nowMs, mayGo) };
  });

/** Merges near-duplicates, and records what has expired. Both keep their text, and can be promoted again. */
export const governMemories = (request: GovernMemoriesRequest = {}): Program<GovernedMemories> =>
  Effect.gen(function* () {
    if (request.ifDue && !(yield* isLearning)) return NOT_DUE;
    const held = yield* readCollection(MEMORIES);
    const isIdle = request.ifDue ? !isDue(held.state, yield* Clock.currentTimeMillis) : held.state.byId.size === 0;
    if (request.dryRun || isIdle) return yield* planFor(held, request);
    const { result } = yield* changeCollection(MEMORIES, (draft) =>
      Effect.map(planFor(draft, request), (result) => {
        const mark: MemoryEvent[] = request.ifDue && result.ran ? [{ type: 'memories_governed', data: {} }] : [];
        return { events: [...upkeepEvents(result), ...mark], result };
      }),
    );
    return result;
  });

/** Records that memories have expired. They were left out of recall from that moment anyway. */
export const expireMemories = (request: Omit<GovernMemoriesRequest, 'ifDue'> = {}): Program<Pick<Upkeep, 'expired'>> =>
  Effect.gen(function* () {
    const lapsed = ({ state }: HeldMemories): Program<string[]> =>
      Effect.zipWith(within(state, request), Clock.currentTimeMillis, lapsedIn);
    const due = yield* Effect.flatMap(readCollection(MEMORIES), lapsed);
    if (request.dryRun || due.length === 0) return { expired: due };
    const { result } = yield* changeCollection(MEMORIES, (draft) =>
      Effect.map(lapsed(draft), (expired) => ({ events: upkeepEvents({ expired, merged: [] }), result: { expired } })),
    );
    return result;
  });
