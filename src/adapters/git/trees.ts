import { isUtf8 } from 'node:buffer';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { type Change, joinPath, pathsOf, type TreeEdit, type TreeEntry, withinAny } from '../../core/tree.ts';
import type { Answer, GitService } from '../../services/git.ts';
import type { Cli } from './cli.ts';
import { type Encryption, encryptionOf, isCiphertext } from './encryption.ts';
import { withScratch } from './filters.ts';
import { byPath, changesOf, FULL_ID, RAW_DIFF, recordsOf, treeEntryOf } from './formats.ts';
import { areStartsOf, editTree, entriesOf, isLoose, objectsAt, quote, treeOfLoose } from './objects.ts';
import { keep, memory, type Repository } from './repository.ts';

export interface Trees
  extends Pick<
    GitService,
    'treeOf' | 'files' | 'children' | 'read' | 'areStartsOf' | 'edit' | 'changes' | 'diff' | 'encrypted'
  > {
  readonly encryption: Encryption;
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

const patch = (git: Cli, from: string, to: string): Answer<string> =>
  Effect.gen(function* () {
    const args = [...DIFF_TREE, ...PATCH, from, to, '--'];
    const { stdout } = yield* git.run(args);
    if (isUtf8(stdout) || (yield* listChanges(git, from, to)).every(({ path }) => path.isWellFormed()))
      return stdout.toString();
    // Text has no room for a name that is not UTF-8, unless git spells its bytes out.
    return (yield* git.with({ settings: { 'core.quotePath': 'true' } }).run(args)).stdout.toString();
  });

/** Removals go first, or one of a file would take away the folder that has replaced it. */
const editsOf = (changes: ReadonlyArray<Change>): TreeEdit[] => [
  ...changes.flatMap(({ path, after }): TreeEdit[] => (after ? [] : [{ path, remove: true }])),
  ...changes.flatMap(({ after }) => after ?? []),
];

export function treeOperations(repository: Repository): Trees {
  const { git, over, commonDir } = repository;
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

  const files: Trees['files'] = (tree) =>
    Effect.flatMap(treeOf(tree), (treeId) => listings(treeId, listFiles(git, treeId)));
  const encryption = encryptionOf(repository, files);

  const edit: Trees['edit'] = (tree, edits) =>
    treeOf(tree).pipe(
      Effect.flatMap((treeId) => {
        const edited = Effect.flatMap(encryption.encrypt(treeId, edits), (stored) => editTree(git, treeId, stored));
        return edits.every((each) => 'remove' in each) ? removals([treeId, edits], edited) : edited;
      }),
      Effect.tap((edited) => remember(edited, edited)),
    );

  const changes: Trees['changes'] = (from, to) =>
    Effect.flatMap(Effect.all([treeOf(from), treeOf(to)]), (ids) => comparisons(ids, listChanges(plain, ...ids)));

  /** Of those among the paths that are encrypted, and have a key. */
  const plainTexts = (treeId: string, paths: ReadonlyArray<string>): Answer<ReadonlyMap<string, Buffer>> =>
    Effect.gen(function* () {
      const wanted = new Set(paths);
      const entries = (wanted.size ? yield* encryption.entriesOf(treeId) : []).filter(({ path }) => wanted.has(path));
      const texts = yield* encryption.decrypt(treeId, entries);
      return new Map(entries.flatMap(({ path }, at) => (texts[at] ? [[path, texts[at]]] : [])));
    });

  /** The objects that hold plain text are written outside the repository. */
  const decryptedPatch = (from: string, to: string): Answer<string> =>
    withScratch(repository, (objects) =>
      Effect.gen(function* () {
        const alternate = quote(join(commonDir, 'objects'));
        const aside = plain.with({
          env: { GIT_OBJECT_DIRECTORY: objects, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternate },
        });
        const changed = yield* changes(from, to);
        const decrypted = (treeId: string, side: 'before' | 'after'): Answer<string> =>
          Effect.gen(function* () {
            const texts = yield* plainTexts(treeId, pathsOf(changed));
            const edits = changed.flatMap(({ path, [side]: entry }) => {
              const content = texts.get(path);
              return content ? [{ path, content, executable: entry?.mode === '100755' }] : [];
            });
            return yield* editTree(aside, treeId, edits);
          });
        return yield* patch(aside, yield* decrypted(from, 'before'), yield* decrypted(to, 'after'));
      }),
    );

  return {
    remember,
    encryption,
    files,
    treeOf,
    edit,
    changes,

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
      Effect.gen(function* () {
        const treeId = yield* treeOf(tree);
        const blobs = (yield* objectsAt(git, treeId, paths)).map((found) =>
          found?.type === 'blob' ? found.body : null,
        );
        const unreadable = paths.filter((_, at) => blobs[at] && isCiphertext(blobs[at]));
        const texts = yield* plainTexts(treeId, unreadable);
        return paths.map((path, at) => (texts.get(path) ?? blobs[at])?.toString() ?? null);
      }),

    encrypted: (tree) => Effect.map(Effect.flatMap(treeOf(tree), encryption.entriesOf), pathsOf),

    areStartsOf: (tree, paths, file) => areStartsOf(git, tree, paths, file),

    diff: (from, to, paths, { decrypt = false } = {}) =>
      Effect.gen(function* () {
        let target = yield* treeOf(to);
        // diff-tree takes paths only as arguments, which have a limit. A tree with just their changes has none.
        if (paths) {
          const isWanted = withinAny(paths);
          target = yield* edit(from, editsOf((yield* changes(from, to)).filter(({ path }) => isWanted(path))));
        }
        const ends = [yield* treeOf(from), target] as const;
        return yield* decrypt && (yield* encryption.isPossible(target))
          ? decryptedPatch(...ends)
          : patch(plain, ...ends);
      }),
  };
}
