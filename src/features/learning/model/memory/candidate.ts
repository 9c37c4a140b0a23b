import * as Schema from 'effect/Schema';
import { Quote } from '../knowledge/sources.ts';
import { MemoryKind, MemoryScope } from './events.ts';

/** A memory that the model or the rules propose. Review holds its values to their ranges. */
export const MemoryCandidate = Schema.Struct({
  text: Schema.String,
  kind: MemoryKind,
  scope: MemoryScope,
  confidence: Schema.Number,
  expires_in_days: Schema.NullOr(Schema.Number),
  quotes: Schema.Array(Quote),
});
export type MemoryCandidate = typeof MemoryCandidate.Type;

export const MemoryCandidates = Schema.Struct({ memories: Schema.Array(MemoryCandidate) });

export const CANDIDATE_LIMITS = { perTurn: 8, textChars: 600, quotes: 5 } as const;
