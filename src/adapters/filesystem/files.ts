import { type BigIntStats, lstatSync } from 'node:fs';
import { chmod, cp, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import * as Stream from 'effect/Stream';
import { type AssayError, failure } from '../../core/errors.ts';
import { joinPath } from '../../core/tree.ts';
import { type FileInfo, Files, type FilesService, type WriteOptions } from '../../services/files.ts';
import { isStartOf } from './file-start.ts';
import { streamBytes } from './file-stream.ts';
import { ifAbsent, ioFailure, isAbsent, systemCode } from './io-failure.ts';
import { decodeName, osPath } from './names.ts';
import { removeTree } from './remove.ts';
import { endOfLinks, replace, replacePreserving } from './replace.ts';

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
