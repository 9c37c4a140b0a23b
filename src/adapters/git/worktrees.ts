import * as fs from 'node:fs';
import { join, resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { failure } from '../../core/errors.ts';
import { isWithin } from '../../core/tree.ts';
import type { Answer, Checkout } from '../../services/git.ts';
import { onDisk, realPathOf, removeAll, unlessAbsent } from '../filesystem/disk.ts';
import { type GitCli, sleep } from './cli.ts';
import { addOnsIn, filterNames, keyDirOf, linkAddOns } from './encryption.ts';
import { gitDirOf, looseHead } from './git-dir.ts';
import { mirrorSubmodule } from './mirror.ts';
import { branchOf, commitsAt, readHead } from './refs.ts';
import type { Repository } from './repository.ts';
import { type SourceRepository, submodulesOf } from './submodules.ts';

interface Worktree extends Checkout {
  readonly isMain: boolean;
  readonly isBare: boolean;
  /** `git worktree add` is still at work on it, or was killed. */
  readonly isUnfinished: boolean;
}

const UNFINISHED = 'initializing';
const FINISH_POLLS = 20;
const POLL_DELAY_MS = 100;

/** Runs from the common folder, which is still there when the project's own checkout is the one removed. */
const commonGit = ({ at, commonDir }: Repository): GitCli => at(commonDir).with({ env: { GIT_DIR: commonDir } });

const listWorktrees = (repository: Repository): Answer<Worktree[]> =>
  Effect.map(commonGit(repository).run(['worktree', 'list', '--porcelain', '-z']), ({ stdout }) =>
    stdout
      .toString()
      .split('\0\0')
      .slice(0, -1)
      .map((block, position) => {
        const fields = block.split('\0');
        const field = (name: string): string | undefined =>
          fields.find((each) => each.startsWith(`${name} `))?.slice(name.length + 1);
        return {
          path: field('worktree') ?? '',
          branch: branchOf(field('branch')),
          isMain: position === 0,
          isBare: fields.includes('bare'),
          isUnfinished: field('locked') === UNFINISHED,
        };
      }),
  );

const findWorktree = (repository: Repository, path: string): Answer<Worktree | undefined> =>
  Effect.map(listWorktrees(repository), (worktrees) => worktrees.find((worktree) => worktree.path === path));

export const listCheckouts = (repository: Repository): Answer<Checkout[]> =>
  Effect.gen(function* () {
    const { commonDir, project } = repository;
    const isAlone = commonDir === join(project.checkout, '.git') && !fs.existsSync(join(commonDir, 'worktrees'));
    const head = isAlone && looseHead(project.checkout);
    if (head) return [{ path: project.checkout, branch: branchOf(head.ref) }];
    const worktrees = (yield* listWorktrees(repository)).filter(({ path, isBare }) => !isBare && fs.existsSync(path));
    const checkouts = worktrees.map(({ path, branch }) => ({ path, branch }));
    const [main, ...linked] = checkouts;
    if (main?.path !== commonDir) return checkouts;
    // Where the git folder lies apart from the files, as a submodule's does, git lists it in the checkout's place.
    if (!linked.some(({ path }) => path === project.checkout)) return [{ ...main, path: project.checkout }, ...linked];
    const folder = yield* commonGit(repository).text(['config', '--get', 'core.worktree'], { accept: [1] });
    return folder ? [{ ...main, path: resolve(commonDir, folder) }, ...linked] : linked;
  });

export const sourceOf = (repository: Repository): SourceRepository => ({
  gitDir: repository.commonDir,
  checkouts: Effect.map(listCheckouts(repository), (checkouts) => checkouts.map(({ path }) => path)),
});

export const removeCheckout = (repository: Repository, given: string): Answer<void> =>
  Effect.gen(function* () {
    const path = yield* onDisk('read', given, () => realPathOf(given));
    const worktree = yield* findWorktree(repository, path);
    if (worktree?.isMain) {
      return yield* failure('git_failed', `${path} is the main checkout.`, 'Name one that `git worktree add` made.');
    }
    if (!worktree) return;
    // Git refuses a worktree whose .git is damaged, but forgets one that is gone. It goes in one step, since half of
    // it would look like somebody's unfinished work.
    const discarded = `${path}.assay-discarded`;
    yield* removeAll(discarded);
    yield* onDisk('move', path, () => unlessAbsent(() => fs.renameSync(path, discarded)));
    yield* removeAll(discarded);
    yield* removeAll(repository.cacheOf(given));
    yield* commonGit(repository).run(['worktree', 'remove', '--force', '--force', '--', path]);
  }).pipe(Effect.uninterruptible);

const fillSubmodules = (repository: Repository, folder: string): Answer<void> =>
  Effect.gen(function* () {
    const { commit } = yield* readHead(repository.at(folder), folder);
    const cache = repository.cacheOf(folder);
    for (const submodule of commit ? yield* submodulesOf(repository, sourceOf(repository), folder, commit) : []) {
      const dotGit = join(folder, submodule.path, '.git');
      const isFilled = yield* onDisk('read', dotGit, () =>
        Boolean(unlessAbsent(() => fs.statSync(dotGit).isFile() || fs.statSync(join(dotGit, 'HEAD')))),
      );
      if (submodule.source && !isFilled) yield* mirrorSubmodule(repository, { folder, cache }, submodule);
    }
  });

const holdsAnything = (path: string): boolean => (unlessAbsent(() => fs.readdirSync(path)) ?? []).length > 0;

const createWorktree = (repository: Repository, path: string, branch: string): Answer<void> =>
  Effect.gen(function* () {
    // Given anything but a branch, git would detach HEAD or make a branch of its own.
    const ref = `refs/heads/${branch}`;
    if (!(yield* commitsAt(repository.git, [ref])).has(ref)) {
      return yield* failure('git_failed', `There is no branch ${branch}.`, 'List the branches with `git branch`.');
    }
    yield* removeCheckout(repository, path);
    // A folder in the workspace that git has forgotten may still hold somebody's work.
    yield* onDisk('move', path, () => {
      if (isWithin(path, repository.project.workspace) && holdsAnything(path)) {
        fs.renameSync(path, `${path}.set-aside-${Date.now()}`);
      }
    });
    // Otherwise it would inherit a sparse checkout's gaps.
    const settings = { 'core.sparseCheckout': 'false' };
    const git = repository.git.with({ settings });
    const keyDir = keyDirOf(repository);
    const addOns = yield* onDisk('list', keyDir, () => addOnsIn(keyDir));
    if (addOns.length === 0 || (yield* filterNames(git)).length === 0) {
      return yield* Effect.asVoid(git.mutate(['worktree', 'add', '--quiet', '--', path, branch]));
    }
    // The keys must be there before the files. Until those are, it bears git's own mark of an unfinished worktree.
    const locked = ['--no-checkout', '--lock', '--reason', UNFINISHED];
    yield* git.mutate(['worktree', 'add', '--quiet', ...locked, '--', path, branch]);
    yield* onDisk('write', path, () => linkAddOns(keyDir, gitDirOf(path)));
    yield* repository.at(path).with({ settings }).mutate(['read-tree', '--reset', '-u', 'HEAD']);
    yield* git.mutate(['worktree', 'unlock', '--', path]);
  });

export const addCheckout = (repository: Repository, given: string, branch: string): Answer<void> =>
  Effect.gen(function* () {
    const path = yield* onDisk('read', given, () => realPathOf(given));
    let worktree = yield* findWorktree(repository, path);
    // The git that a killed Assay started may be about to finish.
    for (let poll = 0; poll < FINISH_POLLS && worktree?.isUnfinished; poll++) {
      yield* sleep(POLL_DELAY_MS);
      worktree = yield* findWorktree(repository, path);
    }

    if (!worktree || worktree.isUnfinished || !(yield* onDisk('list', path, () => holdsAnything(path)))) {
      yield* createWorktree(repository, path, branch);
    } else if (worktree.branch !== branch) {
      return yield* failure(
        'git_failed',
        `${path} is already a checkout, but not of ${branch}.`,
        `Run \`git switch ${branch}\` there, or remove it with \`git worktree remove\`.`,
      );
    } else if (!fs.existsSync(join(path, '.git'))) {
      yield* repository.git.mutate(['worktree', 'repair']);
    }
    yield* fillSubmodules(repository, path);
  });
