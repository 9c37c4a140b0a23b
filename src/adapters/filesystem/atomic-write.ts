// The hook writes through this file too, so it loads no Effect, and not even `node:crypto`.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { temporaryName } from '../../core/places.ts';
import { osPath } from './names.ts';

export interface AtomicWriteOptions {
  /** Of the new file, and of each folder that is made for it. The umask applies to both. */
  readonly mode?: number;
  readonly folderMode?: number;
  /** Returns only once the content and its name would survive a power cut. */
  readonly durable?: boolean;
  /** Puts the finished temporary file in the path's place, and leaves none behind. The default is a rename. */
  readonly commit?: (temporary: fs.PathLike, path: fs.PathLike) => void;
}

/** For the owner's eyes only. */
export const PRIVATE = { mode: 0o600, folderMode: 0o700 } as const;

export function withFile<A>(path: string, flags: string, use: (file: number) => A): A {
  const file = fs.openSync(osPath(path), flags);
  try {
    return use(file);
  } finally {
    fs.closeSync(file);
  }
}

/** A new name survives a power cut only once the folder that holds it is synced. */
export const syncFolder = (folder: string): void => withFile(folder, 'r', fs.fsyncSync);

export function makeFolder(folder: string, { folderMode = 0o777, durable }: AtomicWriteOptions): void {
  const outermost = fs.mkdirSync(osPath(folder), { recursive: true, mode: folderMode });
  if (!durable || outermost === undefined) return;
  for (let made = folder; made.length >= outermost.length; made = dirname(made)) syncFolder(dirname(made));
}

/** A reader, or a crash at any instant, finds at the path either what it held or all of the content. */
export function writeAtomically(path: string, content: string | Uint8Array, options: AtomicWriteOptions): void {
  const { mode = 0o666, durable, commit = fs.renameSync } = options;
  const folder = dirname(path);
  const temporary = osPath(join(folder, temporaryName(`${process.pid}-${Math.random().toString(36).slice(2)}`)));
  makeFolder(folder, options);
  const file = fs.openSync(temporary, 'wx', mode);
  try {
    try {
      fs.writeFileSync(file, content);
      if (durable) fs.fsyncSync(file);
    } finally {
      fs.closeSync(file);
    }
    commit(temporary, osPath(path));
  } catch (cause) {
    fs.rmSync(temporary, { force: true });
    throw cause;
  }
  if (durable) syncFolder(folder);
}
