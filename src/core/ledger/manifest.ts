import * as Schema from 'effect/Schema';
import { Count, Hash } from '../primitives.ts';

export const MANIFEST_FILE = 'assay-export.json';

export const MANIFEST_VERSION = 1;

/** What an export holds. It lets a missing artifact, or a ledger cut short at a line end, be noticed. */
export const Manifest = Schema.Struct({
  version: Schema.Literal(MANIFEST_VERSION),
  ledgers: Schema.Array(
    Schema.Struct({
      /** Such as `works/fix-parser`. It is a path in the export, and cannot lead out of it. */
      stream: Schema.String.pipe(Schema.pattern(/^[a-z]+\/[^./][^/]*$/)),
      events: Count,
      head: Schema.NullOr(Hash),
      artifacts: Schema.Array(Hash),
    }),
  ),
});
export type Manifest = typeof Manifest.Type;

/** An export is laid out like the store. */
export const exportedLedger = (stream: string): string => `${stream}/events.jsonl`;

export const exportedArtifact = (hash: string): string => `artifacts/sha256/${hash.slice(0, 2)}/${hash}`;
