import * as Effect from 'effect/Effect';
import { readMemorySettings } from '../../../../engine/inputs/user-settings.ts';
import type { Program } from '../../../../engine/program.ts';
import { Knowledge } from './service.ts';

/** Whether anything may be learned here. */
export const isLearning: Program<boolean> = Effect.gen(function* () {
  return (yield* Knowledge) !== null && (yield* readMemorySettings).enabled;
});
