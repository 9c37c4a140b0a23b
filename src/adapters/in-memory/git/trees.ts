import * as Effect from 'effect/Effect';
import { joinPath, withinAny } from '../../../core/tree.ts';
import type { GitService } from '../../../services/git.ts';
import type { Answer } from '../../git/cli.ts';
import { requireTreePaths } from '../../git/paths.ts';
import { byPath } from '../../git/records.ts';
import { changesBetween, type Listing, type Objects } from './objects.ts';
import { patchOf } from './patch.ts';

export function treeOperations(
  objects: Objects,
): Pick<GitService, 'treeOf' | 'files' | 'children' | 'read' | 'edit' | 'changes' | 'diff'> {
  const listingOf = (tree: string): Answer<Listing> => Effect.suspend(() => objects.listingOf(tree));
  const changes: GitService['changes'] = (from, to) => Effect.zipWith(listingOf(from), listingOf(to), changesBetween);

  return {
    changes,
    treeOf: (commit) => Effect.suspend(() => objects.treeOf(commit)),
    files: (tree) => Effect.map(listingOf(tree), (listing) => [...listing.values()]),

    children: (tree, folders) =>
      Effect.map(listingOf(tree), (listing) =>
        [...new Set(folders)].flatMap((folder) => objects.childrenOf(listing, joinPath(folder))).sort(byPath),
      ),

    read: (tree, paths) =>
      Effect.map(listingOf(tree), (listing) =>
        paths.map((path) => objects.bytesOf(listing.get(path))?.toString() ?? null),
      ),

    edit: (tree, edits) =>
      requireTreePaths(edits.map(({ path }) => path)).pipe(
        Effect.andThen(listingOf(tree)),
        Effect.map((listing) => objects.edit(listing, edits)),
      ),

    diff: (from, to, paths) => {
      const isWanted = paths ? withinAny(paths) : () => true;
      return Effect.map(changes(from, to), (found) =>
        found
          .filter(({ path }) => isWanted(path))
          .map((change) => patchOf(change, objects.bytesOf(change.before), objects.bytesOf(change.after)))
          .join(''),
      );
    },
  };
}
