// Starting git would use up the hook's time, so its few files are read directly wherever they tell.
import { readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { PROJECT_MARKS, projectKey } from '../../../core/places.ts';
import { isWithin } from '../../../core/tree.ts';
import { attempt, readText, realPath, statOf } from './disk.ts';
import { sha256 } from './hash.ts';

export interface HookRepository {
  readonly checkout: string;
  readonly branch: () => string | null;
  readonly commonDir: string;
  /** The project's folder: the nearest one that has Assay's settings, or else the checkout. */
  readonly root: string;
  readonly store: string;
  readonly key: string;
  /** It has settings or works. Elsewhere no path is protected unless the user says so. */
  readonly usesAssay: boolean;
}

export interface Worktree {
  readonly path: string;
  readonly branch: () => string | null;
}

const upFrom = (folder: string): ReadonlyArray<string> =>
  folder === dirname(folder) ? [folder] : [folder, ...upFrom(dirname(folder))];

/** Where a file of git's points to. */
function pointedTo(file: string): string | null {
  const target = readText(file)?.replace(/^gitdir: |\r?\n$/g, '');
  return target ? realPath(resolve(dirname(file), target)) : null;
}

function gitDirOf(folder: string): string | null {
  const mark = join(folder, '.git');
  const gitDir = statOf(mark)?.isDirectory() ? realPath(mark) : pointedTo(mark);
  return gitDir && statOf(join(gitDir, 'HEAD')) ? gitDir : null;
}

/** `cwd` is free of links. */
export function repositoryAround(cwd: string): HookRepository | null {
  const folders = upFrom(cwd);
  for (const checkout of folders) {
    const gitDir = gitDirOf(checkout);
    if (!gitDir) continue;
    const commonDir = pointedTo(join(gitDir, 'commondir')) ?? gitDir;
    const store = join(commonDir, 'assay');
    const marked = folders.find(
      (folder) => isWithin(folder, checkout) && PROJECT_MARKS.some((mark) => statOf(join(folder, mark))),
    );
    const usesAssay =
      marked !== undefined || statOf(join(store, 'works')) !== null || statOf(join(store, 'campaigns')) !== null;
    return {
      checkout,
      branch: branchIn(gitDir),
      commonDir,
      root: marked ?? checkout,
      store,
      key: projectKey(commonDir, sha256(commonDir)),
      usesAssay,
    };
  }
  return null;
}

/** Under reftable, `HEAD` holds this placeholder, and the real one is in a binary table. */
const IN_REFTABLE = '.invalid';

const PATIENCE_MS = 3000;

function askGit(gitDir: string): string {
  const { stdout } = process
    .getBuiltinModule('node:child_process')
    .spawnSync('git', ['--git-dir', gitDir, 'symbolic-ref', '-q', 'HEAD'], { encoding: 'utf8', timeout: PATIENCE_MS });
  return `ref: ${stdout}`;
}

const branchNamed = (head: string | null): string | null => /^ref: refs\/heads\/(.+)/.exec(head ?? '')?.[1] ?? null;

/** It may start git, so it is read at first use, and once. */
function branchIn(gitDir: string): () => string | null {
  let branch: string | null | undefined;
  return () => {
    if (branch !== undefined) return branch;
    branch = branchNamed(readText(join(gitDir, 'HEAD')));
    if (branch === IN_REFTABLE) branch = branchNamed(askGit(gitDir));
    return branch;
  };
}

/** The main checkout and every linked worktree that still exists. */
export function checkoutsOf({ commonDir }: HookRepository): ReadonlyArray<Worktree> {
  const linked = (attempt(() => readdirSync(join(commonDir, 'worktrees'))) ?? []).flatMap((name) => {
    const gitDir = join(commonDir, 'worktrees', name);
    const mark = pointedTo(join(gitDir, 'gitdir'));
    return mark && statOf(mark) ? [{ path: dirname(mark), branch: branchIn(gitDir) }] : [];
  });
  const main = basename(commonDir) === '.git' ? [{ path: dirname(commonDir), branch: branchIn(commonDir) }] : [];
  return [...main, ...linked];
}
