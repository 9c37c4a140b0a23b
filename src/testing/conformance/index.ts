import assert from 'node:assert/strict';
import * as Effect from 'effect/Effect';
import { Index, type IndexRow, type IndexService } from '../../services/index.ts';
import type { ConformanceCase } from './case.ts';

const indexCase = (name: string, run: (index: IndexService) => Effect.Effect<void>): ConformanceCase<Index> => ({
  name,
  run: Effect.flatMap(Index, run),
});

const row = (stream: string, stamp = '1'): IndexRow => ({ stream, stamp, summary: JSON.stringify({ stream, stamp }) });

/** Each case needs an empty store. */
export const indexConformance: ReadonlyArray<ConformanceCase<Index>> = [
  indexCase('starts empty, and stays so when given nothing', (index) =>
    Effect.gen(function* () {
      yield* Effect.all([index.put([]), index.forget([]), index.forget(['works/a'])]);
      assert.deepEqual(yield* index.rows, []);
    }),
  ),

  indexCase('keeps the newest row of each stream, sorted', (index) =>
    Effect.gen(function* () {
      yield* index.put([row('works/b'), row('works/a'), row('works/B')]);
      yield* index.put([row('works/a', '2'), row('works/a', '3')]);
      assert.deepEqual(yield* index.rows, [row('works/B'), row('works/a', '3'), row('works/b')]);
    }),
  ),

  indexCase('forgets just the named streams, whatever their names hold', (index) =>
    Effect.gen(function* () {
      yield* index.put([row('works/%'), row('works/a'), row(`works/it's "é"; --`)]);
      yield* index.forget(['works/%', 'works/unknown']);
      assert.deepEqual(yield* index.rows, [row('works/a'), row(`works/it's "é"; --`)]);
    }),
  ),

  indexCase('takes more rows at once than one SQL statement can', (index) =>
    Effect.gen(function* () {
      const rows = Array.from({ length: 11_000 }, (_, n) => row(`works/${100_000 + n}`));
      yield* index.put(rows);
      yield* index.forget(rows.slice(1, -1).map(({ stream }) => stream));
      assert.deepEqual(yield* index.rows, [rows[0], rows.at(-1)]);
    }),
  ),

  indexCase('loses none of several writes at once', (index) =>
    Effect.gen(function* () {
      const rows = ['a', 'b', 'c', 'd'].map((id) => row(`works/${id}`));
      yield* Effect.forEach(rows, (one) => index.put([one]), { concurrency: 'unbounded' });
      assert.deepEqual(yield* index.rows, rows);
    }),
  ),
];
