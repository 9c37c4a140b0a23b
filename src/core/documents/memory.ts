import * as Either from 'effect/Either';
import { memoryEnabled } from '../hook/settings.ts';
import { DEFAULT_MEMORY, type MemorySettings } from '../knowledge/settings.ts';
import { ProjectMemoryLayer, readLayer, UserMemoryLayer } from './config-layer.ts';
import { allParsed, type Parsed, type Source } from './source.ts';

const speaking = (layers: ReadonlyArray<Source>): ReadonlyArray<Source> =>
  layers.filter(({ text }) => text.includes('memory'));

/** `user` holds the user's own file, if there is one. A file that does not speak of `memory` is not judged. */
export function parseMemory(
  user: ReadonlyArray<Source>,
  project: ReadonlyArray<Source>,
  env: Readonly<Record<string, string | undefined>> = {},
): Parsed<MemorySettings> {
  const layers = [
    ...speaking(user).map((source) => readLayer(UserMemoryLayer, source)),
    ...speaking(project).map((source) => readLayer(ProjectMemoryLayer, source)),
  ];
  return Either.map(allParsed(layers), (read) => {
    const tables = read.map(({ memory }) => memory);
    return { ...Object.assign({}, DEFAULT_MEMORY, ...tables), enabled: memoryEnabled(tables, env) };
  });
}
