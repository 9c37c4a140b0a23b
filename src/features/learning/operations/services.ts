import * as Context from 'effect/Context';
import type * as Effect from 'effect/Effect';
import type { AssayError } from '../../../core/errors.ts';
import type { MemorySettings } from '../../../core/spec/observer.ts';
import type { LedgerService } from '../../../services/ledger.ts';
import type { LockService } from '../../../services/lock.ts';
import type { Hit, IndexName, IndexQuery, SearchEntry } from '../model/entry.ts';

/** How an index differed from what it should hold. */
export interface IndexChanges {
  readonly added: number;
  readonly changed: number;
  readonly removed: number;
}

export const NO_DIFFERENCE: IndexChanges = { added: 0, changed: 0, removed: 0 };

/** The search index. It is a cache, and a damaged one reads as empty. Nothing makes it until it has an entry. */
export interface RecallService {
  /** That of the ledger from which the index was last filled. */
  readonly stampOf: (index: IndexName) => Effect.Effect<string | null, AssayError>;
  /** Makes the index hold just these, in one step. No trace of what it loses stays on the disk. */
  readonly fill: (
    index: IndexName,
    stamp: string,
    entries: ReadonlyArray<SearchEntry>,
  ) => Effect.Effect<IndexChanges, AssayError>;
  readonly search: (query: IndexQuery) => Effect.Effect<ReadonlyArray<Hit>, AssayError>;
}

export interface KnowledgeService {
  readonly ledger: LedgerService;
  readonly lock: LockService;
  readonly recall: RecallService;
  /** Fails if a link lies anywhere in the folder, through which a write could reach what is not Assay's. */
  readonly refuseLinks: Effect.Effect<void, AssayError>;
  /** For a new text: `SALT_CHARS` characters that nobody can guess. */
  readonly newSalt: () => string;
  /** Makes the folder, for its owner alone. */
  readonly prepare: Effect.Effect<void, AssayError>;
}

/** Where the user's memories and skills are kept. */
export const Knowledge = Context.GenericTag<Knowledge, KnowledgeService>('assay/Knowledge');

export type ReflectorChoice = Pick<MemorySettings, 'command' | 'args' | 'env_vars' | 'model'>;

export interface ReflectorRequest extends ReflectorChoice {
  readonly prompt: string;
  /** A JSON Schema. Nothing promises that the answer follows it. */
  readonly answerSchema: object;
  readonly timeoutMs: number;
}

export interface Reflection {
  readonly answer: string | null;
  /** Why the call ended early, if it did. */
  readonly failure: string | null;
  /** As reported; 0 if no model can have been reached; `null` if nobody knows. */
  readonly tokens: number | null;
}

export interface ReflectorService {
  /** Why it cannot be called, or `null` if it can. This asks no model. */
  readonly obstacle: (choice: ReflectorChoice) => Effect.Effect<string | null, AssayError>;
  readonly reflect: (request: ReflectorRequest) => Effect.Effect<Reflection, AssayError>;
}

/** A model that reads one prompt and answers it, with no tools and no memory. */
export const Reflector = Context.GenericTag<Reflector, ReflectorService>('assay/Reflector');

/** Both are opaque, so that these services stay out of the package's types. */
export type Knowledge = { readonly _tag: 'assay/Knowledge' };
export type Reflector = { readonly _tag: 'assay/Reflector' };

declare module '../../../engine/program.ts' {
  interface FeatureServices {
    readonly learning: Knowledge | Reflector;
  }
}
