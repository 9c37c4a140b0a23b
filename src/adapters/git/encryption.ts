// Filters that encrypt, as those of git-crypt and transcrypt. Their files are plain text for whoever reads and edits a
// tree, and never in a commit.
import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import * as Effect from 'effect/Effect';
import { failure } from '../../core/errors.ts';
import { some } from '../../core/text.ts';
import { pathsOf, type TreeEdit, type TreeEntry } from '../../core/tree.ts';
import type { Answer } from '../../services/git.ts';
import { onDisk, unlessAbsent } from '../filesystem/disk.ts';
import { osPath } from '../filesystem/names.ts';
import type { GitCli } from './cli.ts';
import { asInput, indexEntryOf, putRecord } from './formats.ts';
import { gitDirOf, textOf } from './git-dir.ts';
import { blobHash, editTree, readBlobs } from './objects.ts';
import { withOwnIndex } from './own-index.ts';
import { answerCache, type FileContent, type Repository, withScratch, writeFiles } from './repository.ts';

// A filter such as git-crypt looks for its keys in the git folder, and each worktree and room has another of those.

/** What git and Assay keep in a git folder. Names in capitals are git's refs and messages. */
const OWN_NAMES = [
  /^([A-Z_]+|.*\.lock|(config|fsmonitor|gc\.|index|next-index|packed-refs|rebase-|shallow|sharedindex).*)$/,
  /^(assay|branches|commondir|description|gitdir|hooks|info|lfs|locked|logs|modules|objects|refs|reftable)$/,
  /^(remotes|rr-cache|sequencer|worktrees)$/,
];

/** What other programs have put in a git folder. */
export const addOnsIn = (gitDir: string): string[] =>
  fs.readdirSync(gitDir).filter((name) => !OWN_NAMES.some((pattern) => pattern.test(name)));

/** The git folder in which filters find their keys. A repository may have been unlocked in one worktree alone. */
export function keyDirOf({ project, commonDir }: Repository): string {
  const own = gitDirOf(project.checkout);
  const hasKeys = (gitDir: string): boolean =>
    Boolean(unlessAbsent(() => fs.readdirSync(join(gitDir, 'git-crypt/keys')).length));
  return own !== commonDir && hasKeys(own) && !hasKeys(commonDir) ? own : commonDir;
}

/** The filters that are set up, apart from that of LFS, which needs no key. */
export const filterNames = (git: GitCli): Answer<ReadonlyArray<string>> =>
  git.records(['config', '-z', '--name-only', '--get-regexp', '^filter\\..+\\.(clean|process)$'], { accept: [1] }).pipe(
    Effect.map((keys) => keys.map((key) => key.slice('filter.'.length, key.lastIndexOf('.')))),
    Effect.map((names) => names.filter((name) => name !== 'lfs')),
  );

/** Links, not copies: locking the repository takes the keys away everywhere. */
export function linkAddOns(from: string, to: string): void {
  const present = new Set(fs.readdirSync(to));
  for (const name of addOnsIn(from)) if (!present.has(name)) fs.symlinkSync(join(from, name), join(to, name));
}

// Git applies a tree's clean and smudge filters only between an index and files, so these run in a scratch checkout.

/** The filters of one tree, as its `.gitattributes` choose them. */
interface Filters {
  /** The name of the filter for each of these paths that has one, apart from LFS. */
  readonly namesOf: (paths: ReadonlyArray<string>) => Answer<ReadonlyMap<string, string>>;
  /** What each file would hold on disk. It need not be the tree's version. */
  readonly smudge: (entries: ReadonlyArray<TreeEntry>) => Answer<Buffer[]>;
  /** Stores each content as `git add` would, and gives the ID for each path. */
  readonly clean: (contents: ReadonlyArray<FileContent>) => Answer<ReadonlyMap<string, string>>;
}

const NO_FILTER = ['unspecified', 'unset', 'set', 'lfs'];

