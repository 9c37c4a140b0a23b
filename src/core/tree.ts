/** A file, link, submodule or folder in a git tree. Paths are relative to the top of the repository. */
export interface TreeEntry {
  readonly path: string;
  readonly mode: '100644' | '100755' | '120000' | '160000' | '040000';
  readonly id: string;
}

/** A path that differs between two trees; `null` is the side on which it is absent. Renames are two changes. */
export interface Change {
  readonly path: string;
  readonly before: TreeEntry | null;
  readonly after: TreeEntry | null;
}

/** Puts an existing object or new content at a path, or removes the file or folder there. */
export type TreeEdit =
  | TreeEntry
  | { readonly path: string; readonly content: string | Uint8Array; readonly executable?: boolean }
  | { readonly path: string; readonly remove: true };

/** The edit that undoes a change. */
export const revert = ({ path, before }: Change): TreeEdit => before ?? { path, remove: true };

export const isWithin = (path: string, folder: string): boolean => path === folder || path.startsWith(`${folder}/`);

/** Joins POSIX path parts, skipping empty ones. */
export const joinPath = (...parts: ReadonlyArray<string | null>): string =>
  parts.filter((part) => part && part !== '.').join('/');

/** A path with no `.`, no doubled, leading or trailing slash, and `..` only in front. The top is empty. */
export function tidyPath(path: string): string {
  const parts: string[] = [];
  for (const part of path.split('/')) {
    if (part === '..' && parts.length && parts.at(-1) !== '..') parts.pop();
    else if (part && part !== '.') parts.push(part);
  }
  return parts.join('/');
}

/** A path as seen from a folder, which may be the top (empty). `null` if it lies outside. */
export const relativeTo = (folder: string, path: string): string | null =>
  !folder ? path : path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : null;

/** The folders above a path, outermost first. */
export const foldersOf = (path: string): ReadonlyArray<string> =>
  [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

/** The folder and those above it, from the top (empty) down. */
export const foldersDownTo = (folder: string): ReadonlyArray<string> => ['', ...foldersOf(folder && `${folder}/`)];

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** Empty for a path at the top. */
export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));

export const pathsOf = (items: ReadonlyArray<{ readonly path: string }>): ReadonlyArray<string> =>
  items.map(({ path }) => path);

/** A test for being one of these paths or inside one, as quick for many of them as for few. */
export function withinAny(paths: Iterable<string>): (path: string) => boolean {
  const named = new Set(paths);
  return (path) => {
    for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
      if (named.has(path.slice(0, end))) return true;
    }
    return named.has(path);
  };
}
