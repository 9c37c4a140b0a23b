import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { defineStream, type EventOf, type Recorded, v1 } from '../../../../core/ledger/format.ts';
import { Hash, Strings } from '../../../../core/primitives.ts';
import { plural, some } from '../../../../core/text.ts';
import { ratingKey, SOLE_STREAM, type Texts, unknownEntries } from '../collection.ts';
import { ratingScore } from '../entry.ts';
import { SourceQuote } from '../sources.ts';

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

/** A memory as the ledger knows it: its texts are hashes. */
export interface MemoryRecord extends Omit<ReviewedMemory, 'status'> {
  readonly status: MemoryStatus;
  readonly by: 'operator' | 'model' | 'rules';
  readonly origin: string | null;
  readonly at: string;
  readonly positive: number;
  readonly negative: number;
  /** Negative ratings since the last positive one, or since it was promoted. */
  readonly strikes: number;
}

export interface Memories {
  /** Oldest first. A deleted one is not here. */
  readonly byId: ReadonlyMap<string, MemoryRecord>;
  /** The origins that have been read. */
  readonly extracted: ReadonlySet<string>;
  /** Each a `ratingKey`. */
  readonly ratings: ReadonlySet<string>;
  readonly governedAt: string | null;
}

const UNRATED = { positive: 0, negative: 0, strikes: 0 };
const UNOPPOSED = { status: 'active', reasons: [], related: [] } as const;
const STATED = { ...UNOPPOSED, ...UNRATED, by: 'operator', origin: null, evidence: null, confidence: 1 } as const;

export const hasExpired = ({ expires_ms }: Pick<MemoryRecord, 'expires_ms'>, nowMs: number): boolean =>
  expires_ms !== null && expires_ms <= nowMs;

export const isOpen = ({ status }: MemoryRecord): boolean => status === 'active' || status === 'quarantined';

/** A memory stops counting when its time is up, whether or not that has been recorded yet. */
export const statusAt = (memory: MemoryRecord, nowMs: number): MemoryStatus =>
  isOpen(memory) && hasExpired(memory, nowMs) ? 'expired' : memory.status;

export const standingOf = ({ positive, negative }: MemoryRecord): number => ratingScore(positive, negative);

export const isSeenFrom = (memory: Pick<MemoryRecord, 'project'>, project: string | null): boolean =>
  memory.project === null || memory.project === project;

/** Oldest first. */
export const memoriesSeen = ({ byId }: Memories, project: string | null, everywhere?: boolean): MemoryRecord[] =>
  [...byId.values()].filter((memory) => everywhere || isSeenFrom(memory, project));

export const NO_MEMORIES: Memories = { byId: new Map(), extracted: new Set(), ratings: new Set(), governedAt: null };

export function evolveMemories(before: Memories, events: ReadonlyArray<Recorded<MemoryEvent>>): Memories {
  const [byId, extracted, ratings] = [new Map(before.byId), new Set(before.extracted), new Set(before.ratings)];
  let { governedAt } = before;

  const update = (ids: ReadonlyArray<string>, change: (memory: MemoryRecord) => Partial<MemoryRecord>): void => {
    for (const memory of ids.flatMap((id) => byId.get(id) ?? [])) byId.set(memory.id, { ...memory, ...change(memory) });
  };

  for (const { type, data, at } of events) {
    switch (type) {
      case 'memories_stated': {
        const { texts, ...terms } = data;
        for (const text of texts) byId.set(memoryId(text), { id: memoryId(text), text, at, ...terms, ...STATED });
        break;
      }
      case 'memories_extracted': {
        const { origin, by, memories } = data;
        if (origin !== null) extracted.add(origin);
        for (const memory of memories) byId.set(memory.id, { ...memory, ...UNRATED, origin, by, at });
        break;
      }
      case 'memory_promoted':
        update([data.id], (memory) => ({
          ...UNOPPOSED,
          strikes: 0,
          expires_ms: hasExpired(memory, Date.parse(at)) ? null : memory.expires_ms,
        }));
        update(data.supersedes, () => ({ status: 'superseded', reasons: ['conflict'], related: [data.id] }));
        break;
      case 'memories_withdrawn':
        update(data.ids, () => ({
          status: data.status,
          reasons: [data.reason],
          related: data.into ? [data.into] : [],
        }));
        break;
      case 'memories_rated':
        if (data.origin !== null) for (const id of data.ids) ratings.add(ratingKey(id, data.outcome, data.origin));
        update(data.ids, ({ positive, negative, strikes }) =>
          data.outcome === 'positive'
            ? { positive: positive + 1, strikes: 0 }
            : { negative: negative + 1, strikes: strikes + 1 },
        );
        break;
      case 'memories_deleted':
        for (const id of data.ids) byId.delete(id);
        update(data.unquoted, () => ({ evidence: null }));
        break;
      case 'memories_governed':
        governedAt = at;
    }
  }
  return { byId, extracted, ratings, governedAt };
}

