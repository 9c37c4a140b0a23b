import * as fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Fiber from 'effect/Fiber';
import { pathsOf } from '../../core/tree.ts';
import type { Answer } from '../../services/git.ts';
import {
  childrenOf,
  entriesIn,
  onDisk,
  removeAll,
  removeTree,
  unlessAbsent,
  unlockFolder,
  unlockTree,
} from '../filesystem/disk.ts';
import type { GitCli } from './cli.ts';
import { addOnsIn, isRegular, keyDirOf, linkAddOns } from './encryption.ts';
import { changesOf, configText, fitAsArguments, quote, RAW_DIFF, recordsOf, settingsIn } from './formats.ts';
import { listChanges } from './objects.ts';
import { copyIndex, indexIn, withOwnIndex } from './own-index.ts';
import { type Repository, shortHash } from './repository.ts';
import { type SourceRepository, type Submodule, submodulesOf, withSourceGit } from './submodules.ts';

/** A folder that is to hold a tree of `source`, as a repository of its own whose HEAD is `head`. */
interface Mirror {
  readonly source: SourceRepository;
  readonly folder: string;
  readonly tree: string;
  readonly head: string;
  /** Outside the folder, where a check has no reason to write. */
  readonly cache: string;
}

function makeFolder(folder: string): void {
  if (unlockFolder(folder)) return;
  fs.rmSync(folder, { force: true });
  fs.mkdirSync(folder, { recursive: true });
}

/** All in a folder, which is unlocked on the way. An empty folder has a closing slash, and a `.git` is not entered. */
function leavesUnder(top: string, folder: string): string[] {
  unlockFolder(join(top, folder));
  const entries = entriesIn(join(top, folder));
  if (!entries.length) return [`${folder}/`];
  return entries.flatMap(({ name, entry }) => {
    const path = `${folder}/${name}`;
    return entry.isDirectory() && !path.endsWith('/.git') ? leavesUnder(top, path) : [path];
  });
}

const recordIn = (cache: string): string => join(cache, 'synced');
const conversionsOf = ({ config, attributes }: SourceSettings): string => shortHash(config + attributes);

/** Git does not rewrite an unchanged file when the rules for its line endings or filters change. */
const conversionsChanged = (git: GitCli, { cache, tree }: Mirror, settings: SourceSettings): Answer<boolean> =>
  Effect.gen(function* () {
    const record = yield* onDisk('read', cache, () => unlessAbsent(() => fs.readFileSync(recordIn(cache), 'utf8')));
    if (record === undefined) return false;
    const [lastTree = '', conversions] = record.split(' ');
    if (conversions !== conversionsOf(settings)) return true;
    return yield* listChanges(git, lastTree, tree).pipe(
      Effect.map((changes) => changes.some(({ path }) => basename(path) === '.gitattributes')),
      Effect.orElseSucceed(() => true),
    );
  });

const listOthers = (git: GitCli) => git.run(['ls-files', '-z', '-t', '--others', '--directory', '--killed']);

const forceCheckOut = (git: GitCli, tree: string): Answer<unknown> => git.mutate(['read-tree', '--reset', '-u', tree]);

/** Reading a whole tree into the index takes twice as long as putting a few plain files there. */
const moveTo = (git: GitCli, tree: string): Answer<unknown> =>
  Effect.gen(function* () {
    const changes = changesOf(
      yield* git.records(['diff-index', ...RAW_DIFF, '--cached', '--ignore-submodules=none', tree, '--']),
    );
    if (!changes.length) return;
    const isPlain = changes.every(({ before, after }) => before && isRegular(before) && (!after || isRegular(after)));
    const paths = pathsOf(changes);
    yield* isPlain && fitAsArguments(paths)
      ? git.mutate(['restore', `--source=${tree}`, '--staged', '--worktree', '--', ...paths])
      : git.mutate(['read-tree', '-m', '-u', tree]);
  });

/** Checks the tree out, and lists what else is there. Force has git look at each file in turn, so it is the last resort. */
const checkOut = (git: GitCli, { folder, tree }: Mirror): Answer<string[]> => {
  const withoutForce = moveTo(git, tree).pipe(
    Effect.zipRight(
      git
        .run(['diff-files', '--quiet', '--ignore-submodules=dirty'])
        .pipe(Effect.zipRight(listOthers(git), { concurrent: true })),
    ),
    // Git only warns of a folder that it cannot read.
    Effect.filterOrFail(({ stderr }) => !stderr.includes('could not open directory')),
  );
  // Files that were touched but not changed keep their times, and so keep build caches warm.
  const byForce = onDisk('write', folder, () => unlockTree(folder)).pipe(
    Effect.zipRight(git.run(['update-index', '-q', '--ignore-submodules', '--refresh'])),
    Effect.zipRight(forceCheckOut(git, tree)),
    Effect.zipRight(listOthers(git)),
  );
  const listed = fs.existsSync(join(folder, '.gitmodules')) ? byForce : Effect.orElse(withoutForce, () => byForce);
  return Effect.map(listed, ({ stdout }) => recordsOf(stdout));
};

