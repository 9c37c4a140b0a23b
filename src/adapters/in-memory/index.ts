import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { Index, type IndexRow } from '../../services/index.ts';

export const inMemoryIndex: Layer.Layer<Index> = Layer.sync(Index, () => {
  const known = new Map<string, IndexRow>();
  return Index.of({
    rows: Effect.sync(() => [...known.values()].sort((a, b) => (a.stream < b.stream ? -1 : 1))),
    put: (rows) =>
      Effect.sync(() => {
        for (const { stream, stamp, summary } of rows) known.set(stream, { stream, stamp, summary });
      }),
    forget: (streams) =>
      Effect.sync(() => {
        for (const stream of streams) known.delete(stream);
      }),
  });
});
