import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { sightings } from '../../core/redact/search.ts';
import {
  type Change,
  foldersOf,
  joinPath,
  pathsOf,
  type TreeEdit,
  type TreeEntry,
  withinAny,
} from '../../core/tree.ts';
import type { Answer, GitService } from '../../services/git.ts';
import { onDisk, orFalse, removeAll } from '../filesystem/disk.ts';
import { decodeName } from '../filesystem/names.ts';
import type { GitCli } from './cli.ts';
import { type Encryption, encryptionOf, isCiphertext } from './encryption.ts';
import { asInput, FULL_ID, isTreePath, quote } from './formats.ts';
import { isLoose } from './git-dir.ts';
import { editTree, isBlobStartOf, listChanges, listChildren, listFiles, patch, readBlobs } from './objects.ts';
import { answerCache, keep, type Repository, withScratch, writeFiles } from './repository.ts';

type Listing = 'treeOf' | 'files' | 'children' | 'changes' | 'encrypted' | 'ignoredBy';
type Content = 'read' | 'eachBlob' | 'areStartsOf' | 'holding' | 'edit' | 'diff';

export interface TreeOperations extends Pick<GitService, Listing | Content> {
  readonly encryption: Encryption;
  /** Saves a later `treeOf` its process. */
  readonly remember: (id: string, treeId: string) => void;
}

const KEPT_IDS = 4096;
const KEPT_LISTINGS = 8;
const KEPT_ANSWERS = 128;
const BATCH_BYTES = 64 * 1024 * 1024;
const MATCHED_BYTES = 256 * 1024 * 1024;
const KEPT_SEARCHES = 8;

/** The values go through a pipe, since any user can read a command line. */
const search = (git: GitCli, treeId: string, values: ReadonlyArray<string>): Answer<ReadonlyArray<string>> =>
  Effect.map(
    git.run(['grep', '-F', '-a', '-h', '--no-color', '-f', '-', treeId], { input: values.join('\n'), accept: [1] }),
    ({ stdout }) => [
      ...new Set(sightings(stdout.toString('utf8', 0, MATCHED_BYTES), values).map(({ secret }) => secret)),
    ],
  );

const eachBlob =
  (git: GitCli): GitService['eachBlob'] =>
  (ids, use) =>
    Effect.gen(function* () {
      if (!ids.length) return;
      const sizes = yield* git.text(['cat-file', '--batch-check=%(objectsize)'], { input: ids.join('\n') });
      const left = sizes.split('\n').map((size, at) => ({ id: ids[at] ?? '', size: Number(size) || 0 }));
      while (left.length) {
        let bytes = 0;
        const over = left.findIndex(({ size }) => {
          bytes += size;
          return bytes > BATCH_BYTES;
        });
        const batch = left.splice(0, over < 0 ? left.length : Math.max(1, over)).map(({ id }) => id);
        const blobs = yield* readBlobs(git, batch);
        for (const [at, id] of batch.entries()) if (blobs[at]) yield* use(id, blobs[at]);
      }
    });

/** Git reads ignore rules from a disk alone, so the tree's are laid out in a folder of their own. */
const ignoredBy =
  (repository: Repository, read: GitService['read']): GitService['ignoredBy'] =>
  (tree, paths) =>
    Effect.gen(function* () {
      if (!paths.length) return [];
      const ruleFiles = ['', ...new Set(paths.flatMap(foldersOf))].map((folder) => joinPath(folder, '.gitignore'));
      const rules = yield* read(tree, ruleFiles);
      const top = yield* Effect.acquireRelease(
        onDisk('create', tmpdir(), () => mkdtempSync(join(tmpdir(), 'assay-ignore-'))),
        (folder) => Effect.ignore(removeAll(folder)),
      );
      yield* writeFiles(
        top,
        ruleFiles.flatMap((path, at) => (rules[at] ? { path, content: rules[at] } : [])),
      );
      // This command takes no literal paths. A leading `./` keeps a name from being read as magic.
      const ignored = yield* repository
        .over(repository.commonDir, top)
        .with({ env: { GIT_LITERAL_PATHSPECS: '0' } })
        .records(['check-ignore', '--no-index', '-z', '--stdin'], {
          input: asInput(paths.map((path) => `./${path}`)),
          accept: [1],
        });
      return ignored.map((path) => path.slice(2));
    }).pipe(Effect.scoped);

/** Removals go first, or one of a file would take away the folder that has replaced it. */
const editsOf = (changes: ReadonlyArray<Change>): TreeEdit[] => [
  ...changes.flatMap(({ path, after }): TreeEdit[] => (after ? [] : [{ path, remove: true }])),
  ...changes.flatMap(({ after }) => after ?? []),
];

