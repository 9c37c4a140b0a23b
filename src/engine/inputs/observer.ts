import * as Effect from 'effect/Effect';
import { parseObserver } from '../../core/documents/observer.ts';
import { CONFIG_FILES, USER_CONFIG } from '../../core/hook/places.ts';
import type { ObserverSettings } from '../../core/hook/settings.ts';
import { joinPath } from '../../core/tree.ts';
import { requireHome } from '../home.ts';
import { orRefuse, type Program } from '../program.ts';
import { readProjectSource, readSource } from './read.ts';

/** `[observer]` as the hook reads it. Unlike the hook, this refuses a value of the wrong kind. */
export const readObserver: Program<ObserverSettings> = Effect.gen(function* () {
  const { folder, env } = yield* requireHome;
  const path = joinPath(folder, USER_CONFIG);
  const layers = [yield* readSource(path, path), ...(yield* Effect.forEach(CONFIG_FILES, readProjectSource))];
  return yield* orRefuse(
    parseObserver(
      layers.filter((layer) => layer !== null),
      env,
    ),
  );
});
