import * as Effect from 'effect/Effect';
import { withinAny } from '../../../core/tree.ts';
import type { FilesService } from '../../../services/files.ts';
import type { GitService } from '../../../services/git.ts';
import type { Answer } from '../../git/cli.ts';
import { gitFailure } from '../../git/failures.ts';
import { requireTreePaths } from '../../git/paths.ts';
import { makeDisk } from './disk.ts';
import { type Listing, NO_FILES, type Objects } from './objects.ts';

interface Worktree {
  branch: string;
  /** The paths in its index. */
  staged: ReadonlySet<string>;
}

type CheckoutOperations = Pick<
  GitService,
  | 'checkouts'
  | 'head'
  | 'rebasing'
  | 'snapshot'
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

  return {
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
        const found = disk.visible(
          yield* disk.scan(checkout),
          (path) => committed.has(path) || worktree.staged.has(path),
        );
        return objects.addTree([
          ...found.filter(({ path }) => !isLeft(path)),
          ...[...committed.values()].filter(({ path, mode }) => isLeft(path) || mode === '160000'),
        ]);
      }),

    ignored: (checkout) =>
      Effect.gen(function* () {
        const room = checkout.endsWith('/tree') && rooms.get(checkout.slice(0, -'/tree'.length));
        if (room) return disk.ignored(yield* disk.scan(checkout), (path) => room.has(path));
        const { worktree, committed } = yield* open(checkout);
        return disk.ignored(yield* disk.scan(checkout), (path) => committed.has(path) || worktree.staged.has(path));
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
        const found = disk.visible(yield* disk.scan(checkout), (path) => worktree.staged.has(path));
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
}
