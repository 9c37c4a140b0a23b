import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import type { Answer } from './cli.ts';
import { isTreePath } from './paths.ts';
import { recordsOf } from './records.ts';
import { linesOf } from './refs.ts';
import type { Repository } from './repository.ts';
import { listFiles } from './trees.ts';

/** A repository on this machine, and the checkouts in which its submodules may have been cloned. */
export interface Source {
  readonly gitDir: string;
  readonly checkouts: Answer<ReadonlyArray<string>>;
}

export interface Submodule {
  readonly path: string;
  readonly commit: string;
  /** `null` if no repository on this machine has the commit. */
  readonly source: Source | null;
}

const findHolder = (repository: Repository, gitDirs: ReadonlyArray<string>, commit: string): Answer<string | null> =>
  Effect.gen(function* () {
    for (const gitDir of gitDirs.filter((path) => existsSync(path))) {
      const args = ['rev-parse', '--path-format=absolute', '--git-common-dir', `${commit}^{commit}`];
      const { status, stdout } = yield* repository.over(gitDir, repository.commonDir).run(args, { accept: [128] });
      if (status === 0) return linesOf(stdout.toString())[0] ?? null;
    }
    return null;
  });

/** The submodules of a tree that has been checked out in `folder`. */
export const submodulesOf = (
  repository: Repository,
  source: Source,
  folder: string,
  tree: string,
): Answer<ReadonlyArray<Submodule>> =>
  Effect.gen(function* () {
    if (!existsSync(join(folder, '.gitmodules'))) return [];
    const git = repository.over(source.gitDir, folder);
    const args = ['config', '-z', '--blob', `${tree}:.gitmodules`, '--get-regexp', '^submodule\\..*\\.path$'];
    const names = new Map<string, string>();
    for (const record of recordsOf((yield* git.run(args, { accept: [1, 128] })).stdout)) {
      const [key = '', path = ''] = record.split('\n');
      names.set(path, key.slice('submodule.'.length, -'.path'.length));
    }
    const checkouts = yield* source.checkouts;
    const links = (yield* listFiles(git, tree)).filter(({ mode }) => mode === '160000');

    return yield* Effect.forEach(links, ({ path, id }) => {
      const name = names.get(path) ?? path;
      const places = checkouts.map((checkout) => join(checkout, path)).filter((place) => place !== join(folder, path));
      const absorbed = isTreePath(name) ? [join(source.gitDir, 'modules', name)] : [];
      const gitDirs = [...absorbed, ...places.map((place) => join(place, '.git'))];
      return Effect.map(findHolder(repository, gitDirs, id), (gitDir) => ({
        path,
        commit: id,
        source: gitDir === null ? null : { gitDir, checkouts: Effect.succeed(places) },
      }));
    });
  });
