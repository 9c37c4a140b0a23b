import * as Effect from 'effect/Effect';
import { MEMORIES } from '../../core/memory/collection.ts';
import { type MemoryRating, rate } from '../../core/memory/feedback.ts';
import { recordIn } from '../knowledge/decide.ts';
import { isLearning } from '../knowledge/enabled.ts';
import type { Program } from '../program.ts';

/** Records how memories served a turn or a work. */
export const rateMemories = (rating: MemoryRating): Program<void> =>
  Effect.gen(function* () {
    if (rating.ids.length === 0 || !(yield* isLearning)) return;
    yield* recordIn(MEMORIES, ({ state }) => rate(state, rating));
  });
