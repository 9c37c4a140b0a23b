import * as Effect from 'effect/Effect';
import { isWithin, type TreeEntry } from '../../../core/tree.ts';
import type { GitService } from '../../../services/git.ts';
import { gitFailure } from '../../git/failures.ts';
import { changesBetween, isSameEntry, NO_FILES, type Objects, pathsIn } from './objects.ts';

export function commitOperations(
  objects: Objects,
): Pick<GitService, 'hasIdentity' | 'commit' | 'isAncestor' | 'history' | 'merge'> {
  const parentsOf = (commit: string): ReadonlyArray<string> => objects.commits.get(commit)?.parents ?? [];

  const lineageOf = (name: string): Set<string> => {
    const commit = objects.resolve(name);
    const lineage = new Set(commit ? [commit] : []);
    for (const each of lineage) for (const parent of parentsOf(each)) lineage.add(parent);
    return lineage;
  };

  // A commit is always newer than its parents, so the newest that both share is a best one.
  const mergeBase = (ours: string, theirs: string): string | undefined => {
    const [left, right] = [lineageOf(ours), lineageOf(theirs)];
    return [...objects.commits.keys()].findLast((commit) => left.has(commit) && right.has(commit));
  };

  const sideOf = (entry: TreeEntry): string => `${objects.bytesOf(entry) ?? ''}`.replace(/([^\n])$/, '$1\n');

  return {
    hasIdentity: Effect.succeed(true),

    commit: ({ tree, parents, message }) =>
      Effect.gen(function* () {
        const commits = yield* Effect.forEach(parents, (parent) => objects.requireCommit(parent));
        return objects.addCommit({ tree: yield* objects.treeOf(tree), parents: commits, message });
      }),

    isAncestor: (ancestor, descendant) => Effect.sync(() => lineageOf(descendant).has(objects.resolve(ancestor) ?? '')),

    history: (start, path) =>
      Effect.gen(function* () {
        const found: string[] = [];
        for (let commit: string | undefined = yield* objects.requireCommit(start); commit; ) {
          const parent: string | undefined = parentsOf(commit)[0];
          const before = parent ? yield* objects.listingOf(parent) : NO_FILES;
          const changes = changesBetween(before, yield* objects.listingOf(commit));
          if (changes.some((change) => path === '' || isWithin(change.path, path))) found.push(commit);
          commit = parent;
        }
        return found;
      }),

    merge: (ours, theirs) =>
      Effect.gen(function* () {
        const ancestor = mergeBase(yield* objects.requireCommit(ours), yield* objects.requireCommit(theirs));
        if (!ancestor) return yield* gitFailure('merge-tree', 'refusing to merge unrelated histories');
        const base = yield* objects.listingOf(ancestor);
        const [left, right] = [yield* objects.listingOf(ours), yield* objects.listingOf(theirs)];
        const conflicts: string[] = [];
        const merged = pathsIn(left, right).flatMap((path) => {
          const [old, our, their] = [base.get(path), left.get(path), right.get(path)];
          if (isSameEntry(their, old) || isSameEntry(their, our)) return our ?? [];
          if (isSameEntry(our, old)) return their ?? [];
          conflicts.push(path);
          if (!our || !their) return our ?? their ?? [];
          const marked = `<<<<<<< ${ours}\n${sideOf(our)}=======\n${sideOf(their)}>>>>>>> ${theirs}\n`;
          return objects.addFile(path, marked, our.mode === '100755');
        });
        return { tree: objects.addTree(merged), conflicts };
      }),
  };
}
