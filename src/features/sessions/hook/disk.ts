import { linkSync, readdirSync, readFileSync, realpathSync, rmSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type AtomicWriteOptions, PRIVATE, writeAtomically } from '../../../adapters/filesystem/atomic-write.ts';

/** `null` for what is absent or cannot be read: the hook has nobody to complain to, and goes on with less. */
export function attempt<A>(read: () => A): A | null {
  try {
    return read();
  } catch {
    return null;
  }
}

/** Most of what the hook looks for is absent, and asking first is cheaper than an exception. */
export const statOf = (path: string): Stats | null => attempt(() => statSync(path, { throwIfNoEntry: false }) ?? null);

export const readText = (path: string): string | null =>
  statOf(path)?.isFile() ? attempt(() => new TextDecoder().decode(readFileSync(path))) : null;

/** The paths of a folder's JSON files, sorted. */
export const jsonFilesIn = (folder: string): ReadonlyArray<string> =>
  ((statOf(folder) && attempt(() => readdirSync(folder))) ?? [])
    .filter((name) => name.endsWith('.json'))
    .sort()
    .map((name) => join(folder, name));

/** Follows links as far as the path exists. */
export function realPath(path: string): string {
  const real = statOf(path) && attempt(() => realpathSync.native(path));
  return real ?? (path === dirname(path) ? path : join(realPath(dirname(path)), basename(path)));
}

/** A drain removes the folders that it has emptied, and may do so just after this has made one. */
function write(path: string, text: string, commit?: AtomicWriteOptions['commit']): void {
  const once = (): void => writeAtomically(path, text, { ...PRIVATE, commit });
  if (attempt(once) === null) once();
}

/** A reader sees all of the file or none, so no lock is needed. */
export const writeJson = (path: string, value: unknown): void => write(path, JSON.stringify(value));

/** The file's text. Of several hooks that find none, the first one's is kept. */
export function readOrCreate(path: string, make: () => string): string {
  const found = readText(path);
  if (found !== null) return found;
  write(path, make(), (mine) => {
    attempt(() => linkSync(mine, path));
    rmSync(mine);
  });
  return readFileSync(path, 'utf8');
}
