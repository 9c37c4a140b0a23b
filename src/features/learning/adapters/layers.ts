import { lstatSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { onDisk } from '../../../adapters/filesystem/disk.ts';
import { ledgerLayer } from '../../../adapters/filesystem/ledger.ts';
import type { Environment } from '../../../adapters/process/environment.ts';
import { lockLayer } from '../../../adapters/sqlite/lock.ts';
import { type AssayError, failure } from '../../../core/errors.ts';
import { KNOWLEDGE } from '../../../core/places.ts';
import { Ledger } from '../../../services/ledger.ts';
import { Lock } from '../../../services/lock.ts';
import { Project } from '../../../services/project.ts';
import { Runner } from '../../../services/runner.ts';
import { RECALL_INDEX } from '../model/collection.ts';
import { Knowledge, Reflector, type ReflectorService } from '../operations/services.ts';
import { recallAt } from './search-index.ts';

function linksIn(path: string): ReadonlyArray<string> {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) return [path];
  return stats?.isDirectory() ? readdirSync(path).flatMap((name) => linksIn(join(path, name))) : [];
}

const refuseLinks = (folder: string): Effect.Effect<void, AssayError> =>
  Effect.flatMap(
    onDisk('list', folder, () => linksIn(folder)),
    ([link]): Effect.Effect<void, AssayError> =>
      link === undefined
        ? Effect.void
        : failure(
            'invalid_input',
            `${link} is a symbolic link, and Assay follows none among its memories and skills.`,
            'Put the real file or folder there. To keep them elsewhere, set ASSAY_HOME.',
          ),
  );

/** The ordinary ledger and locks, with a folder of the home in the place of a project's store. */
export function knowledgeLayer(home: string): Layer.Layer<never> {
  const folder = join(home, KNOWLEDGE);
  return Layer.fresh(Layer.provideMerge(ledgerLayer, lockLayer)).pipe(
    Layer.provide(Layer.succeed(Project, { checkout: folder, directory: '', store: folder, workspace: folder })),
    Layer.map((built) =>
      Context.make(Knowledge, {
        ledger: Context.get(built, Ledger),
        lock: Context.get(built, Lock),
        recall: recallAt(join(home, RECALL_INDEX)),
        refuseLinks: refuseLinks(folder),
        prepare: onDisk('create', folder, () => void mkdirSync(folder, { recursive: true, mode: 0o700 })),
      }),
    ),
  );
}

/** `env` is the runner's own. */
export const reflectorLayer = (env: Environment): Layer.Layer<never, never, Runner> =>
  Layer.effect(
    Reflector,
    Effect.map(Runner, (runner): ReflectorService => {
      const codex = Effect.promise(async () => (await import('./codex-reflector.ts')).codexReflector(env, runner));
      return {
        obstacle: (choice) => Effect.flatMap(codex, ({ obstacle }) => obstacle(choice)),
        reflect: (request) => Effect.flatMap(codex, ({ reflect }) => reflect(request)),
      };
    }),
  );
