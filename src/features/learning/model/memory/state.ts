import type { Recorded } from '../../../../core/ledger/format.ts';
import { ratingKey } from '../knowledge/origins.ts';
import { standingFrom } from '../knowledge/shelf.ts';
import { type MemoryEvent, type MemoryStatus, memoryId, type ReviewedMemory } from './events.ts';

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

export const hasLapsed = ({ expires_ms }: Pick<MemoryRecord, 'expires_ms'>, nowMs: number): boolean =>
  expires_ms !== null && expires_ms <= nowMs;

export const isOpen = ({ status }: MemoryRecord): boolean => status === 'active' || status === 'quarantined';

/** A memory stops counting when its time is up, whether or not that has been recorded yet. */
export const statusAt = (memory: MemoryRecord, nowMs: number): MemoryStatus =>
  isOpen(memory) && hasLapsed(memory, nowMs) ? 'expired' : memory.status;

export const standingOf = ({ positive, negative }: MemoryRecord): number => standingFrom(positive, negative);

export const isSeenFrom = (memory: Pick<MemoryRecord, 'project'>, project: string | null): boolean =>
  memory.project === null || memory.project === project;

export function foldMemories(events: ReadonlyArray<Recorded<MemoryEvent>>): Memories {
  const byId = new Map<string, MemoryRecord>();
  const [extracted, ratings] = [new Set<string>(), new Set<string>()];
  let governedAt: string | null = null;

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
          expires_ms: hasLapsed(memory, Date.parse(at)) ? null : memory.expires_ms,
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
