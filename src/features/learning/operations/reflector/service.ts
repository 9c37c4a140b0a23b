import * as Context from 'effect/Context';
import type * as Effect from 'effect/Effect';
import type { AssayError } from '../../../../core/errors.ts';
import type { MemorySettings } from '../../../../core/spec/memory.ts';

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
