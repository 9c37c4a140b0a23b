import { basename } from 'node:path';
import * as Effect from 'effect/Effect';
import type { TreeEntry } from '../../../core/tree.ts';
import type { FilesService } from '../../../services/files.ts';
import type { Answer } from '../../git/cli.ts';
import { foldersOf } from '../../git/paths.ts';
import { type IgnoreRule, ignoredAs, ignoreRulesOf } from './ignore.ts';
import { isSameEntry, type Listing, type Objects } from './objects.ts';

/** Moves files between folders and objects. */
export interface Disk {
  /** Every file in a folder, ignored or not. */
  readonly scan: (folder: string) => Answer<Listing>;
  /** The files that are tracked or not ignored. */
  readonly visible: (found: Listing, isTracked: (path: string) => boolean) => TreeEntry[];
  /** The others, with each folder that is ignored whole as one path. */
  readonly ignored: (found: Listing, isTracked: (path: string) => boolean) => string[];
  /** Removes some files, then writes those of the entries that differ on disk. */
  readonly apply: (folder: string, surplus: ReadonlyArray<string>, wanted: Iterable<TreeEntry>) => Answer<void>;
}

export function makeDisk(files: FilesService, objects: Objects): Disk {
  // Like git, it reads a file again only when its stamp has changed.
  const stamped = new Map<string, TreeEntry>();
  const parsed = new Map<TreeEntry, ReadonlyArray<IgnoreRule>>();

  const scan: Disk['scan'] = (folder) =>
    Effect.gen(function* () {
      const paths = yield* files.list(folder);
      const infos = yield* files.inspect(paths.map((path) => `${folder}/${path}`));
      const found = new Map<string, TreeEntry>();
      for (const [at, path] of paths.entries()) {
        const stamp = `${infos[at]?.stamp} ${path}`;
        if (!stamped.has(stamp)) {
          const bytes = yield* files.read(`${folder}/${path}`, Number.MAX_SAFE_INTEGER);
          if (bytes) stamped.set(stamp, objects.addFile(path, bytes, infos[at]?.executable));
        }
        const entry = stamped.get(stamp);
        if (entry) found.set(path, entry);
      }
      return found;
    });

  function rulesIn(entry: TreeEntry): ReadonlyArray<IgnoreRule> {
    const rules = parsed.get(entry) ?? ignoreRulesOf(foldersOf(entry.path)[0] ?? '', `${objects.bytesOf(entry)}`);
    parsed.set(entry, rules);
    return rules;
  }

  const rulesFor = (found: Listing): ReadonlyArray<IgnoreRule> =>
    [...found.values()]
      .filter(({ path }) => basename(path) === '.gitignore')
      .sort((a, b) => a.path.length - b.path.length)
      .flatMap(rulesIn);

  return {
    scan,

    visible: (found, isTracked) => {
      const rules = rulesFor(found);
      return [...found.values()].filter(({ path }) => isTracked(path) || !ignoredAs(rules, path));
    },

    ignored: (found, isTracked) => {
      const rules = rulesFor(found);
      const paths = [...found.keys()];
      const mixed = new Set(paths.filter(isTracked).flatMap(foldersOf));
      const named = paths.flatMap((path) => {
        const top = isTracked(path) ? undefined : ignoredAs(rules, path);
        return !top ? [] : top === path || mixed.has(top) ? path : `${top}/`;
      });
      return [...new Set(named)].sort();
    },

    apply: (folder, surplus, wanted) =>
      Effect.gen(function* () {
        const found = yield* scan(folder);
        const stale = [...wanted].filter((entry) => !isSameEntry(entry, found.get(entry.path)));
        const doomed = [...surplus, ...stale.flatMap(({ path }) => foldersOf(path))].filter((path) => found.has(path));
        yield* files.remove(doomed.map((path) => `${folder}/${path}`));
        for (const emptied of doomed.flatMap(foldersOf).map((path) => `${folder}/${path}`)) {
          if ((yield* files.children(emptied)).length === 0) yield* files.remove([emptied]);
        }
        for (const entry of stale) {
          const bytes = objects.bytesOf(entry);
          if (bytes) yield* files.write(`${folder}/${entry.path}`, bytes, { executable: entry.mode === '100755' });
        }
      }),
  };
}
