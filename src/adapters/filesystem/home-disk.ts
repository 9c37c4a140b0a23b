import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import type { AssayError } from '../../core/errors.ts';
import { HomeDisk, type HomeDiskService } from '../../services/home.ts';
import { Lock, type LockService } from '../../services/lock.ts';
import { Project } from '../../services/project.ts';
import { makeFolder, PRIVATE, writeAtomically } from './atomic-write.ts';
import { childrenOf, onDisk, systemCode, unlessAbsent } from './disk.ts';

function remove(path: string): void {
  try {
    (fs.lstatSync(path).isDirectory() ? fs.rmdirSync : fs.unlinkSync)(path);
  } catch (cause) {
    if (systemCode(cause) !== 'ENOTEMPTY') throw cause;
  }
}

function homeDisk(home: string, lock: LockService): HomeDiskService {
  // Synchronous calls: over thousands of small files they are several times quicker than the thread pool.
  const at = <A>(action: string, name: string, use: (path: string) => A): Effect.Effect<A, AssayError> =>
    onDisk(action, join(home, name), use);
  const ifThere = <A>(action: string, name: string, use: (path: string) => A): Effect.Effect<A | null, AssayError> =>
    at(action, name, (path) => unlessAbsent(() => use(path)) ?? null);
  const closeAll = (folder: string): void => {
    for (const name of fs.readdirSync(folder)) fs.chmodSync(join(folder, name), PRIVATE.mode);
  };
  return {
    children: (folder) => at('list', folder, childrenOf),
    read: (name) => ifThere('read', name, (path) => new TextDecoder().decode(fs.readFileSync(path))),
    modifiedMs: (name) => ifThere('inspect', name, (path) => fs.lstatSync(path).mtimeMs),
    write: (name, text) => at('write', name, (path) => writeAtomically(path, text, { ...PRIVATE, durable: true })),
    remove: (name) => Effect.asVoid(ifThere('remove', name, remove)),
    hold: (name, purpose, waitMs) =>
      at('create', 'locks', (path) => makeFolder(path, PRIVATE)).pipe(
        Effect.zipRight(lock.hold(name, purpose, waitMs)),
        Effect.zipRight(Effect.asVoid(ifThere('protect', 'locks', closeAll))),
      ),
  };
}

/** `locks` keeps its files in a project's store, and is given the home for one. */
export const homeDiskLayer = (home: string, locks: Layer.Layer<Lock, never, Project>): Layer.Layer<HomeDisk> =>
  Layer.fresh(locks).pipe(
    Layer.provide(Layer.succeed(Project, { checkout: home, directory: '', store: home, workspace: home })),
    Layer.map((built) => Context.make(HomeDisk, homeDisk(home, Context.get(built, Lock)))),
  );