function filtersAt(git: GitCli, folder: string): Filters {
  const feed = (args: ReadonlyArray<string>, records: ReadonlyArray<string>): Answer<string[]> =>
    records.length === 0 ? Effect.succeed([]) : git.records(args, { input: asInput(records) });
  return {
    namesOf: (paths) =>
      Effect.map(feed(['check-attr', '--cached', '-z', '--stdin', 'filter'], paths), (fields) => {
        const named = paths.map((path, at) => [path, fields[3 * at + 2] ?? 'unset'] as const);
        return new Map(named.filter(([, name]) => !NO_FILTER.includes(name)));
      }),

    smudge: (entries) =>
      Effect.gen(function* () {
        yield* feed(['update-index', '-z', '--index-info'], entries.map(putRecord));
        yield* feed(['checkout-index', '--force', '-z', '--stdin'], pathsOf(entries));
        return yield* onDisk('read', folder, () =>
          entries.map(({ path }) => fs.readFileSync(osPath(join(folder, path)))),
        );
      }),

    clean: (contents) =>
      Effect.gen(function* () {
        if (contents.length === 0) return new Map();
        yield* writeFiles(folder, contents);
        yield* feed(['update-index', '--add', '--replace', '-z', '--stdin'], pathsOf(contents));
        const entries = (yield* git.records(['ls-files', '-z', '-t', '--stage'])).map(indexEntryOf);
        const wanted = new Set(pathsOf(contents));
        return new Map(entries.flatMap(({ path, id }) => (wanted.has(path) ? [[path, id]] : [])));
      }),
  };
}

const withFilters = <A>(repository: Repository, tree: string, use: (filters: Filters) => Answer<A>): Answer<A> =>
  withScratch(repository, (scratch) => {
    const folder = join(scratch, 'tree');
    const git = repository.over(keyDirOf(repository), folder).with({ settings: { 'core.autocrlf': 'false' } });
    return Effect.zipRight(
      onDisk('create', folder, () => fs.mkdirSync(folder)),
      withOwnIndex(git, scratch, (own) => Effect.zipRight(own.run(['read-tree', tree]), use(filtersAt(own, folder)))),
    );
  });

export interface Encryption {
  /** False if no file can be encrypted here, which spares every other question. */
  readonly isPossible: (tree: string) => Answer<boolean>;
  /** The files of a tree that a filter has encrypted, whether or not it has the key now. */
  readonly entriesOf: (tree: string) => Answer<ReadonlyArray<TreeEntry>>;
  /** The plain text of these versions of a tree's files. `null` where there is no key. */
  readonly decrypt: (tree: string, entries: ReadonlyArray<TreeEntry>) => Answer<Array<Buffer | null>>;
  /** The same edits, with content that belongs encrypted replaced by its encrypted object. */
  readonly encrypt: (tree: string, edits: ReadonlyArray<TreeEdit>) => Answer<ReadonlyArray<TreeEdit>>;
  /** Fails if a commit of the tree on these parents would give away plain text. */
  readonly requireEncrypted: (tree: string, parents: ReadonlyArray<string>) => Answer<void>;
}

/** How the output of git-crypt, OpenSSL, age, GnuPG and Ansible starts. */
const SIGNATURE =
  /^(\0GITCRYPT\0|Salted__|U2FsdGVk|age-encryption\.org\/|-----BEGIN (AGE ENCRYPTED FILE|PGP MESSAGE)|\$ANSIBLE_VAULT;)/;

export const isCiphertext = (bytes: Buffer): boolean => SIGNATURE.test(bytes.toString('latin1', 0, 40));

export const isRegular = ({ mode }: TreeEntry): boolean => mode.startsWith('100');

/** Shorter files, such as `{}`, are often the same by chance. */
const DISTINCT_BYTES = 16;
const KEPT_TREES = 16;

