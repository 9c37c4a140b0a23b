import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { byIdStart } from '../../../core/by-id.ts';
import type { Source } from '../../../core/documents/source.ts';
import { errorOf, failure } from '../../../core/errors.ts';
import { redact } from '../../../core/redact.ts';
import type { Document } from '../../../engine/files.ts';
import { secretsFor } from '../../../engine/privacy/mask.ts';
import { orRefuse, type Program } from '../../../engine/program.ts';
import { Files } from '../../../services/files.ts';
import { Home } from '../../../services/home.ts';
import { DAY_MS } from '../../sessions/index.ts';
import { activeIn, MEMORIES, type MemoryCommand, type MemoryTerms } from '../model/memory/decide.ts';
import {
  instantOf,
  type Memories,
  type Memory,
  type MemoryEvent,
  type MemoryKind,
  type MemoryOutcome,
  type MemoryRecord,
  type MemoryScope,
  type MemoryStatus,
  memoriesSeen,
  memoryId,
  memoryOf,
  scopeOf,
  statusAt,
} from '../model/memory/ledger.ts';
import {
  DEFAULT_HITS,
  MEMORY_LIMITS,
  parseStatements,
  type SkippedStatement,
  tooLong,
} from '../model/memory/statements.ts';
import { change, changeIfNeeded, changeWith, isLearning, readCollection, searchIndex } from './collection.ts';

export interface MemoryReach {
  /** Every project's memories. Without it, a caller has those of its own project and the user's. */
  readonly everywhere?: boolean;
}

export interface MemoryTarget extends MemoryReach {
  /** A memory's ID, or enough of its start to tell it from the others. */
  readonly id: string;
}

/** Oldest first. */
export const within = (memories: Memories, { everywhere }: MemoryReach): Program<ReadonlyArray<MemoryRecord>> =>
  Effect.map(Home, ({ project }) => memoriesSeen(memories, project, everywhere));

export const findMemory = (memories: Memories, target: MemoryTarget): Program<MemoryRecord> =>
  Effect.flatMap(within(memories, target), (all) =>
    byIdStart(all, target.id, 'memory', 'See `assay memory list` and `assay memory queue`.'),
  );

/** The key under which a memory of that scope is kept. The default is the project, where there is one. */
export const projectFor = (scope: MemoryScope | undefined): Program<string | null> =>
  Effect.gen(function* () {
    const { project } = yield* Home;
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
    const [{ project }, nowMs] = [yield* Home, yield* Clock.currentTimeMillis];
    const hits = yield* searchIndex({ index: 'memories', nowMs, text: query, project, limit, relevantOnly: false });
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

const termsOf = ({ scope, kind = 'fact', expires_in_ms: lifeMs }: StatementTerms): Program<MemoryTerms> =>
  Effect.gen(function* () {
    if (lifeMs !== undefined && !(lifeMs > 0 && lifeMs <= MEMORY_LIMITS.days * DAY_MS)) {
      const hint = 'Give a time such as 30d, or none for a memory that lasts.';
      return yield* failure('invalid_input', 'An expiry must lie ahead, and within a hundred years.', hint);
    }
    const expires_ms = lifeMs === undefined ? null : Math.ceil((yield* Clock.currentTimeMillis) + lifeMs);
    return { kind, project: yield* projectFor(scope), expires_ms };
  });

const holdsSecret = (text: string, secrets: ReadonlyArray<string>): boolean => redact(text, secrets) !== text;

const statedIn = (events: ReadonlyArray<MemoryEvent>): ReadonlyArray<string> =>
  events.flatMap(({ type, data }) => (type === 'memories_stated' ? data.texts : []));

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
    const after = yield* change(MEMORIES, { kind: 'state', terms, texts: [text] });
    // A new one is not looked for among the active: it may have expired during the wait for the lock.
    const [hash] = statedIn(after.added);
    const id = hash ? memoryId(hash) : (activeIn(after, terms.project).get(text.toWellFormed()) ?? '');
    const memory = yield* findMemory(after.state, { id });
    return { memory: memoryOf(memory, after.text, after.nowMs), added: hash !== undefined };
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
    const flaws = statements.map(({ text }) =>
      text.trim() === '' ? 'empty' : holdsSecret(text, secrets) ? 'secret' : null,
    );
    const texts = statements.filter((_, at) => !flaws[at]).map(({ text }) => text);
    const after = yield* change(MEMORIES, { kind: 'state', terms, texts }, request);
    const stored = new Set(statedIn(after.added).map(after.text));
    const skipped = statements.flatMap(({ line, text }, at): SkippedStatement[] =>
      stored.delete(text.toWellFormed()) ? [] : [{ line, reason: flaws[at] ?? 'duplicate' }],
    );
    return { imported: statements.length - skipped.length, skipped, scope: scopeOf(terms.project) };
  });

