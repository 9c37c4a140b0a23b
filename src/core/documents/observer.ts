import * as Either from 'effect/Either';
import { type ObserverSettings, observerSettings } from '../hook/settings.ts';
import { ObserverLayer, readLayer } from './config-layer.ts';
import { allParsed, type Parsed, type Source } from './source.ts';

/** A file that does not speak of `observer` is not judged. */
export function parseObserver(
  layers: ReadonlyArray<Source>,
  env: Readonly<Record<string, string | undefined>> = {},
): Parsed<ObserverSettings> {
  const speaking = layers.filter(({ text }) => text.includes('observer'));
  return Either.map(allParsed(speaking.map((source) => readLayer(ObserverLayer, source))), (read) =>
    observerSettings(
      read.map(({ observer }) => observer),
      env,
    ),
  );
}
