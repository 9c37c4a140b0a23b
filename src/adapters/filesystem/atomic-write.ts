import { randomUUID } from 'node:crypto';
import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { osPath } from './names.ts';

export function withFile<A>(path: string, flags: string, use: (file: number) => A, mode?: number): A {
  const file = openSync(osPath(path), flags, mode);
  try {
    return use(file);
  } finally {
    closeSync(file);
  }
}

/** A new name survives a power cut only once the folder that holds it is synced. */
export const syncFolder = (folder: string): void => withFile(folder, 'r', fsyncSync);

export function makeFolderDurably(folder: string): void {
  const outermost = mkdirSync(folder, { recursive: true });
  if (outermost === undefined) return;
  for (let made = folder; made.length >= outermost.length; made = dirname(made)) syncFolder(dirname(made));
}

/** After a crash at any instant, the path holds either what it held or all of the content. */
export function writeDurably(path: string, content: string | Uint8Array, mode?: number): void {
  const draft = `${path}.${randomUUID()}.tmp`;
  makeFolderDurably(dirname(path));
  try {
    const fill = (file: number): void => {
      writeFileSync(file, content);
      fsyncSync(file);
    };
    withFile(draft, 'wx', fill, mode);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
  syncFolder(dirname(path));
}
