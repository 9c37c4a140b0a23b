// Git runs the programs that a repository's settings name, and Assay's git is not confined. An agent can write a `.git`
// in a submodule's folder, so only the settings that lie in the project's own git folder are obeyed.
import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { isWithin, relativeTo } from '../../core/tree.ts';
import type { Answer } from '../../services/git.ts';
import { writeAtomically } from '../filesystem/atomic-write.ts';
import { childrenOf, onDisk, realPathOf } from '../filesystem/disk.ts';
import type { GitCli } from './cli.ts';
import { linkAddOns } from './encryption.ts';
import { configText, settingsIn } from './formats.ts';
import { gitDirOf, textOf } from './git-dir.ts';
import { copyIndex, indexIn } from './own-index.ts';
import { type Repository, withScratch } from './repository.ts';

/** These say how a repository and its files are stored, and name no program and no path. */
const INERT =
  '^(core\\.(repositoryformatversion|filemode|symlinks|ignorecase|precomposeunicode|autocrlf|eol|sparsecheckout(cone)?)|extensions\\.(objectformat|refstorage))$';

const DATA = /^(objects|refs|packed-refs|reftable|info|shallow|sharedindex\.\w+)$/;

/** The folder that holds the objects and the settings of a git folder, which may be a linked worktree's. */
export const commonDirOf = (gitDir: string): string => realPathOf(resolve(gitDir, textOf(join(gitDir, 'commondir'))));

/** Whether git keeps it among the project's submodules, where nothing confined can write. */
export function isTrusted({ commonDir }: Repository, gitDir: string): boolean {
  const name = relativeTo(realPathOf(commonDir), realPathOf(gitDir));
  return /^(worktrees\/[^/]+\/)?modules\//.test(name ?? '');
}

/** The repository whose objects it borrows, as the submodules of Assay's worktrees do, or else itself. */
function lenderOf(common: string): string {
  const objects = /^"?(\/.*\/objects)"?$/m.exec(textOf(join(common, 'objects/info/alternates')))?.[1];
  return objects ? dirname(objects.replace(/\\(.)/g, '$1')) : common;
}

/** Makes `standIn` a git folder with the data of `gitDir`, a copy of its HEAD and index, and none of its programs. */
const fillStandIn = (repository: Repository, gitDir: string, standIn: string): Answer<void> =>
  Effect.gen(function* () {
    const common = yield* onDisk('read', gitDir, commonDirOf);
    const args = ['config', '-z', '--file', join(common, 'config'), '--get-regexp', INERT];
    const inert = settingsIn(yield* repository.at(standIn).records(args, { accept: [1, 128] }));
    yield* onDisk('read', gitDir, () => {
      for (const folder of new Set([common, gitDir])) {
        for (const name of childrenOf(folder).filter((each) => DATA.test(each))) {
          if (folder === common || name.startsWith('sharedindex'))
            fs.symlinkSync(join(folder, name), join(standIn, name));
        }
      }
      fs.writeFileSync(join(standIn, 'HEAD'), `${textOf(join(gitDir, 'HEAD'))}\n`);
      copyIndex(indexIn(gitDir), indexIn(standIn));
      const lender = lenderOf(common);
      const settings = new Map<string, string>();
      if (fs.existsSync(join(lender, 'lfs'))) settings.set('lfs.storage', join(lender, 'lfs'));
      // The user's own filters, with their keys.
      const isUsers = isTrusted(repository, lender) && fs.existsSync(lender);
      if (isUsers) settings.set('include.path', realPathOf(join(lender, 'config')));
      fs.writeFileSync(join(standIn, 'config'), configText([...settings, ...inert, ['core.splitIndex', 'false']]));
      if (isUsers) linkAddOns(realPathOf(lender), standIn);
    });
  });

/** Git for a submodule's repository, over a folder of files. `used` is the git folder that it is given. */
export const withSubmoduleGit = <A>(
  repository: Repository,
  gitDir: string,
  folder: string,
  use: (git: GitCli, used: string) => Answer<A>,
): Answer<A> =>
  Effect.flatMap(
    onDisk('read', gitDir, () => (isTrusted(repository, gitDir) ? realPathOf(gitDir) : null)),
    (trusted) =>
      trusted
        ? use(repository.over(trusted, folder), trusted)
        : withScratch(repository, (standIn) =>
            Effect.andThen(fillStandIn(repository, gitDir, standIn), () =>
              use(repository.over(standIn, folder), standIn),
            ),
          ),
  );

/** The same for the submodule that is checked out in a folder. */
export const inSubmodule = <A>(repository: Repository, folder: string, use: (git: GitCli) => Answer<A>): Answer<A> =>
  withSubmoduleGit(repository, gitDirOf(folder), folder, use);

/** Not by force: edits inside a submodule are in no tree. One that cannot move shows as changed, as after a pull. */
export const moveSubmodule = (repository: Repository, checkout: string, path: string, commit: string): Answer<void> =>
  Effect.gen(function* () {
    const folder = join(checkout, path);
    const gitDir = yield* onDisk('read', folder, () => realPathOf(gitDirOf(folder)));
    // A `.git` file may name any repository of the user's.
    if (!isTrusted(repository, gitDir) && !isWithin(gitDir, realPathOf(checkout))) return;
    yield* withSubmoduleGit(repository, gitDir, folder, (git, used) =>
      Effect.gen(function* () {
        const { status } = yield* git.run(['checkout', '-q', '--detach', commit], { accept: [1, 128] });
        if (status !== 0 || used === gitDir) return;
        yield* onDisk('write', gitDir, () => {
          for (const name of ['index', 'HEAD'])
            writeAtomically(join(gitDir, name), fs.readFileSync(join(used, name)), {});
        });
      }),
    );
  });
