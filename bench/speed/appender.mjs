// Usage: appender ID ROOT...
// Appends to one work in each project in turn, through the engine's writer, and prints the median time for each.
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { openSession } from '../../src/engine/operations/work/open.ts';
import { liveLayer } from '../../src/library/live.ts';
import { median } from '../timing.mjs';

const ROUNDS = 201;
const EVENT = { type: 'validation_started', data: { purpose: 'present', tree: '0'.repeat(40), id: 'VAL-1' } };

const [id, ...roots] = process.argv.slice(2);

const writerAt = (root) =>
  Effect.gen(function* () {
    const services = yield* Layer.build(liveLayer({ root, env: process.env }));
    const session = yield* Effect.provide(openSession(id, 'the benchmark'), services);
    return { append: Effect.provide(session.observe(EVENT), services), times: [] };
  });

Effect.gen(function* () {
  const writers = yield* Effect.forEach(roots, writerAt);
  for (let round = 0; round < ROUNDS; round++) {
    for (const { append, times } of writers) {
      const startMs = performance.now();
      yield* append;
      times.push(performance.now() - startMs);
    }
  }
  console.log(JSON.stringify(writers.map(({ times }) => median(times))));
}).pipe(Effect.scoped, Effect.runPromise);