export const MEMORY_STREAM = defineStream(MEMORY_EVENTS, {
  name: 'memory',
  folder: 'memories',
  opens: () => SOLE_STREAM,
  narrate: {
    memories_stated: (data) =>
      `${plural(data.texts.length, 'memory', 'memories')} stated: ${some(data.texts.map(memoryId))}.`,
    memories_extracted: (data) => {
      const verdicts = some(data.memories.map(({ id, status }) => `${id} (${status})`)) || 'nothing';
      return `The ${data.by} found ${verdicts} in ${data.origin ?? 'a given text'}.`;
    },
    memory_promoted: (data) =>
      `${data.id} promoted${data.supersedes.length ? `, in place of ${some(data.supersedes)}` : ''}.`,
    memories_withdrawn: (data) => `${some(data.ids)} ${data.status}${data.into ? ` into ${data.into}` : ''}.`,
    memories_rated: (data) => `${some(data.ids)} rated ${data.outcome}.`,
    memories_deleted: (data) => `${some(data.ids)} deleted.`,
    memories_governed: () => 'Memories were consolidated and expired.',
  },
  violations: unknownEntries('was never made or has been deleted', ({ type, data }) => {
    if (type === 'memories_stated') return { made: data.texts.map(memoryId) };
    if (type === 'memories_extracted') return { made: data.memories.map(({ id }) => id) };
    if (type === 'memory_promoted') return { named: [data.id, ...data.supersedes] };
    if (type === 'memories_deleted') return { removed: data.ids };
    return 'ids' in data ? { named: data.ids } : {};
  }),
});

/** `null` if it was never stored, or is damaged. */
export const textOf = (memory: MemoryRecord, texts: Texts): string | null => memory.text && texts(memory.text);

/** A memory as commands and the library give it. */
export interface Memory {
  readonly id: string;
  /** `null` if it held a secret, and so was never stored. */
  readonly text: string | null;
  readonly kind: MemoryKind;
  readonly scope: MemoryScope;
  readonly project: string | null;
  readonly status: MemoryStatus;
  readonly reasons: ReadonlyArray<MemoryReason>;
  /** The memories that it repeats, contradicts, or gave way to. */
  readonly related: ReadonlyArray<string>;
  readonly by: MemoryRecord['by'];
  readonly origin: string | null;
  readonly confidence: number;
  readonly citations: ReadonlyArray<SourceQuote>;
  /** From -1 to 1: how feedback has gone. */
  readonly standing: number;
  readonly feedback: { readonly positive: number; readonly negative: number };
  readonly created_at: string;
  readonly expires_at: string | null;
}

const decodeCitations = Schema.decodeUnknownOption(Schema.parseJson(Schema.Array(SourceQuote)));

export const citationsOf = ({ evidence }: MemoryRecord, texts: Texts): ReadonlyArray<SourceQuote> =>
  evidence === null ? [] : Option.getOrElse(decodeCitations(texts(evidence)), () => []);

export const scopeOf = (project: string | null): MemoryScope => (project === null ? 'user' : 'project');

export const instantOf = (ms: number | null): string | null => (ms === null ? null : new Date(ms).toISOString());

export const memoryOf = (memory: MemoryRecord, texts: Texts, nowMs: number): Memory => ({
  id: memory.id,
  text: textOf(memory, texts),
  kind: memory.kind,
  scope: scopeOf(memory.project),
  project: memory.project,
  status: statusAt(memory, nowMs),
  reasons: memory.reasons,
  related: memory.related,
  by: memory.by,
  origin: memory.origin,
  confidence: memory.confidence,
  citations: citationsOf(memory, texts),
  standing: standingOf(memory),
  feedback: { positive: memory.positive, negative: memory.negative },
  created_at: memory.at,
  expires_at: instantOf(memory.expires_ms),
});
