import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import type { Answer } from './cli.ts';
import { onDisk } from './disk.ts';
import { mirror } from './mirror.ts';
import type { Repository } from './repository.ts';
import { sourceOf } from './worktrees.ts';

/** Fixed, so that the same tree and parent give the same commit, whether or not git knows the user. */
const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Assay'],
    [`GIT_${role}_EMAIL`, 'assay@localhost'],
    [`GIT_${role}_DATE`, '2000-01-01T00:00:00Z'],
  ]),
);

export const materialize = (repository: Repository, room: string, treeId: string, parent: string): Answer<string[]> =>
  Effect.gen(function* () {
    const folder = join(room, 'tree');
    const gitDir = join(folder, '.git');
    const source = sourceOf(repository);
    const strays = yield* mirror(repository, { source, folder, tree: treeId, head: parent, cache: join(room, 'sync') });
    const commit = yield* repository
      .over(gitDir, folder)
      .with({ env: IDENTITY })
      .text(['commit-tree', '--no-gpg-sign', '-m', 'The tree under validation', '-p', parent, treeId]);
    yield* onDisk('write', gitDir, () => writeFileSync(join(gitDir, 'HEAD'), `${commit}\n`));
    return strays;
  });
