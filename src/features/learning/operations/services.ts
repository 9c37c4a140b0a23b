import * as Context from 'effect/Context';
import type * as Effect from 'effect/Effect';
import type { AssayError } from '../../../core/errors.ts';
import type { MemorySettings } from '../../../core/spec/observer.ts';
import type { LedgerService } from '../../../services/ledger.ts';
import type { LockService } from '../../../services/lock.ts';
import type { Entry, Hit, Query, Shelf } from '../model/entry.ts';

/** How a shelf differed from what it should hold. */
export interface Reshelved {
  readonly added: number;
  readonly changed: number;
  readonly removed: number;
}

/** The search index. It is a cache, and a damaged one reads as empty. Nothing makes it until it has an entry. */
export interface RecallService {
  /** That of the ledger from which the shelf was last filled. */
  readonly stampOf: (shelf: Shelf) => Effect.Effect<string | null, AssayError>;
  /** Makes the shelf hold just these, in one step. No trace of what it loses stays on the disk. */
  readonly shelve: (shelf: Shelf, stamp: string, entries: ReadonlyArray<Entry>) => Effect.Effect<Reshelved, AssayError>;
  readonly search: (query: Query) => Effect.Effect<ReadonlyArray<Hit>, AssayError>;
}

/** Where the user's memories and skills are kept. */
export interface KnowledgeService {
  readonly ledger: LedgerService;
  readonly lock: LockService;
  readonly recall: RecallService;
  /** Fails if a link lies anywhere in the folder, through which a write could reach what is not Assay's. */
  readonly refuseLinks: Effect.Effect<void, AssayError>;
  /** Makes the folder, for its owner alone. */
  readonly prepare: Effect.Effect<void, AssayError>;
}

/** An in-memory world has none. */
export class Knowledge extends Context.Reference<Knowledge>()('assay/Knowledge', {
  defaultValue: (): KnowledgeService | null => null,
}) {}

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

/** A model that reads one prompt and answers it, with no tools and no memory. */
export interface ReflectorService {
  /** Why it cannot be called, or `null` if it can. This asks no model. */
  readonly obstacle: (choice: ReflectorChoice) => Effect.Effect<string | null, AssayError>;
  readonly reflect: (request: ReflectorRequest) => Effect.Effect<Reflection, AssayError>;
}

/** An in-memory world has none. */
export class Reflector extends Context.Reference<Reflector>()('assay/Reflector', {
  defaultValue: (): ReflectorService | null => null,
}) {}
