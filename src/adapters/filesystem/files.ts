import { randomUUID } from 'node:crypto';
import { type BigIntStats, lstatSync, type PathLike } from 'node:fs';
import {
  access,
  chmod,
  chown,
  constants,
  cp,
  lstat,
  mkdir,
  readdir,
  readlink,
  realpath,
  rename,
  rm,
  stat,
  writeFile,
} from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import * as Stream from 'effect/Stream';
import { type AssayError, failure } from '../../core/errors.ts';
import { joinPath } from '../../core/tree.ts';
import { type FileInfo, Files, type FilesService, type WriteOptions } from '../../services/files.ts';
import { ifAbsent, ioFailure, isAbsent, isStartOf, removeTree, systemCode } from './disk.ts';
import { streamBytes } from './ledger.ts';
import { decodeName, osPath } from './names.ts';

type Content = string | Uint8Array;

/** `finish` has the draft before it takes the path's place. */
export async function replace(
  path: string,
  content: Content,
  mode: number,
  finish?: (draft: PathLike) => Promise<void>,
): Promise<void> {
  const draft = osPath(join(dirname(path), `.assay-${randomUUID()}.tmp`));
  await mkdir(osPath(dirname(path)), { recursive: true });
  try {
    await writeFile(draft, content, { mode, flag: 'wx' });
    await finish?.(draft);
    await rename(draft, osPath(path)).catch(async (cause: unknown) => {
      if (systemCode(cause) !== 'EISDIR') throw cause;
      await rm(osPath(path), { recursive: true });
      await rename(draft, osPath(path));
    });
  } catch (cause) {
    await rm(draft, { force: true });
    throw cause;
  }
}

const realPath = (path: string): Promise<string> => realpath(osPath(path), 'buffer').then(decodeName);

export async function endOfLinks(path: string): Promise<string> {
  if (!(await lstat(osPath(path)).catch(ifAbsent(null)))?.isSymbolicLink()) return path;
  // `realpath` refuses a loop, and also a link to a file that is yet to be made.
  const real = await realPath(path).catch(ifAbsent(null));
  return real ?? endOfLinks(resolve(await realPath(dirname(path)), decodeName(await readlink(osPath(path), 'buffer'))));
}

/** `mode` is for a new file. */
export async function replacePreserving(path: string, content: Content, mode: number): Promise<void> {
  const old = await stat(osPath(path)).catch(ifAbsent(null));
  if (!old) return replace(await endOfLinks(path), content, mode);
  if (!old.isFile()) throw old.isDirectory() ? { code: 'EISDIR' } : new Error('it is not a plain file');
  // A rename asks only the folder's leave, and root passes `access` whatever the mode.
  await access(osPath(path), constants.W_OK);
  if (!(old.mode & 0o222)) throw { code: 'EACCES' };
  return replace(await endOfLinks(path), content, 0o600, async (draft) => {
    // Under sudo, the file stays its user's.
    if (process.getuid?.() === 0) await chown(draft, old.uid, old.gid);
    await chmod(draft, old.mode & 0o777);
  });
}

/** The kernel stamps files from a clock that moves only this often. */
const CLOCK_TICK_MS = 12;

const attempt = <A>(action: string, path: string, run: () => Promise<A>): Effect.Effect<A, AssayError> =>
  Effect.tryPromise({ try: run, catch: (cause) => ioFailure(action, path, cause) });

// A stream, because a pipe has no size to check beforehand.
const read: FilesService['read'] = (path, limitBytes) =>
  Stream.runCollect(streamBytes(path, limitBytes + 1)).pipe(
    Effect.map((pieces) => Buffer.concat([...pieces])),
    Effect.catchAll((cause) => (isAbsent(cause) ? Effect.succeed(null) : Effect.fail(ioFailure('read', path, cause)))),
    Effect.filterOrFail(
      (bytes) => bytes === null || bytes.length <= limitBytes,
      () => failure('limit_exceeded', `${path} is larger than ${limitBytes} bytes.`, 'Use a smaller file.'),
    ),
  );

const modeFor = (options: WriteOptions): number =>
  (options.executable ? 0o777 : 0o666) & (options.private ? 0o700 : 0o777);

