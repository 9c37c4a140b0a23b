import * as fs from 'node:fs';
import { cp, rename, rm } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as NodeStream from '@effect/platform-node/NodeStream';
import * as Effect from 'effect/Effect';
import { identity } from 'effect/Function';
import * as Layer from 'effect/Layer';
import * as Stream from 'effect/Stream';
import { type FileInfo, Files, type FilesService, tooLarge, type WriteOptions } from '../../services/files.ts';
import { makeFolder, PRIVATE, withFile, writeAtomically } from './atomic-write.ts';
import {
  childrenOf,
  filesUnder,
  ioFailure,
  isAbsent,
  onDisk,
  orFalse,
  removeTree,
  startOf,
  systemCode,
  unlessAbsent,
} from './disk.ts';
import { decodeName, osPath } from './names.ts';

const PIECE_BYTES = 256 * 1024;

/** The kernel stamps files from a clock that moves only this often. */
const CLOCK_TICK_MS = 12;

// A stream, because a pipe has no size to check beforehand.
const read: FilesService['read'] = (path, limitBytes) =>
  NodeStream.fromReadable<unknown, Uint8Array>(
    // An `open` that fails after the reader has left would otherwise be an uncaught error.
    () => fs.createReadStream(osPath(path), { end: limitBytes, highWaterMark: PIECE_BYTES }).on('error', () => {}),
    identity,
  ).pipe(
    Stream.runCollect,
    Effect.map((pieces) => Buffer.concat([...pieces])),
    Effect.catchAll((cause) => (isAbsent(cause) ? Effect.succeed(null) : Effect.fail(ioFailure('read', path, cause)))),
    Effect.filterOrFail(
      (bytes) => bytes === null || bytes.length <= limitBytes,
      () => tooLarge(path, limitBytes),
    ),
  );

const realPath = (path: string): string => decodeName(fs.realpathSync.native(osPath(path), 'buffer'));

function endOfLinks(path: string): string {
  if (!unlessAbsent(() => fs.lstatSync(osPath(path)))?.isSymbolicLink()) return path;
  // `realpath` refuses a loop, and also a link to a file that is yet to be made.
  const real = unlessAbsent(() => realPath(path));
  return real ?? endOfLinks(resolve(realPath(dirname(path)), decodeName(fs.readlinkSync(osPath(path), 'buffer'))));
}

/** The user's file that a write is to take the place of, if there is one. */
function writableFileAt(path: string): fs.Stats | undefined {
  const old = unlessAbsent(() => fs.statSync(osPath(path)));
  if (!old) return undefined;
  if (!old.isFile()) throw old.isDirectory() ? { code: 'EISDIR' } : new Error('it is not a plain file');
  // A rename needs only the folder's permission, and root passes `access` whatever the mode.
  fs.accessSync(osPath(path), fs.constants.W_OK);
  if (!(old.mode & 0o222)) throw { code: 'EACCES' };
  return old;
}

function renameOverAnything(from: fs.PathLike, to: fs.PathLike): void {
  try {
    fs.renameSync(from, to);
  } catch (cause) {
    if (systemCode(cause) !== 'EISDIR') throw cause;
    fs.rmSync(to, { recursive: true });
    fs.renameSync(from, to);
  }
}

function write(path: string, content: string | Uint8Array, options: WriteOptions): void {
  const preserves = options.preserve && options.mode === undefined;
  const old = preserves ? writableFileAt(path) : undefined;
  const exactMode = old ? old.mode & 0o777 : options.mode;
  const folderMode = options.private ? PRIVATE.folderMode : 0o777;
  writeAtomically(preserves ? endOfLinks(path) : path, content, {
    mode: exactMode === undefined ? (options.executable ? 0o777 : 0o666) & folderMode : PRIVATE.mode,
    folderMode,
    commit: (temporary, target) => {
      // Under sudo, the file stays its user's.
      if (old && process.getuid?.() === 0) fs.chownSync(temporary, old.uid, old.gid);
      if (exactMode !== undefined) fs.chmodSync(temporary, exactMode);
      renameOverAnything(temporary, target);
    },
  });
}

async function move(from: string, to: string): Promise<void> {
  makeFolder(dirname(to), PRIVATE);
  await rename(osPath(from), osPath(to)).catch(async (cause: unknown) => {
    if (systemCode(cause) !== 'EXDEV') throw cause;
    await cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    await rm(from, { recursive: true });
  });
}

function isStartOf(part: string, whole: string): boolean {
  const stats = fs.statSync(osPath(part), { throwIfNoEntry: false });
  if (!stats?.isFile()) return !stats;
  return withFile(part, 'r', (partFile) =>
    withFile(whole, 'r', (wholeFile) => {
      const expected = startOf(wholeFile, stats.size);
      for (const piece of startOf(partFile, stats.size)) if (!piece.equals(expected.next().value)) return false;
      return true;
    }),
  );
}

function kindOf(stats: fs.BigIntStats): FileInfo['kind'] {
  if (stats.isFile()) return 'file';
  if (stats.isDirectory()) return 'folder';
  return stats.isSymbolicLink() ? 'link' : 'other';
}

const infoOf = (stats: fs.BigIntStats): FileInfo => ({
  kind: kindOf(stats),
  sizeBytes: Number(stats.size),
  executable: stats.isFile() && (stats.mode & 0o100n) !== 0n,
  mode: Number(stats.mode & 0o777n),
  readOnly: (stats.mode & 0o222n) === 0n,
  stamp: `${stats.ino}:${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}`,
});

const inspect: FilesService['inspect'] = (paths) =>
  Effect.gen(function* () {
    const found: Array<FileInfo | null> = [];
    let newestMs = 0;
    for (const path of paths) {
      try {
        const stats = fs.lstatSync(osPath(path), { bigint: true, throwIfNoEntry: false });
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

export const filesLayer: Layer.Layer<Files> = Layer.succeed(Files, {
  read,
  write: (path, content, options = {}) => onDisk('write', path, () => write(path, content, options)),
  follow: (path) => onDisk('follow the link', path, endOfLinks),
  isStartOf: (part, whole) => orFalse(() => isStartOf(part, whole)),
  move: (from, to) =>
    Effect.uninterruptible(
      Effect.tryPromise({ try: () => move(from, to), catch: (cause) => ioFailure('move', from, cause) }),
    ),
  remove: (paths) =>
    Effect.forEach(paths, (path) => onDisk('remove', path, () => unlessAbsent(() => removeTree(path))), {
      discard: true,
    }),
  inspect,
  list: (folder) => onDisk('list', folder, filesUnder),
  children: (folder) => onDisk('list', folder, childrenOf),
});
