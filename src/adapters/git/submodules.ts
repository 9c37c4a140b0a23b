import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import type { Answer } from '../../services/git.ts';
import { onDisk } from '../filesystem/disk.ts';
import type { GitCli } from './cli.ts';
import { keyDirOf } from './encryption.ts';
import { isTreePath } from './formats.ts';
import { gitDirOf } from './git-dir.ts';
import { listFiles } from './objects.ts';
import type { Repository } from './repository.ts';
import { commonDirOf, withSubmoduleGit } from './submodule-git.ts';

/** A repository on this machine, and the checkouts in which its submodules may have been cloned. */
export interface SourceRepository {
  readonly gitDir: string;
  readonly checkouts: Answer<ReadonlyArray<string>>;
}

export interface Submodule {
  readonly path: string;
  readonly commit: string;
  /** `null` if no repository on this machine has the commit. */
  readonly source: SourceRepository | null;
}

export const withSourceGit = <A>(
  repository: Repository,
  { gitDir }: SourceRepository,
  folder: string,
  use: (git: GitCli) => Answer<A>,
): Answer<A> =>
  Effect.suspend(() =>
    gitDir === repository.commonDir
      ? use(repository.over(keyDirOf(repository), folder))
      : withSubmoduleGit(repository, gitDir, folder, use),
  );

const findHolder = (repository: Repository, gitDirs: ReadonlyArray<string>, commit: string): Answer<string | null> =>
  Effect.gen(function* () {
    for (const gitDir of gitDirs) {
      const { status } = yield* withSubmoduleGit(repository, gitDir, repository.commonDir, (git) =>
        git.run(['rev-parse', `${commit}^{commit}`], { accept: [128] }),
      );
      if (status === 0) return yield* onDisk('read', gitDir, commonDirOf);
    }
    return null;
  });

/** The name of each submodule by its path. `from` tells `git config` where `.gitmodules` is. */
export const declaredSubmodules = (git: GitCli, from: ReadonlyArray<string>): Answer<Map<string, string>> =>
  Effect.map(
    git.records(['config', '-z', ...from, '--get-regexp', '^submodule\\..*\\.path$'], { accept: [1, 128] }),
    (records) =>
      new Map(
        records.flatMap((record) => {
          const [key = '', path = ''] = record.split('\n');
          return isTreePath(path) ? [[path, key.slice('submodule.'.length, -'.path'.length)] as const] : [];
        }),
      ),
  );

/** The git folders of a submodule's clones: the one in the repository, and those in these checkouts. */
export const clonesOf = (gitDir: string, checkouts: ReadonlyArray<string>, name: string, path: string): string[] =>
  [
    ...(isTreePath(name) ? [join(gitDir, 'modules', name)] : []),
    ...checkouts.map((checkout) => gitDirOf(join(checkout, path))),
  ].filter((each) => existsSync(each));

/** The submodules of a tree that has been checked out in `folder`. */
export const submodulesOf = (
  repository: Repository,
  source: SourceRepository,
  folder: string,
  tree: string,
): Answer<ReadonlyArray<Submodule>> =>
  Effect.gen(function* () {
    if (!existsSync(join(folder, '.gitmodules'))) return [];
    const [names, files] = yield* withSourceGit(repository, source, folder, (git) =>
      Effect.all([declaredSubmodules(git, ['--blob', `${tree}:.gitmodules`]), listFiles(git, tree)]),
    );
    const checkouts = (yield* source.checkouts).filter((checkout) => checkout !== folder);
    const links = files.filter(({ mode }) => mode === '160000');

    return yield* Effect.forEach(links, ({ path, id }) => {
      const places = checkouts.map((checkout) => join(checkout, path));
      const gitDirs = clonesOf(source.gitDir, checkouts, names.get(path) ?? path, path);
      return Effect.map(findHolder(repository, gitDirs, id), (gitDir) => ({
        path,
        commit: id,
        source: gitDir === null ? null : { gitDir, checkouts: Effect.succeed(places) },
      }));
    });
  });
