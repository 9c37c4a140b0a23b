// Synchronous calls on the disk, and what their failures mean. In bulk they are several times quicker than the thread pool.
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as Effect from 'effect/Effect';
import { type AssayError, failure } from '../../core/errors.ts';
import { joinPath } from '../../core/tree.ts';
import { decodeName, osPath } from './names.ts';

const FREE_SPACE = 'Free some disk space, then run the command again.';
const CHECK_MODE = 'Check the owner and mode of that path and its folders (`ls -ld`), then run the command again.';

const BY_CODE: Readonly<Record<string, readonly [reason: string, hint: string]>> = {
  ENOSPC: ['the disk is full', FREE_SPACE],
  EDQUOT: ['the disk quota is used up', FREE_SPACE],
  EFBIG: ['the file would pass the size limit', 'Raise `ulimit -f`, then run the command again.'],
  EROFS: [
    'the file system is read-only',
    'Mount it writable, or work in a folder that is, then run the command again.',
  ],
  EACCES: ['permission was denied', CHECK_MODE],
  EPERM: ['permission was denied', CHECK_MODE],
  SQLITE_NOTADB: ['it is damaged', 'Delete that file while Assay is not running.'],
  EISDIR: ['it is a folder', 'Name a file, or move the folder out of the way.'],
  ENOTDIR: ['a part of the path is not a folder', 'Move the file that stands where a folder should.'],
};

/** The system's code, such as `ENOENT`, looking through the errors that wrap it. */
export function systemCode(cause: unknown): string | null {
  if (typeof cause !== 'object' || cause === null) return null;
  if ('code' in cause && typeof cause.code === 'string') return cause.code;
  return 'cause' in cause ? systemCode(cause.cause) : null;
}

/** Whether an error only says that there is nothing at the path. */
export const isAbsent = (cause: unknown): boolean => ['ENOENT', 'ENOTDIR'].includes(systemCode(cause) ?? '');

/** `action` is a verb, as in "Could not *write* /the/path". */
export function ioFailure(action: string, path: string, cause: unknown): AssayError {
  const message = cause instanceof Error ? cause.message : String(cause);
  const [reason, hint] = BY_CODE[systemCode(cause) ?? ''] ?? [message, 'Check that path, then run the command again.'];
  return failure('io_failed', `Could not ${action} ${path}: ${reason}.`, hint);
}

export const onDisk = <A>(action: string, path: string, run: (path: string) => A): Effect.Effect<A, AssayError> =>
  Effect.try({ try: () => run(path), catch: (cause) => ioFailure(action, path, cause) });

export function unlessAbsent<A>(run: () => A): A | undefined {
  try {
    return run();
  } catch (cause) {
    if (isAbsent(cause)) return undefined;
    throw cause;
  }
}

/** Resolves the links in as much of an absolute path as exists. */
export const realPathOf = (path: string): string =>
  unlessAbsent(() => fs.realpathSync.native(path)) ?? join(realPathOf(dirname(path)), basename(path));

/** A link counts as a file. */
export type PathKind = 'file' | 'folder' | 'absent';

/** Tells what is at paths under `top` as git sees it: nothing lies beyond a link, and a socket or pipe is nothing. */
export function kindsUnder(top: string): (path: string) => PathKind {
  const known = new Map<string, PathKind>();
  const look = (path: string): PathKind => {
    const slash = path.lastIndexOf('/');
    if (slash > 0 && kindOf(path.slice(0, slash)) !== 'folder') return 'absent';
    const stats = fs.lstatSync(osPath(`${top}/${path}`), { throwIfNoEntry: false });
    if (stats?.isDirectory()) return 'folder';
    return stats?.isFile() || stats?.isSymbolicLink() ? 'file' : 'absent';
  };
  const kindOf = (path: string): PathKind => {
    const kind = known.get(path) ?? look(path);
    known.set(path, kind);
    return kind;
  };
  return kindOf;
}

/** What is directly in a folder, with names that lose no byte. Empty if there is no folder. */
export const entriesIn = (folder: string): Array<{ readonly name: string; readonly entry: fs.Dirent<Buffer> }> =>
  (unlessAbsent(() => fs.readdirSync(osPath(folder), { withFileTypes: true, encoding: 'buffer' })) ?? []).map(
    (entry) => ({ name: decodeName(entry.name), entry }),
  );

export const childrenOf = (folder: string): string[] =>
  entriesIn(folder)
    .map(({ name }) => name)
    .sort();

/** The files and links at any depth of a folder, outside any `.git`, sorted. */
export function filesUnder(top: string): string[] {
  const paths: string[] = [];
  const folders = [''];
  for (const folder of folders) {
    for (const { name, entry } of entriesIn(join(top, folder))) {
      if (name === '.git') continue;
      if (entry.isDirectory()) folders.push(joinPath(folder, name));
      else if (entry.isFile() || entry.isSymbolicLink()) paths.push(joinPath(folder, name));
    }
  }
  return paths.sort();
}

const OWNER = 0o700;

/** Lets its owner list and change a folder, and says whether it is one. Links are not followed. */
export function unlockFolder(path: string): boolean {
  const stats = fs.lstatSync(osPath(path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return false;
  if ((stats.mode & OWNER) !== OWNER) fs.chmodSync(osPath(path), stats.mode | OWNER);
  return true;
}

export function unlockTree(path: string): void {
  if (!unlockFolder(path)) return;
  for (const { name, entry } of entriesIn(path)) if (entry.isDirectory()) unlockTree(`${path}/${name}`);
}

/** Removes a file or a whole folder, even one with read-only folders in it, such as Go's module cache. */
export function removeTree(path: string): void {
  const remove = (): void => fs.rmSync(osPath(path), { recursive: true, force: true });
  try {
    remove();
  } catch (cause) {
    if (!['EACCES', 'EPERM', 'ENOTEMPTY'].includes(systemCode(cause) ?? '')) throw cause;
    unlockTree(path);
    remove();
  }
}

export const removeAll = (path: string): Effect.Effect<void, AssayError> => onDisk('remove', path, removeTree);

const READ_BYTES = 64 * 1024;

/** The first bytes of an open file, in pieces. Each is valid only until the next is asked for. */
export function* startOf(file: number, sizeBytes: number): Generator<Buffer> {
  const bytes = Buffer.allocUnsafe(READ_BYTES);
  for (let at = 0; at < sizeBytes; at += READ_BYTES) {
    yield bytes.subarray(0, fs.readSync(file, bytes, 0, Math.min(sizeBytes - at, READ_BYTES), at));
  }
}

/** A shortcut that cannot read what it needs has proved nothing. */
export const orFalse = (proof: () => boolean): Effect.Effect<boolean> =>
  Effect.orElseSucceed(Effect.try(proof), () => false);