/** Gives the memory as it then stands, and the events that made it so. */
const changeMemory = (
  target: MemoryTarget,
  commandFor: (memory: MemoryRecord) => MemoryCommand,
): Program<{ readonly memory: Memory; readonly added: ReadonlyArray<MemoryEvent> }> =>
  Effect.gen(function* () {
    const { state, text, nowMs, added } = yield* changeWith(MEMORIES, (before) =>
      Effect.map(findMemory(before.state, target), commandFor),
    );
    return { memory: memoryOf(yield* findMemory(state, target), text, nowMs), added };
  });

/** Makes a memory active, in place of those of its scope that it contradicts, unless `keep_others` is set. */
export const promoteMemory = (
  request: MemoryTarget & { readonly keep_others?: boolean },
): Program<{ readonly memory: Memory; readonly superseded: ReadonlyArray<string> }> =>
  changeMemory(request, (memory) => ({ kind: 'promote', memory, keepOthers: request.keep_others ?? false })).pipe(
    Effect.map(({ memory, added }) => ({
      memory,
      superseded: added.flatMap(({ type, data }) => (type === 'memory_promoted' ? data.supersedes : [])),
    })),
  );

/** Takes a memory out of recall or out of the queue. Its text stays. */
export const rejectMemory = (target: MemoryTarget): Program<{ readonly memory: Memory }> =>
  changeMemory(target, (memory) => ({ kind: 'reject', memory })).pipe(Effect.map(({ memory }) => ({ memory })));

/** The operator's word on whether a memory helped. */
export const rateMemory = (
  request: MemoryTarget & { readonly outcome: MemoryOutcome },
): Program<{ readonly memory: Memory }> =>
  changeMemory(request, ({ id }) => ({ kind: 'rate', ids: [id], outcome: request.outcome, origin: null })).pipe(
    Effect.map(({ memory }) => ({ memory })),
  );

export interface GovernMemoriesRequest extends MemoryReach {
  /** The periodic run: for all projects, at most daily, and it merges away none of the operator's own statements. */
  readonly ifDue?: boolean;
  readonly dryRun?: boolean;
}

export interface GovernedMemories {
  /** False if it was not due. */
  readonly ran: boolean;
  readonly expired: ReadonlyArray<string>;
  readonly merged: ReadonlyArray<{ readonly into: string; readonly ids: ReadonlyArray<string> }>;
}

function upkeepIn(events: ReadonlyArray<MemoryEvent>): Omit<GovernedMemories, 'ran'> {
  const withdrawn = events.flatMap(({ type, data }) => (type === 'memories_withdrawn' ? [data] : []));
  return {
    expired: withdrawn.flatMap(({ status, ids }) => (status === 'expired' ? ids : [])),
    merged: withdrawn.flatMap(({ into, ids }) => (into ? [{ into, ids }] : [])),
  };
}

/** Merges near-duplicates, and records what has expired. Both keep their text, and can be promoted again. */
export const governMemories = ({
  ifDue: periodic = false,
  everywhere,
  dryRun,
}: GovernMemoriesRequest = {}): Program<GovernedMemories> =>
  Effect.gen(function* () {
    if (periodic && !(yield* isLearning)) return { ran: false, ...upkeepIn([]) };
    const { project } = yield* Home;
    const added = yield* changeIfNeeded(MEMORIES, { kind: 'govern', project, everywhere, periodic }, dryRun);
    return { ran: !periodic || added.length > 0, ...upkeepIn(added) };
  });

/** Records that memories have expired. They were left out of recall from that moment anyway. */
export const expireMemories = (
  request: Omit<GovernMemoriesRequest, 'ifDue'> = {},
): Program<Pick<GovernedMemories, 'expired'>> =>
  Effect.gen(function* () {
    const [{ project }, { everywhere, dryRun }] = [yield* Home, request];
    const { expired } = upkeepIn(yield* changeIfNeeded(MEMORIES, { kind: 'expire', project, everywhere }, dryRun));
    return { expired };
  });
