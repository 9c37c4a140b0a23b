import { readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Place } from './cli.ts';

export function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8').replace(/[\r\n]+$/, '');
  } catch {
    return '';
  }
}

/** A checkout's own git folder. That of a worktree or a submodule is named in a `.git` file. */
export const gitDirOf = (checkout: string): string =>
  resolve(checkout, textOf(join(checkout, '.git')).replace(/^gitdir: /, '') || '.git');

const TABLES_LOCK = 'reftable/tables.list.lock';

/** The files that a git command creates to keep others out, and that stay if it is killed. */
export function locksOf({ cwd, env }: Place, commonDir: string, args: ReadonlyArray<string>): string[] {
  const inGitDir = (name: string): string => join(env?.GIT_DIR ?? gitDirOf(cwd), name);
  // An index of Assay's own is a draft that no other call uses, so a lock on it is in nobody's way.
  const index = (): string[] => (env?.GIT_INDEX_FILE ? [] : [inGitDir('index.lock')]);
  // Reftable has one lock for the shared refs, and one for each worktree's own.
  const tables = (): string[] => [join(commonDir, TABLES_LOCK), inGitDir(TABLES_LOCK)];
  const [first = '', second = ''] = args.slice(args.indexOf('--') + 1);
  switch (args[0]) {
    case 'checkout-index':
    case 'read-tree':
    case 'reset':
    case 'update-index':
    case 'write-tree':
      return index();
    case 'checkout':
      return [...index(), inGitDir('HEAD.lock'), ...tables()];
    case 'symbolic-ref':
      return args.includes('-m') ? [inGitDir('HEAD.lock'), ...tables()] : [];
    case 'update-ref': {
      const packed = args.includes('-d') ? ['packed-refs.lock', 'packed-refs.new'] : [];
      const isHead = textOf(inGitDir('HEAD')) === `ref: ${first}`;
      const shared = [`${first}.lock`, ...packed].map((name) => join(commonDir, name));
      return [...shared, ...(isHead ? [inGitDir('HEAD.lock')] : []), ...tables()];
    }
    case 'worktree': {
      // While `commondir` is empty, no git can list the worktrees.
      const names = [`refs/heads/${second}.lock`, `worktrees/${basename(first)}/commondir`, TABLES_LOCK];
      return args[1] === 'add' ? names.map((name) => join(commonDir, name)) : [];
    }
    default:
      return [];
  }
}
