import * as Schema from 'effect/Schema';
import { type EventOf, v1 } from '../../../../core/ledger/format.ts';
import { Hash, Strings } from '../../../../core/primitives.ts';

/** A preference holds for any task. A fact is recalled only where it bears on the request. */
export const MemoryKind = Schema.Literal('preference', 'fact');
export type MemoryKind = typeof MemoryKind.Type;

export const MemoryScope = Schema.Literal('user', 'project');
export type MemoryScope = typeof MemoryScope.Type;

/** Only an active memory is recalled. */
export const MemoryStatus = Schema.Literal('active', 'quarantined', 'rejected', 'expired', 'superseded', 'merged');
export type MemoryStatus = typeof MemoryStatus.Type;

export const MemoryOutcome = Schema.Literal('positive', 'negative');
export type MemoryOutcome = typeof MemoryOutcome.Type;

/** Why a memory is not active. */
export const MemoryReason = Schema.Literal(
  'malformed',
  'secret',
  'dangerous',
  'no_evidence',
  'not_from_user',
  'unsupported',
  'low_confidence',
  'expired',
  'duplicate',
  'conflict',
  'feedback',
  'operator',
);
export type MemoryReason = typeof MemoryReason.Type;

const Id = Schema.String;

/** `project` is a repository's key, or `null` for all of the user's projects. */
const TERMS = { kind: MemoryKind, project: Schema.NullOr(Schema.String), expires_ms: Schema.NullOr(Schema.Int) };

export const ReviewedMemory = Schema.Struct({
  id: Id,
  ...TERMS,
  /** `null` if it held a secret. */
  text: Schema.NullOr(Hash),
  /** Its citations, as JSON. */
  evidence: Schema.NullOr(Hash),
  confidence: Schema.Number,
  status: Schema.Literal('active', 'quarantined', 'rejected'),
  reasons: Schema.Array(MemoryReason),
  /** The memories that it repeats or contradicts. */
  related: Strings,
});
export type ReviewedMemory = typeof ReviewedMemory.Type;

export const MEMORY_EVENTS = {
  /** One event, so that an import is whole or absent. Each ID is the start of its text's hash. */
  memories_stated: v1({ ...TERMS, texts: Schema.Array(Hash) }),
  memories_extracted: v1({
    origin: Schema.NullOr(Schema.String),
    by: Schema.Literal('model', 'rules'),
    memories: Schema.Array(ReviewedMemory),
  }),
  memory_promoted: v1({ id: Id, supersedes: Strings }),
  memories_withdrawn: v1({
    ids: Strings,
    status: Schema.Literal('quarantined', 'rejected', 'expired', 'merged'),
    reason: MemoryReason,
    into: Schema.NullOr(Id),
  }),
  memories_rated: v1({ ids: Strings, outcome: MemoryOutcome, origin: Schema.NullOr(Schema.String) }),
  /** `unquoted` stay, but lose their evidence, which held a deleted text. */
  memories_deleted: v1({ ids: Strings, unquoted: Strings }),
  memories_governed: v1({}),
} as const;

export type MemoryEvent = EventOf<typeof MEMORY_EVENTS>;

const ID_CHARS = 12;

export const memoryId = (hash: string): string => hash.slice(0, ID_CHARS);
