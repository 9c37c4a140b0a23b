import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import type { AssayError } from '../../core/errors.ts';
import { HomeDisk, type HomeDiskService } from '../../services/home.ts';
import { Lock, type LockService } from '../../services/lock.ts';
import { Project } from '../../services/project.ts';
import { ioFailure, isAbsent, systemCode } from './disk.ts';

const FILE_MODE = 0o600;

const makeFolder = (path: string): unknown => fs.mkdirSync(path, { recursive: true, mode: 0o700 });

function replace(path: string, text: string): void {
  const draft = `${path}.${randomUUID()}.tmp`;
  makeFolder(dirname(path));
  try {
    fs.writeFileSync(draft, text, { mode: FILE_MODE, flag: 'wx', flush: true });
    fs.renameSync(draft, path);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

function remove(path: string): void {
  try {
    (fs.lstatSync(path).isDirectory() ? fs.rmdirSync : fs.unlinkSync)(path);
  } catch (cause) {
    if (systemCode(cause) !== 'ENOTEMPTY') throw cause;
  }
}

function homeDisk(home: string, lock: LockService): HomeDiskService {
  // Synchronous calls: over thousands of small files they are several times quicker than the thread pool.
  const at = <A>(action: string, name: string, use: (path: string) => A, ifAbsent?: A): Effect.Effect<A, AssayError> =>
    Effect.suspend<A, AssayError, never>(() => {
      const path = join(home, name);
      try {
        return Effect.succeed(use(path));
      } catch (cause) {
        return ifAbsent !== undefined && isAbsent(cause) ? Effect.succeed(ifAbsent) : ioFailure(action, path, cause);
      }
    });
  const closeAll = (folder: string): void => {
    for (const name of fs.readdirSync(folder)) fs.chmodSync(join(folder, name), FILE_MODE);
  };
  return {
    children: (folder) => at('list', folder, (path) => fs.readdirSync(path).sort(), []),
    read: (name) => at('read', name, (path) => new TextDecoder().decode(fs.readFileSync(path)), null),
    modifiedMs: (name) => at('inspect', name, (path) => fs.lstatSync(path).mtimeMs, null),
    write: (name, text) => at('write', name, (path) => replace(path, text)),
    remove: (name) => Effect.asVoid(at<unknown>('remove', name, remove, null)),
    hold: (name, purpose, waitMs) =>
      at('create', 'locks', makeFolder).pipe(
        Effect.zipRight(lock.hold(name, purpose, waitMs)),
        Effect.zipRight(Effect.asVoid(at<unknown>('protect', 'locks', closeAll, null))),
      ),
  };
}

/** `locks` keeps its files in a project's store, and is given the home for one. */
export const homeDiskLayer = (home: string, locks: Layer.Layer<Lock, never, Project>): Layer.Layer<never> =>
  Layer.fresh(locks).pipe(
    Layer.provide(Layer.succeed(Project, { checkout: home, directory: '', store: home, workspace: home })),
    Layer.map((built) => Context.make(HomeDisk, homeDisk(home, Context.get(built, Lock)))),
  );
