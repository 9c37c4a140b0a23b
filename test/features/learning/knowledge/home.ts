import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { homeDiskLayer } from '../../../../src/adapters/filesystem/home-disk.ts';
import { lockLayer } from '../../../../src/adapters/sqlite/lock.ts';
import { knowledgeLayer } from '../../../../src/features/learning/adapters/layers.ts';
import { Home } from '../../../../src/services/home.ts';

/** Gives an in-memory world a home on the real disk. Settings are still read from the world's own files. */
export function atHome(world, folder, { project = 'repo-1', env = {} } = {}) {
  const layer = Layer.mergeAll(
    Layer.succeed(Home, { folder, project, env }),
    homeDiskLayer(folder, lockLayer),
    knowledgeLayer(folder),
  );
  const files = () =>
    fs
      .readdirSync(folder, { recursive: true })
      .map((name) => join(folder, name))
      .filter((path) => fs.statSync(path).isFile());
  return {
    folder,
    files,
    layer,
    run: (program) => world.run(Effect.provide(program, layer)),
    /** Every byte under the home, in lower case. */
    bytes: () =>
      files()
        .map((path) => fs.readFileSync(path, 'latin1').toLowerCase())
        .join('\n'),
  };
}
