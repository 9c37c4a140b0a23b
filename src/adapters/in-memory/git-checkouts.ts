import { basename } from 'node:path';
import * as Effect from 'effect/Effect';
import picomatch from 'picomatch';
import { foldersOf, type TreeEntry, withinAny } from '../../core/tree.ts';
import type { FilesService } from '../../services/files.ts';
import type { Answer, GitService } from '../../services/git.ts';
import { gitFailure } from '../git/failures.ts';
import { isSameEntry, requireTreePaths } from '../git/formats.ts';
import { type Listing, NO_FILES, type Objects } from './git-objects.ts';

interface IgnoreRule {
  readonly ignores: boolean;
  readonly matches: (path: string, isFolder: boolean) => boolean;
}

const PLAIN_GLOBS = { dot: true, nobrace: true, noextglob: true, nonegate: true };

/** The rules of the `.gitignore` in a folder. */
const ignoreRulesOf = (folder: string, text: string): IgnoreRule[] =>
  text.split('\n').flatMap((line) => {
    const [, negation, pattern = '', foldersOnly] = /^(!?)(.*?)(\/?)$/.exec(line.trimEnd()) ?? [];
    if (pattern === '' || line.startsWith('#')) return [];
    const isMatch = picomatch(pattern.includes('/') ? pattern.replace(/^\//, '') : `**/${pattern}`, PLAIN_GLOBS);
    const prefix = folder && `${folder}/`;
    return {
      ignores: !negation,
      matches: (path, isFolder) =>
        (isFolder || !foldersOnly) && path.startsWith(prefix) && isMatch(path.slice(prefix.length)),
    };
  });

const parsed = new WeakMap<TreeEntry, ReadonlyArray<IgnoreRule>>();

/** The rules of every `.gitignore` among the files, the outermost first. */
export const ignoreRulesIn = (objects: Objects, listing: Listing): ReadonlyArray<IgnoreRule> =>
  [...listing.values()]
    .filter(({ path }) => basename(path) === '.gitignore')
    .sort((a, b) => a.path.length - b.path.length)
    .flatMap((entry) => {
      const rules = parsed.get(entry) ?? ignoreRulesOf(foldersOf(entry.path).at(-1) ?? '', `${objects.bytesOf(entry)}`);
      parsed.set(entry, rules);
      return rules;
    });

/** The outermost ignored folder around a file, or else the file if it is ignored. The last rule that matches decides. */
export const ignoredAs = (rules: ReadonlyArray<IgnoreRule>, file: string): string | undefined =>
  [...foldersOf(file), file].find((path) => rules.findLast(({ matches }) => matches(path, path !== file))?.ignores);

/** The files that are tracked or not ignored. */
function visibleIn(objects: Objects, found: Listing, isTracked: (path: string) => boolean): TreeEntry[] {
  const rules = ignoreRulesIn(objects, found);
  return [...found.values()].filter(({ path }) => isTracked(path) || !ignoredAs(rules, path));
}

/** The others, with each folder that is ignored whole as one path. */
function ignoredIn(objects: Objects, found: Listing, isTracked: (path: string) => boolean): string[] {
  const rules = ignoreRulesIn(objects, found);
  const paths = [...found.keys()];
  const mixed = new Set(paths.filter(isTracked).flatMap(foldersOf));
  const named = paths.flatMap((path) => {
    const top = isTracked(path) ? undefined : ignoredAs(rules, path);
    return !top ? [] : top === path || mixed.has(top) ? path : `${top}/`;
  });
  return [...new Set(named)].sort();
}

/** Moves files between folders and objects. */
interface Disk {
  /** Every file in a folder, ignored or not. */
  readonly scan: (folder: string) => Answer<Listing>;
  /** Removes some files, then writes those of the entries that differ on disk. */
  readonly apply: (folder: string, surplus: ReadonlyArray<string>, wanted: Iterable<TreeEntry>) => Answer<void>;
}

function makeDisk(files: FilesService, objects: Objects): Disk {
  // Like git, it reads a file again only when its stamp has changed.
  const stamped = new Map<string, TreeEntry>();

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

  return {
    scan,

    apply: (folder, surplus, wanted) =>
      Effect.gen(function* () {
        const found = yield* scan(folder);
        const stale = [...wanted].filter((entry) => !isSameEntry(entry, found.get(entry.path)));
        const removed = [...surplus, ...stale.flatMap(({ path }) => foldersOf(path))].filter((path) => found.has(path));
        yield* files.remove(removed.map((path) => `${folder}/${path}`));
        for (const emptied of removed
          .flatMap((path) => foldersOf(path).toReversed())
          .map((path) => `${folder}/${path}`)) {
          if ((yield* files.children(emptied)).length === 0) yield* files.remove([emptied]);
        }
        for (const entry of stale) {
          const bytes = objects.bytesOf(entry);
          if (bytes) yield* files.write(`${folder}/${entry.path}`, bytes, { executable: entry.mode === '100755' });
        }
      }),
  };
}

interface Worktree {
  branch: string;
  /** The paths in its index. */
  staged: ReadonlySet<string>;
}

const trackedIn = (worktree: Worktree, committed: Listing) => (path: string) =>
  committed.has(path) || worktree.staged.has(path);

export type CheckoutOperations = Pick<
  GitService,
  | 'checkouts'
  | 'head'
  | 'rebasing'
  | 'snapshot'
  | 'survey'
  | 'ignored'
  | 'staged'
  | 'nested'
  | 'restore'
  | 'setHead'
  | 'resetIndex'
  | 'addCheckout'
  | 'removeCheckout'
  | 'materialize'
>;

export function checkoutOperations(files: FilesService, objects: Objects, main: string): CheckoutOperations {
  const disk = makeDisk(files, objects);
  const worktrees = new Map<string, Worktree>([[main, { branch: 'main', staged: new Set() }]]);
  const rooms = new Map<string, Listing>();

  const exists = (path: string): Answer<boolean> =>
    Effect.map(files.inspect([path]), ([info]) => path === main || Boolean(info));

  const open = (path: string): Answer<{ worktree: Worktree; commit: string | null; committed: Listing }> =>
    Effect.gen(function* () {
      const worktree = worktrees.get(path);
      if (!worktree || !(yield* exists(path))) return yield* gitFailure('rev-parse', `${path} is not a checkout.`);
      const commit = objects.resolve(`refs/heads/${worktree.branch}`);
      return { worktree, commit, committed: commit ? yield* objects.listingOf(commit) : NO_FILES };
    });

  const operations: CheckoutOperations = {
    checkouts: Effect.suspend(() =>
      Effect.filter(
        [...worktrees].map(([path, { branch }]) => ({ path, branch })),
        ({ path }) => exists(path),
      ),
    ),

    head: (checkout) =>
      Effect.map(open(checkout), ({ worktree, commit }) => ({ branch: worktree.branch, commit, operation: null })),

    snapshot: (checkout, leave) =>
      Effect.gen(function* () {
        const { worktree, committed } = yield* open(checkout);
        const isLeft = withinAny(leave);
        const found = visibleIn(objects, yield* disk.scan(checkout), trackedIn(worktree, committed));
        return objects.addTree([
          ...found.filter(({ path }) => !isLeft(path)),
          ...[...committed.values()].filter(({ path, mode }) => isLeft(path) || mode === '160000'),
        ]);
      }),

    ignored: (checkout) =>
      Effect.gen(function* () {
        const room = checkout.endsWith('/tree') && rooms.get(checkout.slice(0, -'/tree'.length));
        if (room) return ignoredIn(objects, yield* disk.scan(checkout), (path) => room.has(path));
        const { worktree, committed } = yield* open(checkout);
        return ignoredIn(objects, yield* disk.scan(checkout), trackedIn(worktree, committed));
      }),

    survey: (checkout, leave) =>
      Effect.all({
        tree: operations.snapshot(checkout, leave),
        ignored: operations.ignored(checkout),
        nested: operations.nested(checkout, []),
      }),

    // Nothing here can rebase, stage a file, or make a repository within another.
    rebasing: (checkout) => Effect.as(open(checkout), null),
    staged: (checkout) => Effect.as(open(checkout), []),
    nested: (checkout) => Effect.as(open(checkout), []),

    restore: (checkout, tree, paths) =>
      Effect.gen(function* () {
        yield* requireTreePaths(paths);
        const { worktree } = yield* open(checkout);
        const target = yield* objects.listingOf(tree);
        const isNamed = withinAny(paths);
        const wanted = [...target.values()].filter(({ path }) => isNamed(path));
        const found = visibleIn(objects, yield* disk.scan(checkout), (path) => worktree.staged.has(path));
        const surplus = [...paths, ...found.map(({ path }) => path)].filter(
          (path) => isNamed(path) && !target.has(path),
        );
        yield* disk.apply(checkout, surplus, wanted);
        const others = [...worktree.staged].filter((path) => !isNamed(path));
        worktree.staged = new Set([...others, ...wanted.map(({ path }) => path)]);
      }),

    setHead: (checkout, branch) =>
      Effect.map(open(checkout), ({ worktree }) => {
        worktree.branch = branch;
      }),

    resetIndex: (checkout) =>
      Effect.map(open(checkout), ({ worktree, committed }) => {
        worktree.staged = new Set(committed.keys());
      }),

    addCheckout: (path, branch) =>
      Effect.gen(function* () {
        const earlier = (yield* exists(path)) ? worktrees.get(path) : undefined;
        if (earlier?.branch === branch) return;
        if (earlier) return yield* gitFailure('worktree', `${path} is already a checkout, but not of ${branch}.`);
        const [holder] = [...worktrees].find(([other, each]) => other !== path && each.branch === branch) ?? [];
        if (holder) return yield* gitFailure('worktree', `'${branch}' is already checked out at '${holder}'`);
        const committed = yield* objects.listingOf(`refs/heads/${branch}`);
        yield* files.write(`${path}/.git`, '');
        yield* disk.apply(path, [], committed.values());
        worktrees.set(path, { branch, staged: new Set(committed.keys()) });
      }),

    removeCheckout: (path) =>
      Effect.suspend(() => {
        if (path === main) return gitFailure('worktree', `${path} is the main checkout.`);
        return files.remove(worktrees.delete(path) ? [path] : []);
      }),

    materialize: (room, tree, parent) =>
      Effect.gen(function* () {
        yield* objects.requireCommit(parent);
        const folder = `${room}/tree`;
        const target = yield* objects.listingOf(tree);
        const isForeign = (path: string): boolean => !target.has(path);
        yield* disk.apply(folder, [...(rooms.get(room) ?? NO_FILES).keys()].filter(isForeign), target.values());
        rooms.set(room, target);
        return (yield* files.list(folder)).filter(isForeign);
      }),
  };
  return operations;
}
