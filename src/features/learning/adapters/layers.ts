import { randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, mkdtempSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { onDisk, removeAll } from '../../../adapters/filesystem/disk.ts';
import { ledgerLayer } from '../../../adapters/filesystem/ledger.ts';
import type { Environment } from '../../../adapters/process/environment.ts';
import { lockLayer } from '../../../adapters/sqlite/lock.ts';
import { type AssayError, failure } from '../../../core/errors.ts';
import { KNOWLEDGE } from '../../../core/places.ts';
import { Ledger } from '../../../services/ledger.ts';
import { Lock } from '../../../services/lock.ts';
import { Project } from '../../../services/project.ts';
import { Runner } from '../../../services/runner.ts';
import { RECALL_INDEX } from '../model/entry.ts';
import { Knowledge, Reflector, type ReflectorService } from '../operations/services.ts';

export const scratchFolder = Effect.acquireRelease(
  onDisk('create a folder in', tmpdir(), () => mkdtempSync(join(tmpdir(), 'assay-learning-'))),
  (folder) => Effect.ignore(removeAll(folder)),
);

function linksIn(path: string): ReadonlyArray<string> {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) return [path];
  return stats?.isDirectory() ? readdirSync(path).flatMap((name) => linksIn(join(path, name))) : [];
}

const refuseLinks = (folder: string): Effect.Effect<void, AssayError> =>
  Effect.gen(function* () {
    const [link] = yield* onDisk('list', folder, () => linksIn(folder));
    if (link === undefined) return;
    const message = `${link} is a symbolic link, and Assay follows none among its memories and skills.`;
    yield* failure(
      'invalid_input',
      message,
      'Put the real file or folder there. To keep them elsewhere, set ASSAY_HOME.',
    );
  });

/** The ordinary ledger and locks, with a folder of the home in the place of a project's store. */
export function knowledgeLayer(home: string): Layer.Layer<Knowledge> {
  const folder = join(home, KNOWLEDGE);
  const index = Effect.promise(async () => (await import('./search-index.ts')).recallAt(join(home, RECALL_INDEX)));
  return Layer.fresh(Layer.provideMerge(ledgerLayer, lockLayer)).pipe(
    Layer.provide(Layer.succeed(Project, { checkout: folder, directory: '', store: folder, workspace: folder })),
    Layer.map((built) =>
      Context.make(Knowledge, {
        ledger: Context.get(built, Ledger),
        lock: Context.get(built, Lock),
        recall: {
          stampOf: (name) => Effect.flatMap(index, ({ stampOf }) => stampOf(name)),
          fill: (...contents) => Effect.flatMap(index, ({ fill }) => fill(...contents)),
          search: (query) => Effect.flatMap(index, ({ search }) => search(query)),
        },
        newSalt: randomUUID,
        refuseLinks: refuseLinks(folder),
        prepare: onDisk('create', folder, () => void mkdirSync(folder, { recursive: true, mode: 0o700 })),
      }),
    ),
  );
}

/** `env` is the runner's own. */
const reflectorLayer = (env: Environment): Layer.Layer<Reflector, never, Runner> =>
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

export const learningLayer = (home: string, env: Environment): Layer.Layer<Knowledge | Reflector, never, Runner> =>
  Layer.merge(knowledgeLayer(home), reflectorLayer(env));
