import * as Either from 'effect/Either';
import { DEFAULT_MEMORY, type MemorySettings } from '../spec/memory.ts';
import { memoryEnabled } from '../spec/observer.ts';
import { ProjectMemoryLayer, UserMemoryLayer } from './config-layer.ts';
import { readLayer, speakingOf } from './read-layer.ts';
import { allParsed, type Parsed, type Source } from './source.ts';

/** `user` holds the user's own file, if there is one. */
export function parseMemory(
  user: ReadonlyArray<Source>,
  project: ReadonlyArray<Source>,
  env: Readonly<Record<string, string | undefined>> = {},
): Parsed<MemorySettings> {
  const layers = [
    ...speakingOf('memory', user).map((source) => readLayer(UserMemoryLayer, source)),
    ...speakingOf('memory', project).map((source) => readLayer(ProjectMemoryLayer, source)),
  ];
  return Either.map(allParsed(layers), (read) => {
    const tables = read.map(({ memory }) => memory);
    return { ...Object.assign({}, DEFAULT_MEMORY, ...tables), enabled: memoryEnabled(tables, env) };
  });
}
