import * as Effect from 'effect/Effect';
import type { Program } from '../../../../engine/program.ts';
import { MEMORIES } from '../../model/memory/collection.ts';
import { type MemoryRating, rate } from '../../model/memory/feedback.ts';
import { recordIn } from '../knowledge/decide.ts';
import { isLearning } from '../knowledge/enabled.ts';

/** Records how memories served a turn or a work. */
export const rateMemories = (rating: MemoryRating): Program<void> =>
  Effect.gen(function* () {
    if (rating.ids.length === 0 || !(yield* isLearning)) return;
    yield* recordIn(MEMORIES, ({ state }) => rate(state, rating));
  });
