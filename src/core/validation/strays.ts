import { foldersOf } from '../tree.ts';

/** Build folders whose tool checks their content itself, and the file beside them that shows the tool is in use. */
const SELF_CHECKING: ReadonlyArray<{ readonly folder: string; readonly beside: ReadonlyArray<string> }> = [
  { folder: 'target', beside: ['Cargo.toml'] },
  { folder: '.gradle', beside: ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'] },
];

/** The files that a clean room must lose: all but those in a cache that cannot go stale. */
export function perishable(strays: ReadonlyArray<string>, tracked: ReadonlyArray<string>): ReadonlyArray<string> {
  const caches = new Set(
    tracked.flatMap((path) => {
      const nameAt = path.lastIndexOf('/') + 1;
      const cache = SELF_CHECKING.find(({ beside }) => beside.includes(path.slice(nameAt)));
      return cache ? [path.slice(0, nameAt) + cache.folder] : [];
    }),
  );
  return caches.size ? strays.filter((path) => !foldersOf(path).some((folder) => caches.has(folder))) : strays;
}

/** The fewest paths to delete so that the doomed files go, and with them each folder that holds nothing else. */
export function removals(doomed: ReadonlyArray<string>, kept: ReadonlyArray<string>): ReadonlyArray<string> {
  const needed = new Set(kept.flatMap(foldersOf));
  return [...new Set(doomed.map((path) => foldersOf(path).find((folder) => !needed.has(folder)) ?? path))];
}
