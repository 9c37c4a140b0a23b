import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as Effect from 'effect/Effect';
import { ioFailure, isAbsent } from '../filesystem/io-failure.ts';
import { decodeName, osPath } from '../filesystem/names.ts';
import { removeTree } from '../filesystem/remove.ts';
import type { Answer } from './cli.ts';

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
