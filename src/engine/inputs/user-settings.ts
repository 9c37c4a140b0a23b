import * as Effect from 'effect/Effect';
import { parseMemory, parseObserver } from '../../core/documents/config.ts';
import type { Source } from '../../core/documents/source.ts';
import { USER_CONFIG } from '../../core/places.ts';
import type { MemorySettings } from '../../core/spec/memory.ts';
import type { ObserverSettings } from '../../core/spec/observer.ts';
import { joinPath } from '../../core/tree.ts';
import { requireHome } from '../home.ts';
import { orRefuse, type Program } from '../program.ts';
import { readSource } from './read.ts';
import { projectLayers } from './settings.ts';

const userLayer: Program<ReadonlyArray<Source>> = Effect.gen(function* () {
  const source = yield* readSource(joinPath((yield* requireHome).folder, USER_CONFIG));
  return source ? [source] : [];
});

/** `[observer]` as the hook reads it. Unlike the hook, this refuses a value of the wrong kind. */
export const readObserver: Program<ObserverSettings> = Effect.gen(function* () {
  const layers = [...(yield* userLayer), ...(yield* projectLayers)];
  return yield* orRefuse(parseObserver(layers, (yield* requireHome).env));
});

export const readMemorySettings: Program<MemorySettings> = Effect.gen(function* () {
  return yield* orRefuse(parseMemory(yield* userLayer, yield* projectLayers, (yield* requireHome).env));
});
