import * as Effect from 'effect/Effect';
import { Knowledge } from '../../services/knowledge.ts';
import { readMemorySettings } from '../inputs/user-settings.ts';
import type { Program } from '../program.ts';

/** Whether anything may be learned here. */
export const isLearning: Program<boolean> = Effect.gen(function* () {
  return (yield* Knowledge) !== null && (yield* readMemorySettings).enabled;
});
