// What a checkout holds that no snapshot of it does.
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { foldersOf, type TreeEntry } from '../../core/tree.ts';
import type { Answer, Nested } from '../../services/git.ts';
import { filesUnder, onDisk } from '../filesystem/disk.ts';
import { linesOf } from '../process/output.ts';
import type { GitCli } from './cli.ts';
import { gitDirOf } from './git-dir.ts';
import { type Repository, shortHash } from './repository.ts';
import { inSubmodule, withSubmoduleGit } from './submodule-git.ts';
import { clonesOf, declaredSubmodules } from './submodules.ts';
import { sourceOf } from './worktrees.ts';

const OTHERS = ['ls-files', '-z', '--others', '--exclude-standard'];

const hasRepository = (folder: string): boolean => fs.existsSync(join(folder, '.git'));

const declaredIn = (git: GitCli, checkout: string): Answer<Map<string, string>> =>
  fs.existsSync(join(checkout, '.gitmodules'))
    ? declaredSubmodules(git, ['--file', '.gitmodules'])
    : Effect.succeed(new Map());

/** `.gitmodules` may still name a folder that has become an ordinary one. */
const submodulesAmong = (git: GitCli, declared: Map<string, string>): Answer<string[]> =>
  declared.size
    ? Effect.map(git.records(['ls-files', '-z', '--stage', '--', ...declared.keys()]), (entries) =>
        entries.flatMap((entry) => (entry.startsWith('160000') ? entry.slice(entry.indexOf('\t') + 1) : [])),
      )
    : Effect.succeed([]);

/**
 * If all that is in a folder is ignored, git lists both the folder and its contents. The folder counts only if it
 * ignores itself, as a virtualenv does: any other may yet get a file that is not ignored.
 */
function outermost(paths: ReadonlyArray<string>): string[] {
  const listed = new Set(paths);
  const above = (path: string): string[] => foldersOf(path.replace(/\/$/, '')).map((folder) => `${folder}/`);
  const ignoresItself = (folder: string): boolean => listed.has(folder) && listed.has(`${folder}.gitignore`);
  const parents = new Set(paths.flatMap(above));
  return paths.filter((path) => !above(path).some(ignoresItself) && (!parents.has(path) || ignoresItself(path)));
}

export const ignoredIn = (repository: Repository, checkout: string, git = repository.at(checkout)): Answer<string[]> =>
  Effect.gen(function* () {
    const paths = outermost(yield* git.records([...OTHERS, '--ignored', '--directory']));
    const submodules = yield* submodulesAmong(git, yield* declaredIn(git, checkout));
    const inner = yield* Effect.forEach(
      submodules.filter((path) => hasRepository(join(checkout, path))),
      (path) =>
        Effect.map(
          inSubmodule(repository, join(checkout, path), (own) => ignoredIn(repository, join(checkout, path), own)),
          (names) => names.map((name) => `${path}/${name}`),
        ),
    );
    return [...paths, ...inner.flat()].sort();
  });

/** Empty for a submodule that holds just its commit. */
const editsIn = (repository: Repository, checkout: string, path: string): Answer<string> =>
  Effect.gen(function* () {
    const folder = join(checkout, path);
    if (!hasRepository(folder)) {
      return (yield* onDisk('list', folder, filesUnder)).map((file) => `${path}/${file}`).join('\0');
    }
    return yield* inSubmodule(repository, folder, (git) =>
      Effect.gen(function* () {
        // Git would enter a submodule of this one with the settings that it found there.
        const status = yield* git.text(['status', '-z', '--untracked-files=all', '--ignore-submodules=dirty']);
        const diff = ['diff-index', '-p', '--binary', '--no-ext-diff', '--ignore-submodules=dirty', 'HEAD', '--'];
        const submodules = yield* submodulesAmong(git, yield* declaredIn(git, folder));
        const inner = yield* Effect.forEach(submodules, (each) => editsIn(repository, folder, each));
        return [status && status + (yield* git.text(diff)), ...inner].join('');
      }),
    );
  });

const reaches = (
  repository: Repository,
  gitDir: string,
  commit: string,
  refs: ReadonlyArray<string>,
): Answer<boolean> =>
  Effect.map(
    withSubmoduleGit(repository, gitDir, repository.commonDir, (git) =>
      git.text(['for-each-ref', '--count=1', '--contains', commit, ...refs], { accept: [128, 129] }),
    ),
    Boolean,
  );

/** Only a clone that outlives the checkout, or a remote, keeps a commit. Without any clone, nothing can be said. */
const isKept = (
  repository: Repository,
  checkout: string,
  name: string,
  { path, id }: Pick<TreeEntry, 'path' | 'id'>,
): Answer<boolean> =>
  Effect.gen(function* () {
    const source = sourceOf(repository);
    const lasting = clonesOf(source.gitDir, (yield* source.checkouts).slice(0, 1), name, path);
    const own = gitDirOf(join(checkout, path));
    if (!lasting.length && !fs.existsSync(own)) return true;
    const anyRef = ['refs/heads/', 'refs/remotes/', 'refs/tags/'];
    if (yield* Effect.exists(lasting, (gitDir) => reaches(repository, gitDir, id, anyRef))) return true;
    return fs.existsSync(own) && (yield* reaches(repository, own, id, ['refs/remotes/']));
  });

/** The tips of the branches and the stash that would go with the checkout. The main one's clones last. */
const soleCommits = (repository: Repository, checkout: string, name: string, path: string): Answer<string[]> =>
  Effect.gen(function* () {
    const folder = join(checkout, path);
    if (gitDirOf(checkout) === repository.commonDir || !hasRepository(folder)) return [];
    const tips = yield* inSubmodule(repository, folder, (git) =>
      git.text(['for-each-ref', '--format=%(objectname)', 'refs/heads/', 'refs/stash']),
    );
    return yield* Effect.filter(linesOf(tips), (id) => Effect.negate(isKept(repository, checkout, name, { path, id })));
  });

/** `untracked` is for a caller that has just listed the paths that are neither tracked nor ignored. */
export const nestedIn = (
  repository: Repository,
  checkout: string,
  links: ReadonlyArray<TreeEntry>,
  untracked?: ReadonlyArray<string>,
): Answer<Nested[]> =>
  Effect.gen(function* () {
    const git = repository.at(checkout);
    const declared = yield* declaredIn(git, checkout);
    const found = (untracked ?? (yield* git.records(OTHERS))).flatMap((path): Nested[] =>
      path.endsWith('/') ? [{ path: path.slice(0, -1), kind: 'repository', state: '' }] : [],
    );
    for (const link of links) {
      const name = declared.get(link.path);
      if (name === undefined) found.push({ path: link.path, kind: 'repository', state: link.id });
      else if (!(yield* isKept(repository, checkout, name, link)))
        found.push({ path: link.path, kind: 'submodule_commit', state: link.id });
    }
    for (const path of yield* submodulesAmong(git, declared)) {
      const edits = yield* editsIn(repository, checkout, path);
      if (edits) found.push({ path, kind: 'submodule_edits', state: shortHash(edits) });
      const sole = yield* soleCommits(repository, checkout, declared.get(path) ?? path, path);
      if (sole.length) found.push({ path, kind: 'submodule_branch', state: shortHash(sole.join()) });
    }
    return found;
  });
