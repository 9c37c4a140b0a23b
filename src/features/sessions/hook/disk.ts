import {
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';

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

/** Writes beside the path, for the owner's eyes only. */
function draft(path: string, text: string): string {
  const name = `${path}.${process.pid}.tmp`;
  const write = (): void => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(name, text, { mode: 0o600 });
  };
  // A drain removes the folders that it has emptied, and may do so between those two calls.
  if (attempt(write) === null) write();
  return name;
}

/** A reader sees all of the file or none, so no lock is needed. */
export const writeJson = (path: string, value: unknown): void => renameSync(draft(path, JSON.stringify(value)), path);

/** The file's text. Of several hooks that find none, the first one's is kept. */
export function readOrCreate(path: string, make: () => string): string {
  const found = readText(path);
  if (found !== null) return found;
  const mine = draft(path, make());
  attempt(() => linkSync(mine, path));
  rmSync(mine);
  return readFileSync(path, 'utf8');
}
