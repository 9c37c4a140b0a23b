import type { Hash } from 'node:crypto';
import * as fs from 'node:fs';
import { chmodSync, lstatSync, readdirSync, readSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as Effect from 'effect/Effect';
import { type AssayError, failure } from '../../core/errors.ts';
import type { Answer } from '../git/cli.ts';
import { withFile } from './atomic-write.ts';
import { decodeName, osPath } from './names.ts';

interface Diagnosis {
  readonly reason: string;
  readonly hint: string;
}

const DENIED: Diagnosis = {
  reason: 'permission was denied',
  hint: 'Check the owner and mode of that path and its folders (`ls -ld`), then run the command again.',
};

const BY_CODE: Readonly<Record<string, Diagnosis>> = {
  ENOSPC: { reason: 'the disk is full', hint: 'Free some disk space, then run the command again.' },
  EDQUOT: { reason: 'the disk quota is used up', hint: 'Free some disk space, then run the command again.' },
  EFBIG: { reason: 'the file would pass the size limit', hint: 'Raise `ulimit -f`, then run the command again.' },
  EROFS: {
    reason: 'the file system is read-only',
    hint: 'Mount it writable, or work in a folder that is, then run the command again.',
  },
  EACCES: DENIED,
  EPERM: DENIED,
  SQLITE_NOTADB: { reason: 'it is damaged', hint: 'Delete that file while Assay is not running.' },
  EISDIR: { reason: 'it is a folder', hint: 'Name a file, or move the folder out of the way.' },
  ENOTDIR: { reason: 'a part of the path is not a folder', hint: 'Move the file that stands where a folder should.' },
};

/** The system's code, such as `ENOENT`, looking through the errors that wrap it. */
export function systemCode(cause: unknown): string | null {
  if (typeof cause !== 'object' || cause === null) return null;
  if ('code' in cause && typeof cause.code === 'string') return cause.code;
  return 'cause' in cause ? systemCode(cause.cause) : null;
}

/** Whether an error only says that there is nothing at the path. */
export const isAbsent = (cause: unknown): boolean => ['ENOENT', 'ENOTDIR'].includes(systemCode(cause) ?? '');

/** For a promise's `catch`. */
export const ifAbsent =
  <A>(fallback: A) =>
  (cause: unknown): A => {
    if (isAbsent(cause)) return fallback;
    throw cause;
  };

/** `action` is a verb, as in "Could not *write* /the/path". */
export function ioFailure(action: string, path: string, cause: unknown): AssayError {
  const { reason, hint } = BY_CODE[systemCode(cause) ?? ''] ?? {
    reason: cause instanceof Error ? cause.message : String(cause),
    hint: 'Check that path, then run the command again.',
  };
  return failure('io_failed', `Could not ${action} ${path}: ${reason}.`, hint);
}

export const onDisk = <A>(action: string, path: string, run: () => A): Answer<A> =>
  Effect.try({ try: run, catch: (cause) => ioFailure(action, path, cause) });

export function unlessAbsent<A>(run: () => A): A | undefined {
  try {
    return run();
  } catch (cause) {
    if (isAbsent(cause)) return undefined;
    throw cause;
  }
}

export const removeAll = (path: string): Answer<void> => onDisk('remove', path, () => removeTree(path));

/** Resolves the links in as much of an absolute path as exists. */
export const realPathOf = (path: string): string =>
  unlessAbsent(() => fs.realpathSync.native(path)) ?? join(realPathOf(dirname(path)), basename(path));

/** A link counts as a file. */
export type Kind = 'file' | 'folder' | 'absent';

/** Tells what is at paths under `top` as git sees it: nothing lies beyond a link, and a socket or pipe is nothing. */
export function kindsUnder(top: string): (path: string) => Kind {
  const known = new Map<string, Kind>();
  const look = (path: string): Kind => {
    const slash = path.lastIndexOf('/');
    if (slash > 0 && kindOf(path.slice(0, slash)) !== 'folder') return 'absent';
    const stats = fs.lstatSync(osPath(`${top}/${path}`), { throwIfNoEntry: false });
    if (stats?.isDirectory()) return 'folder';
    return stats?.isFile() || stats?.isSymbolicLink() ? 'file' : 'absent';
  };
  const kindOf = (path: string): Kind => {
    const kind = known.get(path) ?? look(path);
    known.set(path, kind);
    return kind;
  };
  return kindOf;
}

/** The files and links at any depth of a folder under `top`, outside any `.git`. */
export const filesUnder = (top: string, folder: string): string[] =>
  fs.readdirSync(osPath(join(top, folder)), { withFileTypes: true, encoding: 'buffer' }).flatMap((entry) => {
    const name = decodeName(entry.name);
    if (name === '.git') return [];
    return entry.isDirectory() ? filesUnder(top, join(folder, name)) : [join(folder, name)];
  });

const OWNER = 0o700;

/** Lets its owner list and change a folder, and says whether it is one. Links are not followed. */
export function unlockFolder(path: string): boolean {
  const stats = lstatSync(osPath(path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return false;
  if ((stats.mode & OWNER) !== OWNER) chmodSync(osPath(path), stats.mode | OWNER);
  return true;
}

export function unlockTree(path: string): void {
  if (!unlockFolder(path)) return;
  for (const entry of readdirSync(osPath(path), { withFileTypes: true, encoding: 'buffer' })) {
    if (entry.isDirectory()) unlockTree(`${path}/${decodeName(entry.name)}`);
  }
}

/** Removes a file or a whole folder, even one with read-only folders in it, such as Go's module cache. */
export function removeTree(path: string): void {
  const remove = (): void => rmSync(osPath(path), { recursive: true, force: true });
  try {
    remove();
  } catch (cause) {
    if (!['EACCES', 'EPERM', 'ENOTEMPTY'].includes(systemCode(cause) ?? '')) throw cause;
    unlockTree(path);
    remove();
  }
}

const READ_BYTES = 64 * 1024;

/** The first bytes of a file, in pieces. Each is valid only until the next is asked for. */
function* startOf(file: number, sizeBytes: number): Generator<Buffer> {
  const bytes = Buffer.allocUnsafe(READ_BYTES);
  for (let at = 0; at < sizeBytes; at += READ_BYTES) {
    yield bytes.subarray(0, readSync(file, bytes, 0, Math.min(sizeBytes - at, READ_BYTES), at));
  }
}

/** Adds the first bytes of a file to a hash, and gives the digest. */
export const digestOfStart = (hash: Hash, path: string, sizeBytes: number): string =>
  withFile(path, 'r', (file) => {
    for (const piece of startOf(file, sizeBytes)) hash.update(piece);
    return hash.digest('hex');
  });

export function isStartOf(part: string, whole: string): boolean {
  const stats = statSync(osPath(part), { throwIfNoEntry: false });
  if (!stats?.isFile()) return !stats;
  return withFile(part, 'r', (partFile) =>
    withFile(whole, 'r', (wholeFile) => {
      const expected = startOf(wholeFile, stats.size);
      for (const piece of startOf(partFile, stats.size)) if (!piece.equals(expected.next().value)) return false;
      return true;
    }),
  );
}
