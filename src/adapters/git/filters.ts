import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import * as Effect from 'effect/Effect';
import { pathsOf, type TreeEntry } from '../../core/tree.ts';
import type { Answer } from '../../services/git.ts';
import { onDisk, removeAll, unlessAbsent } from '../filesystem/disk.ts';
import { osPath } from '../filesystem/names.ts';
import type { GitCli } from './cli.ts';
import { asInput, indexEntryOf, putRecord } from './formats.ts';
import { gitDirOf } from './git-dir.ts';
import { withOwnIndex } from './own-index.ts';
import type { Repository } from './repository.ts';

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

interface Content {
  readonly path: string;
  readonly content: string | Uint8Array;
}

/** The filters of one tree, as its `.gitattributes` choose them. */
interface Filters {
  /** The name of the filter for each of these paths that has one, apart from LFS. */
  readonly namesOf: (paths: ReadonlyArray<string>) => Answer<ReadonlyMap<string, string>>;
  /** What each file would hold on disk. It need not be the tree's version. */
  readonly smudge: (entries: ReadonlyArray<TreeEntry>) => Answer<Buffer[]>;
  /** Stores each content as `git add` would, and gives the ID for each path. */
  readonly clean: (contents: ReadonlyArray<Content>) => Answer<ReadonlyMap<string, string>>;
}

const NO_FILTER = ['unspecified', 'unset', 'set', 'lfs'];

/** Lays files out in a scratch folder, for a git command that reads only from a disk. */
export const writeFiles = (folder: string, contents: ReadonlyArray<Content>): Answer<void> =>
  onDisk('write', folder, () => {
    for (const { path, content } of contents) {
      fs.mkdirSync(osPath(dirname(join(folder, path))), { recursive: true });
      fs.writeFileSync(osPath(join(folder, path)), content);
    }
  });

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

/** A folder that is closed to other users, and is gone afterwards. */
export const withScratch = <A>({ project }: Repository, use: (folder: string) => Answer<A>): Answer<A> =>
  Effect.acquireUseRelease(
    onDisk('create', project.workspace, () => {
      fs.mkdirSync(project.workspace, { recursive: true });
      return fs.mkdtempSync(join(project.workspace, 'scratch-'));
    }),
    use,
    (folder) => Effect.ignore(removeAll(folder)),
  );

export const withFilters = <A>(repository: Repository, tree: string, use: (filters: Filters) => Answer<A>): Answer<A> =>
  withScratch(repository, (scratch) => {
    const folder = join(scratch, 'tree');
    const git = repository.over(keyDirOf(repository), folder).with({ settings: { 'core.autocrlf': 'false' } });
    return Effect.zipRight(
      onDisk('create', folder, () => fs.mkdirSync(folder)),
      withOwnIndex(git, scratch, (own) => Effect.zipRight(own.run(['read-tree', tree]), use(filtersAt(own, folder)))),
    );
  });
