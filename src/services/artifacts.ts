import * as Effect from 'effect/Effect';
import type { AssayError } from '../core/errors.ts';

/** Texts stored under their SHA-256, so that events need hold only the hash. Other users cannot read them. */
export interface ArtifactsService {
  /** Returns the hash once the text is durable. Bytes are kept as they are. Storing it again repairs a damaged copy. */
  readonly put: (text: string | Uint8Array) => Effect.Effect<string, AssayError>;
  /** `null` if it is missing or no longer matches its hash. */
  readonly get: (hash: string) => Effect.Effect<string | null, AssayError>;
  readonly remove: (hash: string) => Effect.Effect<void, AssayError>;
  /** Where a person finds it. */
  readonly locate: (hash: string) => string;
}

export class Artifacts extends Effect.Tag('assay/Artifacts')<Artifacts, ArtifactsService>() {}
