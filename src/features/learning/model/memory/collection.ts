import type { Collection, Texts } from '../knowledge/collection.ts';
import type { Entry } from '../knowledge/shelf.ts';
import type { MemoryEvent } from './events.ts';
import { foldMemories, type Memories, type MemoryRecord, standingOf } from './state.ts';
import { MEMORY_STREAM } from './stream.ts';

/** `null` if it was never stored, or is damaged. */
export const textOf = (memory: MemoryRecord, texts: Texts): string | null => memory.text && texts(memory.text);

function entriesOf({ byId }: Memories, texts: Texts): Entry[] {
  return [...byId.values()].flatMap((memory) => {
    const { id, kind, project, status, at, expires_ms: expiresMs } = memory;
    const text = status === 'active' ? textOf(memory, texts) : null;
    if (text === null) return [];
    const standing = standingOf(memory);
    return [{ id, kind, project, title: '', text, steps: [], standing, atMs: Date.parse(at), expiresMs }];
  });
}

export const MEMORIES: Collection<MemoryEvent, Memories> = {
  kind: MEMORY_STREAM,
  fold: foldMemories,
  textsOf: ({ byId }) =>
    [...byId.values()].flatMap(({ text, evidence }) => [text, evidence]).filter((hash) => hash !== null),
  shelf: { name: 'memories', entries: entriesOf },
};
