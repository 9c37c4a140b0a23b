import { ratingKey } from '../knowledge/origins.ts';
import type { MemoryEvent, MemoryOutcome } from './events.ts';
import type { Memories } from './state.ts';

/** So many negative ratings in a row quarantine a memory. */
export const STRIKES = 3;

export interface MemoryRating {
  readonly ids: ReadonlyArray<string>;
  readonly outcome: MemoryOutcome;
  /** The same rating from the same origin counts once. `null` for the operator's own, which always counts. */
  readonly origin: string | null;
}

/** An ID that names no memory is passed over, since it may have been deleted after it was injected. */
export function rate({ byId, ratings }: Memories, { ids, outcome, origin }: MemoryRating): MemoryEvent[] {
  const isNew = (id: string): boolean => origin === null || !ratings.has(ratingKey(id, outcome, origin));
  const rated = [...new Set(ids)].filter(isNew).flatMap((id) => byId.get(id) ?? []);
  if (rated.length === 0) return [];
  const rating: MemoryEvent = { type: 'memories_rated', data: { ids: rated.map(({ id }) => id), outcome, origin } };
  const out = rated.filter(({ status, strikes }) => status === 'active' && strikes + 1 >= STRIKES).map(({ id }) => id);
  return outcome === 'negative' && out.length
    ? [
        rating,
        { type: 'memories_withdrawn', data: { ids: out, status: 'quarantined', reason: 'feedback', into: null } },
      ]
    : [rating];
}