export function encryptionOf(
  repository: Repository,
  filesOf: (tree: string) => Answer<ReadonlyArray<TreeEntry>>,
): Encryption {
  const { git, commonDir } = repository;
  const possibilities = answerCache<boolean>(1);
  const listings = answerCache<ReadonlyArray<TreeEntry>>(KEPT_TREES);
  const plainTexts = answerCache<Array<Buffer | null>>(KEPT_TREES);
  /** Setting a filter up, locking and unlocking all change it. */
  const configuration = (): string => textOf(join(commonDir, 'config'));

  const blobsOf = (ids: ReadonlyArray<string>): Answer<Buffer[]> =>
    Effect.map(readBlobs(git, ids), (blobs) => blobs.map((blob) => blob ?? Buffer.alloc(0)));

  // A locked repository has the attributes and no filter. HEAD is asked too, since a tree may hold only a dossier.
  const head = repository.known ? [repository.known.tree] : [];
  const hasAttributes = (tree: string): Answer<boolean> =>
    git
      .with({ env: { GIT_LITERAL_PATHSPECS: '0' } })
      .text(['grep', '-h', '--no-color', '-F', 'filter=', tree, ...head, '--', ':(glob)**/.gitattributes'], {
        accept: [1],
      })
      .pipe(Effect.map((lines) => /filter=(?!lfs\b)/.test(lines)));

  const isPossible: Encryption['isPossible'] = (tree) =>
    Effect.suspend(() => {
      const text = configuration();
      return /^\[filter "(?!lfs")/m.test(text) ? Effect.succeed(true) : possibilities(text, hasAttributes(tree));
    });

  const findEncrypted = (tree: string): Answer<ReadonlyArray<TreeEntry>> =>
    Effect.gen(function* () {
      const files = (yield* filesOf(tree)).filter(isRegular);
      const names = yield* withFilters(repository, tree, ({ namesOf }) => namesOf(pathsOf(files)));
      const filtered = files.filter(({ path }) => names.has(path));
      const areEncrypted = (yield* blobsOf(filtered.map(({ id }) => id))).map(isCiphertext);
      return filtered.filter((_, at) => areEncrypted[at]);
    });

  const entriesOf: Encryption['entriesOf'] = (tree) =>
    Effect.flatMap(isPossible(tree), (may) => (may ? listings(tree, findEncrypted(tree)) : Effect.succeed([])));

  const decrypt: Encryption['decrypt'] = (tree, entries) =>
    Effect.suspend(() => {
      if (entries.length === 0) return Effect.succeed([]);
      const smudged = withFilters(repository, tree, ({ smudge }) => smudge(entries));
      const ask = Effect.map(smudged, (texts) => texts.map((text) => (isCiphertext(text) ? null : text)));
      return plainTexts([configuration(), entries], ask);
    });

  const encrypt: Encryption['encrypt'] = (tree, edits) =>
    Effect.gen(function* () {
      const isRule = ({ path }: TreeEdit): boolean => basename(path) === '.gitattributes';
      const contents = edits.flatMap((edit) => ('content' in edit && !isRule(edit) ? [edit] : []));
      if (contents.length === 0 || !(yield* isPossible(tree))) return edits;
      const ruled = yield* editTree(git, tree, edits.filter(isRule));
      const ids = yield* withFilters(repository, ruled, ({ namesOf, clean }) =>
        Effect.flatMap(namesOf(pathsOf(contents)), (names) => clean(contents.filter(({ path }) => names.has(path)))),
      );
      const areEncrypted = (yield* blobsOf([...ids.values()])).map(isCiphertext);
      const encrypted = new Map([...ids].filter((_, at) => areEncrypted[at]));
      return edits.map((edit): TreeEdit => {
        const id = encrypted.get(edit.path);
        return id && 'content' in edit ? { path: edit.path, mode: edit.executable ? '100755' : '100644', id } : edit;
      });
    });

  /** Files that lost their filter, were written while it had no key, or are an encrypted file under another name. */
  const findExposed = (tree: string, parents: ReadonlyArray<string>, first: string): Answer<ReadonlyArray<string>> =>
    Effect.gen(function* () {
      const known = new Set((yield* Effect.forEach(parents, filesOf)).flat().map(({ id }) => id));
      const fresh = (yield* filesOf(tree)).filter((entry) => isRegular(entry) && !known.has(entry.id));
      if (fresh.length === 0) return [];
      const encrypted = yield* entriesOf(first);
      const wasEncrypted = new Set(pathsOf(encrypted));
      const plainIds = (yield* decrypt(first, encrypted)).flatMap((text) =>
        text && text.length >= DISTINCT_BYTES ? [blobHash(tree, text.length).update(text).digest('hex')] : [],
      );
      const names = yield* withFilters(repository, tree, ({ namesOf }) => namesOf(pathsOf(fresh)));
      const working = names.size ? yield* filterNames(git) : [];
      const isLocked = (name = ''): boolean => name.includes('crypt') && !working.includes(name);
      const suspects = fresh.filter(
        ({ path, id }) => wasEncrypted.has(path) || isLocked(names.get(path)) || plainIds.includes(id),
      );
      const arePlain = (yield* blobsOf(suspects.map(({ id }) => id))).map((blob) => blob.length && !isCiphertext(blob));
      return pathsOf(suspects.filter((_, at) => arePlain[at]));
    });

  const requireEncrypted: Encryption['requireEncrypted'] = (tree, parents) =>
    Effect.gen(function* () {
      const [first] = parents;
      const exposed = first && (yield* isPossible(first)) ? yield* findExposed(tree, parents, first) : [];
      if (exposed.length === 0) return;
      return yield* failure(
        'guard_failed',
        `A commit would hold as plain text what this repository encrypts: ${some(exposed)}. None was made.`,
        'Unlock the repository, give these files their filter in `.gitattributes`, or undo the change to them. Then run the command again. To stop encrypting a file, commit that on the base yourself.',
      );
    });

  return { isPossible, entriesOf, decrypt, encrypt, requireEncrypted };
}
