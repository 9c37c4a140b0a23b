import * as Either from 'effect/Either';
import { type ObserverSettings, observerSettings } from '../spec/observer.ts';
import { ObserverLayer } from './config-layer.ts';
import { readLayer, speakingOf } from './read-layer.ts';
import { allParsed, type Parsed, type Source } from './source.ts';

export function parseObserver(
  layers: ReadonlyArray<Source>,
  env: Readonly<Record<string, string | undefined>> = {},
): Parsed<ObserverSettings> {
  const speaking = speakingOf('observer', layers);
  return Either.map(allParsed(speaking.map((source) => readLayer(ObserverLayer, source))), (read) =>
    observerSettings(
      read.map(({ observer }) => observer),
      env,
    ),
  );
}