export function treeOperations(repository: Repository): TreeOperations {
  const { git, over, commonDir, known } = repository;
  const treeIds = new Map<string, string>();
  const listings = answerCache<ReadonlyArray<TreeEntry>>(KEPT_LISTINGS);
  const folderListings = answerCache<ReadonlyArray<TreeEntry>>(KEPT_ANSWERS);
  const comparisons = answerCache<ReadonlyArray<Change>>(KEPT_ANSWERS);
  const searches = answerCache<ReadonlyArray<string>>(KEPT_SEARCHES);
  // No ref holds an edited tree, so a `git prune` may have taken it since.
  const removals = answerCache<string>(KEPT_ANSWERS, (id) => isLoose(commonDir, id));

  // Away from any checkout and index, no .gitattributes can hide a text file's changes by calling it binary.
  const plain = over(commonDir, commonDir).with({
    env: { GIT_INDEX_FILE: join(commonDir, 'no-index'), GIT_ATTR_NOSYSTEM: '1' },
    settings: { 'core.attributesFile': '/dev/null', 'core.quotePath': 'false', 'diff.suppressBlankEmpty': 'false' },
  });

  const remember: TreeOperations['remember'] = (id, treeId) => {
    for (const key of [id, treeId]) if (FULL_ID.test(key)) keep(treeIds, KEPT_IDS, key, treeId);
  };
  if (known) remember(known.commit, known.tree);

  const treeOf: TreeOperations['treeOf'] = (id) =>
    Effect.gen(function* () {
      const treeId =
        treeIds.get(id) ?? (yield* git.text(['rev-parse', '--verify', '--end-of-options', `${id}^{tree}`]));
      remember(id, treeId);
      return treeId;
    });

  const files: TreeOperations['files'] = (tree) =>
    Effect.flatMap(treeOf(tree), (treeId) => listings(treeId, listFiles(git, treeId)));
  const encryption = encryptionOf(repository, files);

  const edit: TreeOperations['edit'] = (tree, edits) =>
    treeOf(tree).pipe(
      Effect.flatMap((treeId) => {
        const edited = Effect.flatMap(encryption.encrypt(treeId, edits), (stored) => editTree(git, treeId, stored));
        return edits.every((each) => 'remove' in each) ? removals([treeId, edits], edited) : edited;
      }),
      Effect.tap((edited) => remember(edited, edited)),
    );

  const changes: TreeOperations['changes'] = (from, to) =>
    Effect.flatMap(Effect.all([treeOf(from), treeOf(to)]), (ids) => comparisons(ids, listChanges(plain, ...ids)));

  /** Of those among the paths that are encrypted, and have a key. */
  const plainTexts = (treeId: string, paths: ReadonlyArray<string>): Answer<ReadonlyMap<string, Buffer>> =>
    Effect.gen(function* () {
      const wanted = new Set(paths);
      const entries = (wanted.size ? yield* encryption.entriesOf(treeId) : []).filter(({ path }) => wanted.has(path));
      const texts = yield* encryption.decrypt(treeId, entries);
      return new Map(entries.flatMap(({ path }, at) => (texts[at] ? [[path, texts[at]]] : [])));
    });

  const read: GitService['read'] = (tree, paths) =>
    Effect.gen(function* () {
      const treeId = yield* treeOf(tree);
      const names = paths.map((path) => `${treeId}:${isTreePath(path) ? path : '.git'}`);
      const blobs = yield* readBlobs(git, names);
      const unreadable = paths.filter((_, at) => blobs[at] && isCiphertext(blobs[at]));
      const texts = yield* plainTexts(treeId, unreadable);
      return paths.map((path, at) => (texts.get(path) ?? blobs[at])?.toString() ?? null);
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
    read,
    eachBlob: eachBlob(git),
    ignoredBy: ignoredBy(repository, read),

    holding: (tree, values) =>
      values.length
        ? Effect.flatMap(treeOf(tree), (id) => searches([id, values], search(git, id, values)))
        : Effect.succeed([]),

    children: (tree, folders) =>
      // An ID names one tree for ever, so it is a key without asking git which.
      Effect.flatMap(FULL_ID.test(tree) ? Effect.succeed(treeIds.get(tree) ?? tree) : treeOf(tree), (id) => {
        const paths = folders.map((folder) => joinPath(folder));
        return folderListings([id, paths], listChildren(git, id, paths));
      }),

    encrypted: (tree) => Effect.map(Effect.flatMap(treeOf(tree), encryption.entriesOf), pathsOf),

    areStartsOf: (tree, paths, file) =>
      Effect.gen(function* () {
        const names = paths.map((path) => `${tree}:${path}`);
        const { stdout } = yield* git.run(['cat-file', '--batch-check', '-z'], { input: asInput(names) });
        const lines = decodeName(stdout).replace(/\n$/, '').split('\n');
        const isStart = (line: string, at: number): boolean => {
          const [, id, size] = /^([0-9a-f]+) blob (\d+)$/.exec(line) ?? [];
          return id ? isBlobStartOf(id, Number(size), file) : line === `${names[at]} missing`;
        };
        return yield* orFalse(() => lines.every(isStart));
      }),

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
