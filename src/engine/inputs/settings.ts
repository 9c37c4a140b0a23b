import * as Effect from 'effect/Effect';
import { parseConfig } from '../../core/documents/config.ts';
import { CONFIG_FILES } from '../../core/hook/places.ts';
import type { Config } from '../../core/spec/config.ts';
import { orRefuse, type Program } from '../program.ts';
import { readProjectSource } from './read.ts';

export const readConfig: Program<Config> = Effect.forEach(CONFIG_FILES, readProjectSource).pipe(
  Effect.flatMap((layers) => orRefuse(parseConfig(layers.filter((layer) => layer !== null)))),
);