async function writeWith(path: string, content: string | Uint8Array, options: WriteOptions): Promise<void> {
  const { mode, preserve } = options;
  if (options.private) await mkdir(osPath(dirname(path)), { recursive: true, mode: 0o700 });
  if (mode !== undefined) return replace(path, content, 0o600, (draft) => chmod(draft, mode));
  return (preserve ? replacePreserving : replace)(path, content, modeFor(options));
}

const write: FilesService['write'] = (path, content, options = {}) =>
  Effect.uninterruptible(attempt('write', path, () => writeWith(path, content, options)));

const follow: FilesService['follow'] = (path) => attempt('follow the link', path, () => endOfLinks(path));

async function moveAcross(from: string, to: string): Promise<void> {
  await mkdir(osPath(dirname(to)), { recursive: true, mode: 0o700 });
  await rename(osPath(from), osPath(to)).catch(async (cause: unknown) => {
    if (systemCode(cause) !== 'EXDEV') throw cause;
    await cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    await rm(from, { recursive: true });
  });
}

const move: FilesService['move'] = (from, to) =>
  Effect.uninterruptible(attempt('move', from, () => moveAcross(from, to)));

const remove: FilesService['remove'] = (paths) =>
  Effect.forEach(
    paths,
    (path) => attempt('remove', path, () => Promise.resolve(path).then(removeTree).catch(ifAbsent(undefined))),
    { discard: true },
  );

function kindOf(stats: BigIntStats): FileInfo['kind'] {
  if (stats.isFile()) return 'file';
  if (stats.isDirectory()) return 'folder';
  return stats.isSymbolicLink() ? 'link' : 'other';
}

const infoOf = (stats: BigIntStats): FileInfo => ({
  kind: kindOf(stats),
  sizeBytes: Number(stats.size),
  executable: stats.isFile() && (stats.mode & 0o100n) !== 0n,
  mode: Number(stats.mode & 0o777n),
  readOnly: (stats.mode & 0o222n) === 0n,
  stamp: `${stats.ino}:${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}`,
});

// Synchronous calls: in bulk they are several times quicker than the thread pool.
const inspect: FilesService['inspect'] = (paths) =>
  Effect.gen(function* () {
    const found: Array<FileInfo | null> = [];
    let newestMs = 0;
    for (const path of paths) {
      try {
        const stats = lstatSync(osPath(path), { bigint: true, throwIfNoEntry: false });
        newestMs = Math.max(newestMs, Number(stats?.ctimeMs ?? 0));
        found.push(stats ? infoOf(stats) : null);
      } catch (cause) {
        if (!isAbsent(cause)) return yield* ioFailure('inspect', path, cause);
        found.push(null);
      }
    }
    // A second write within the same tick would leave the stamp as it is, so let the tick pass.
    if (Date.now() - newestMs < CLOCK_TICK_MS) yield* Effect.promise(() => delay(CLOCK_TICK_MS));
    return found;
  });

async function walk(top: string): Promise<string[]> {
  const paths: string[] = [];
  const folders = [''];
  for (const folder of folders) {
    const entries = readdir(osPath(join(top, folder)), { withFileTypes: true, encoding: 'buffer' });
    for (const entry of await entries.catch(ifAbsent([]))) {
      const name = decodeName(entry.name);
      if (name === '.git') continue;
      if (entry.isDirectory()) folders.push(joinPath(folder, name));
      else if (entry.isFile() || entry.isSymbolicLink()) paths.push(joinPath(folder, name));
    }
  }
  return paths.sort();
}

const list: FilesService['list'] = (folder) => attempt('list', folder, () => walk(folder));

const children: FilesService['children'] = (folder) =>
  attempt('list', folder, async () =>
    (await readdir(osPath(folder), 'buffer').catch(ifAbsent([]))).map(decodeName).sort(),
  );

export const filesLayer: Layer.Layer<Files> = Layer.succeed(Files, {
  read,
  write,
  follow,
  isStartOf: (part, whole) =>
    Effect.orElseSucceed(
      Effect.try(() => isStartOf(part, whole)),
      () => false,
    ),
  move,
  remove,
  inspect,
  list,
  children,
});