/** Gives the paths that are not in the tree. A folder with none that is has one path, with a trailing slash. */
const syncFiles = (git: GitCli, target: Mirror, mustRewriteAll: Answer<boolean>): Answer<string[]> =>
  Effect.gen(function* () {
    const { folder, tree } = target;
    const [others, rewriteAll] = yield* Effect.zip(checkOut(git, target), mustRewriteAll, { concurrent: true });
    const tagged = (tag: string): string[] =>
      others.filter((record) => record.startsWith(tag)).map((record) => record.slice(2));

    // A link in a folder's place survives the checkout if the files behind it look unchanged.
    const inTheWay = new Set(tagged('K'));
    for (const path of inTheWay) yield* removeAll(join(folder, path));
    if (rewriteAll) yield* git.run(['read-tree', tree]);
    if (rewriteAll || inTheWay.size > 0) yield* forceCheckOut(git, tree);
    return tagged('?').filter((path) => !inTheWay.has(path));
  });

/** One with no local repository stays an empty folder, as in a fresh clone. Gives the extras, from the top. */
export function mirrorSubmodule(
  repository: Repository,
  parent: Pick<Mirror, 'folder' | 'cache'>,
  { path, commit, source }: Submodule,
): Answer<string[]> {
  const folder = join(parent.folder, path);
  if (!source)
    return onDisk('list', folder, () => leavesUnder(parent.folder, path).filter((leaf) => leaf !== `${path}/`));
  const cache = join(parent.cache, 'modules', shortHash(path));
  return Effect.map(mirror(repository, { source, folder, cache, tree: commit, head: commit }), (extras) =>
    extras.map((extra) => `${path}/${extra}`),
  );
}

/**
 * Files are written through the source repository, so its filters, attributes and LFS store apply, and nothing
 * depends on the state of the folder's own `.git`. Gives the files, links and empty folders that are not in the tree.
 */
const mirror = (repository: Repository, target: Mirror): Answer<string[]> =>
  Effect.zipRight(
    onDisk('write', target.folder, makeFolder),
    withSourceGit(repository, target.source, target.folder, (git) => mirrorThrough(repository, git, target)),
  );

const mirrorThrough = (repository: Repository, sourceGit: GitCli, target: Mirror): Answer<string[]> =>
  Effect.gen(function* () {
    const { source, folder, tree, head, cache } = target;
    const keyDir = source.gitDir === repository.commonDir ? keyDirOf(repository) : source.gitDir;
    const git = sourceGit.with({ settings: { 'core.fileMode': 'true', 'core.symlinks': 'true' } });
    // A fiber of its own: a failed attempt interrupts its wait, which `Effect.cached` would hand to the next attempt.
    const reading = Fiber.join(yield* Effect.fork(readSourceSettings(git, source.gitDir, keyDir, tree.length === 64)));
    const mustRewriteAll = Effect.flatMap(reading, (settings) => conversionsChanged(git, target, settings));
    const others = yield* withOwnIndex(git, cache, (own) => syncFiles(own, target, mustRewriteAll));
    const settings = yield* reading;
    yield* onDisk('write', cache, () => fs.writeFileSync(recordIn(cache), `${tree} ${conversionsOf(settings)}`));

    const extras = yield* onDisk('list', folder, () =>
      others.flatMap((path) => {
        unlockFolder(join(folder, dirname(path)));
        return path.endsWith('/') ? leavesUnder(folder, path.slice(0, -1)) : [path];
      }),
    );
    const submodules = yield* submodulesOf(repository, source, folder, tree);
    const inner = yield* Effect.forEach(submodules, (submodule) => mirrorSubmodule(repository, target, submodule));
    yield* writeBorrowedRepository(folder, settings, indexIn(cache), head);
    yield* onDisk('write', cache, () => fs.writeFileSync(join(cache, BORROWED), borrowedFrom(settings).join('\0')));
    return [...extras, ...inner.flat()].sort();
  });

/** The settings that decide a file's bytes on disk. Remotes and hooks stay behind. */
const CONVERSIONS =
  '^(core\\.(autocrlf|eol|ignorecase|precomposeunicode|attributesfile)$|filter\\.|transcrypt\\.|lfs\\.storage$)';

/** What a repository that borrows another's objects needs to know of it. */
interface SourceSettings {
  readonly gitDir: string;
  /** Where its filters find their keys. `null` if it has no filter that could need one. */
  readonly keyDir: string | null;
  /** In the form of a git configuration file. */
  readonly config: string;
  /** In the form of `packed-refs`. Builds often take their version from `git describe`. */
  readonly tags: string;
  readonly attributes: string;
  readonly lfsStore: string;
}

const contentOf = (path: string): string => unlessAbsent(() => fs.readFileSync(path, 'utf8')) ?? '';

