import type { Violation } from '../../../../core/audit/violation.ts';
import { ledgerFormat, type Recorded } from '../../../../core/ledger/format.ts';
import type { StreamKind } from '../../../../core/ledger/kind.ts';
import { plural, some } from '../../../../core/text.ts';
import { SOLE_STREAM } from '../knowledge/places.ts';
import { MEMORY_EVENTS, type MemoryEvent, memoryId } from './events.ts';

function narrate({ type, data }: MemoryEvent): string {
  switch (type) {
    case 'memories_stated':
      return `${plural(data.texts.length, 'memory', 'memories')} stated: ${some(data.texts.map(memoryId))}.`;
    case 'memories_extracted': {
      const verdicts = some(data.memories.map(({ id, status }) => `${id} (${status})`)) || 'nothing';
      return `The ${data.by} found ${verdicts} in ${data.origin ?? 'a given text'}.`;
    }
    case 'memory_promoted':
      return `${data.id} promoted${data.supersedes.length ? `, in place of ${some(data.supersedes)}` : ''}.`;
    case 'memories_withdrawn':
      return `${some(data.ids)} ${data.status}${data.into ? ` into ${data.into}` : ''}.`;
    case 'memories_rated':
      return `${some(data.ids)} rated ${data.outcome}.`;
    case 'memories_deleted':
      return `${some(data.ids)} deleted.`;
    case 'memories_governed':
      return 'Memories were consolidated and expired.';
  }
}

/** The memories that an event makes, and those that it needs to exist. */
function idsIn({ type, data }: MemoryEvent): { made?: ReadonlyArray<string>; named?: ReadonlyArray<string> } {
  if (type === 'memories_stated') return { made: data.texts.map(memoryId) };
  if (type === 'memories_extracted') return { made: data.memories.map(({ id }) => id) };
  if (type === 'memory_promoted') return { named: [data.id, ...data.supersedes] };
  return 'ids' in data ? { named: data.ids } : {};
}

function violations(events: ReadonlyArray<Recorded<MemoryEvent>>): ReadonlyArray<Violation> {
  const known = new Set<string>();
  return events.flatMap((event): ReadonlyArray<Violation> => {
    const { made = [], named = [] } = idsIn(event);
    const unknown = named.filter((id) => !known.has(id));
    for (const id of made) known.add(id);
    if (event.type === 'memories_deleted') for (const id of named) known.delete(id);
    const message = `It names ${some(unknown)}, which was never made or has been deleted.`;
    return unknown.length ? [{ invariant: 'evidence', seq: event.seq, message }] : [];
  });
}

export const MEMORY_STREAM: StreamKind<MemoryEvent> = {
  name: 'memory',
  folder: 'memories',
  catalogue: MEMORY_EVENTS,
  format: ledgerFormat(MEMORY_EVENTS, []),
  opens: () => SOLE_STREAM,
  narrate,
  artifacts: () => [],
  violations,
};
