import * as Effect from 'effect/Effect';
import { MEMORIES } from '../../core/memory/collection.ts';
import { type MemoryRating, rate } from '../../core/memory/feedback.ts';
import { changeCollection } from '../knowledge/collection.ts';
import type { Program } from '../program.ts';
import { isLearning } from './store.ts';

/** Records how memories served a turn or a work. */
export const rateMemories = (rating: MemoryRating): Program<void> =>
  Effect.gen(function* () {
    if (rating.ids.length === 0 || !(yield* isLearning)) return;
    yield* changeCollection(MEMORIES, ({ state }) => Effect.succeed({ events: rate(state, rating), result: null }));
  });