const readSourceSettings = (git: GitCli, gitDir: string, keyDir: string, isSha256: boolean): Answer<SourceSettings> =>
  Effect.gen(function* () {
    const [conversions, tags] = yield* Effect.all(
      [
        git.records(['config', '-z', '--get-regexp', CONVERSIONS], { accept: [1] }),
        git.run(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags/']),
      ],
      { concurrency: 'unbounded' },
    );
    const settings = new Map([['core.repositoryformatversion', isSha256 ? '1' : '0']]);
    if (isSha256) settings.set('extensions.objectformat', 'sha256');
    for (const [key, value] of settingsIn(conversions)) settings.set(key, value);
    const lfsStore = resolve(gitDir, settings.get('lfs.storage') ?? 'lfs');
    settings.set('lfs.storage', lfsStore);
    const attributes = yield* onDisk('read', gitDir, () => contentOf(join(gitDir, 'info/attributes')));
    const hasFilter = [...settings.keys()].some((key) => /^filter\.(?!lfs\.)/.test(key));
    return {
      gitDir,
      keyDir: hasFilter ? keyDir : null,
      config: configText([...settings]),
      tags: tags.stdout.toString(),
      attributes,
      lfsStore,
    };
  });

const BORROWED = 'borrowed';

/** Git follows alternates no deeper. */
const ALTERNATES_DEPTH = 5;

function withAlternates(objects: string, depth = 0): ReadonlyArray<string> {
  const lines = depth < ALTERNATES_DEPTH ? contentOf(join(objects, 'info/alternates')).split('\n') : [];
  const named = lines.filter((line) => /^[^#]/.test(line)).map((line) => line.replace(/^"(.*)"$/, '$1'));
  return [objects, ...named.flatMap((path) => withAlternates(resolve(objects, path), depth + 1))];
}

const borrowedFrom = ({ gitDir, keyDir, lfsStore }: SourceSettings): ReadonlyArray<string> => [
  ...withAlternates(join(gitDir, 'objects')),
  lfsStore,
  ...(keyDir ? addOnsIn(keyDir).map((name) => join(keyDir, name)) : []),
];

const borrowedUnder = (cache: string): ReadonlyArray<string> => [
  ...contentOf(join(cache, BORROWED)).split('\0').filter(Boolean),
  ...childrenOf(join(cache, 'modules')).flatMap((name) => borrowedUnder(join(cache, 'modules', name))),
];

/** What the repositories of a room read outside it. The record lies where no check can write. */
export const borrowedBy = (room: string): ReadonlyArray<string> => borrowedUnder(join(room, 'sync'));

/** Writes `<folder>/.git` anew, which is quicker than finding out what was done to the last one. */
const writeBorrowedRepository = (folder: string, settings: SourceSettings, index: string, head: string): Answer<void> =>
  onDisk('write', folder, () => {
    const gitDir = join(folder, '.git');
    removeTree(gitDir);
    fs.mkdirSync(join(gitDir, 'refs'), { recursive: true });
    copyIndex(index, join(gitDir, 'index'));
    if (settings.keyDir) linkAddOns(settings.keyDir, gitDir);
    const files = {
      config: settings.config,
      'objects/info/alternates': `${quote(join(settings.gitDir, 'objects'))}\n`,
      'packed-refs': settings.tags,
      'info/attributes': settings.attributes,
      'info/exclude': contentOf(join(settings.gitDir, 'info/exclude')),
      shallow: contentOf(join(settings.gitDir, 'shallow')),
      // Last, because it is what makes the folder a repository.
      HEAD: `${head}\n`,
    };
    for (const [name, content] of Object.entries(files).filter(([, content]) => content !== '')) {
      fs.mkdirSync(dirname(join(gitDir, name)), { recursive: true });
      fs.writeFileSync(join(gitDir, name), content);
    }
  });

/** Fixed, so that the same tree and parent give the same commit, whether or not git knows the user. */
const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Assay'],
    [`GIT_${role}_EMAIL`, 'assay@localhost'],
    [`GIT_${role}_DATE`, '2000-01-01T00:00:00Z'],
  ]),
);

export const materialize = (
  repository: Repository,
  source: SourceRepository,
  room: string,
  treeId: string,
  parent: string,
): Answer<string[]> =>
  Effect.gen(function* () {
    const folder = join(room, 'tree');
    const gitDir = join(folder, '.git');
    const extras = yield* mirror(repository, { source, folder, tree: treeId, head: parent, cache: join(room, 'sync') });
    const commit = yield* repository
      .over(gitDir, folder)
      .with({ env: IDENTITY })
      .text(['commit-tree', '--no-gpg-sign', '-m', 'The tree under validation', '-p', parent, treeId]);
    yield* onDisk('write', gitDir, () => fs.writeFileSync(join(gitDir, 'HEAD'), `${commit}\n`));
    return extras;
  });
