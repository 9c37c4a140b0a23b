import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import type { Source } from '../../../../core/documents/source.ts';
import { errorOf, failure } from '../../../../core/errors.ts';
import { redact } from '../../../../core/redact.ts';
import type { Document } from '../../../../engine/inputs/read.ts';
import { orRefuse, type Program } from '../../../../engine/program.ts';
import { secretsFor } from '../../../../engine/room/carry.ts';
import { Files } from '../../../../services/files.ts';
import { DAY_MS } from '../../../sessions/index.ts';
import { MEMORIES, textOf } from '../../model/memory/collection.ts';
import { type MemoryEvent, type MemoryKind, type MemoryScope, memoryId } from '../../model/memory/events.ts';
import { type MemoryRecord, statusAt } from '../../model/memory/state.ts';
import {
  MEMORY_LIMITS,
  parseStatements,
  type SkippedStatement,
  type Statement,
  sift,
  tooLong,
} from '../../model/memory/statements.ts';
import { type Memory, memoryOf, scopeOf } from '../../model/memory/view.ts';
import { changeCollection } from '../knowledge/collection.ts';
import { decideIn } from '../knowledge/decide.ts';
import { findMemory, type HeldMemories, projectFor } from './store.ts';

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
