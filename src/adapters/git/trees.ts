import { isUtf8 } from 'node:buffer';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { type Change, joinPath, type TreeEdit, type TreeEntry } from '../../core/tree.ts';
import type { GitService } from '../../services/git.ts';
import type { Answer, Cli } from './cli.ts';
import { editTree } from './edit.ts';
import { keep, memory } from './memory.ts';
import { areStartsOf, entriesOf, isLoose, objectsAt, treeOfLoose } from './objects.ts';
import { withinAny } from './paths.ts';
import { byPath, changesOf, FULL_ID, RAW_DIFF, recordsOf, treeEntryOf } from './records.ts';
import type { Repository } from './repository.ts';

export interface Trees
  extends Pick<GitService, 'treeOf' | 'files' | 'children' | 'read' | 'areStartsOf' | 'edit' | 'changes' | 'diff'> {
  /** Saves a later `treeOf` its process. */
  readonly remember: (id: string, treeId: string) => void;
}

const KEPT_IDS = 4096;
const KEPT_LISTINGS = 8;
const KEPT_ANSWERS = 128;

const DIFF_TREE = ['diff-tree', '-r', '--ignore-submodules=none'];
const PATCH = ['-p', '-U3', '--full-index', '--indent-heuristic', '--no-renames', '--no-ext-diff', '--no-textconv'];

/** All of them, or at least those at or under `paths`. */
export const listFiles = (git: Cli, tree: string, paths: ReadonlyArray<string> = []): Answer<TreeEntry[]> =>
  Effect.map(git.run(['ls-tree', '-r', '-z', '--full-tree', '--', tree, ...paths]), ({ stdout }) =>
    recordsOf(stdout).map(treeEntryOf).sort(byPath),
  );

export const listChanges = (git: Cli, from: string, to: string): Answer<Change[]> =>
  from === to
    ? Effect.succeed([])
    : Effect.map(git.run([...DIFF_TREE, ...RAW_DIFF, from, to, '--']), ({ stdout }) =>
        changesOf(recordsOf(stdout)).sort(byPath),
      );

/** Removals go first, or one of a file would take away the folder that has replaced it. */
const editsOf = (changes: ReadonlyArray<Change>): TreeEdit[] => [
  ...changes.flatMap(({ path, after }): TreeEdit[] => (after ? [] : [{ path, remove: true }])),
  ...changes.flatMap(({ after }) => after ?? []),
];

export function treeOperations({ git, over, commonDir }: Repository): Trees {
  const treeIds = new Map<string, string>();
  const listings = memory<ReadonlyArray<TreeEntry>>(KEPT_LISTINGS);
  const folderListings = memory<ReadonlyArray<TreeEntry>>(KEPT_ANSWERS);
  const comparisons = memory<ReadonlyArray<Change>>(KEPT_ANSWERS);
  // No ref holds an edited tree, so a `git prune` may have taken it since.
  const removals = memory<string>(KEPT_ANSWERS, (id) => isLoose(commonDir, id));

  // Away from any checkout and index, no .gitattributes can hide a text file's changes by calling it binary.
  const plain = over(commonDir, commonDir).with({
    env: { GIT_INDEX_FILE: join(commonDir, 'no-index'), GIT_ATTR_NOSYSTEM: '1' },
    settings: { 'core.attributesFile': '/dev/null', 'core.quotePath': 'false', 'diff.suppressBlankEmpty': 'false' },
  });

  const remember: Trees['remember'] = (id, treeId) => {
    for (const key of [id, treeId]) if (FULL_ID.test(key)) keep(treeIds, KEPT_IDS, key, treeId);
  };

  const treeOf: Trees['treeOf'] = (id) =>
    Effect.gen(function* () {
      const treeId =
        treeIds.get(id) ??
        treeOfLoose(commonDir, id) ??
        (yield* git.text(['rev-parse', '--verify', '--end-of-options', `${id}^{tree}`]));
      remember(id, treeId);
      return treeId;
    });

  const edit: Trees['edit'] = (tree, edits) =>
    treeOf(tree).pipe(
      Effect.flatMap((treeId) => {
        const edited = editTree(git, treeId, edits);
        return edits.every((each) => 'remove' in each) ? removals([treeId, edits], edited) : edited;
      }),
      Effect.tap((edited) => remember(edited, edited)),
    );

  const changes: Trees['changes'] = (from, to) =>
    Effect.flatMap(Effect.all([treeOf(from), treeOf(to)]), (ids) => comparisons(ids, listChanges(plain, ...ids)));

  return {
    remember,
    treeOf,
    edit,
    changes,

    files: (tree) => Effect.flatMap(treeOf(tree), (treeId) => listings(treeId, listFiles(git, treeId))),

    children: (tree, folders) =>
      Effect.gen(function* () {
        const treeId = yield* treeOf(tree);
        const paths = [...new Set(folders.map((folder) => joinPath(folder)))];
        const entries = Effect.map(objectsAt(git, treeId, paths), (objects) =>
          objects
            .flatMap((found, at) =>
              found?.type === 'tree' ? entriesOf(found.body, paths[at] ?? '', treeId.length / 2) : [],
            )
            .sort(byPath),
        );
        return yield* folderListings([treeId, paths], entries);
      }),

    read: (tree, paths) =>
      treeOf(tree).pipe(
        Effect.flatMap((treeId) => objectsAt(git, treeId, paths)),
        Effect.map((objects) => objects.map((found) => (found?.type === 'blob' ? found.body.toString() : null))),
      ),

    areStartsOf: (tree, paths, file) => areStartsOf(git, tree, paths, file),

    diff: (from, to, paths) =>
      Effect.gen(function* () {
        let target = yield* treeOf(to);
        // diff-tree takes paths only as arguments, which have a limit. A tree with just their changes has none.
        if (paths) {
          const isWanted = withinAny(paths);
          target = yield* edit(from, editsOf((yield* changes(from, to)).filter(({ path }) => isWanted(path))));
        }
        const args = [...DIFF_TREE, ...PATCH, yield* treeOf(from), target, '--'];
        const { stdout } = yield* plain.run(args);
        if (isUtf8(stdout) || (yield* changes(from, target)).every(({ path }) => path.isWellFormed()))
          return stdout.toString();
        // Text has no room for a name that is not UTF-8, unless git spells its bytes out.
        return (yield* plain.with({ settings: { 'core.quotePath': 'true' } }).run(args)).stdout.toString();
      }),
  };
}
