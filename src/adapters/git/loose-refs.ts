// A run asks hundreds of times where a branch is, and starting git costs a hundred times more than reading the answer.
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { unlessAbsent } from './disk.ts';
import { gitDirOf, textOf } from './lock-paths.ts';
import { isTreePath } from './paths.ts';

/** A branch's commit, if it has a file of its own. `null` leaves the question to git. */
export function looseBranch(commonDir: string, ref: string): string | null {
  const text = ref.startsWith('refs/heads/') && isTreePath(ref) ? textOf(join(commonDir, ref)) : '';
  return /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(text) ? text : null;
}

export function looseHead(checkout: string): { readonly ref: string; readonly commit: string } | null {
  const gitDir = gitDirOf(checkout);
  const ref = textOf(join(gitDir, 'HEAD')).replace(/^ref: /, '');
  const commit = looseBranch(resolve(gitDir, textOf(join(gitDir, 'commondir'))), ref);
  return commit ? { ref, commit } : null;
}

/** Changes whenever the list of worktrees does. `null` where refs are not kept in files. */
export function worktreesStamp(commonDir: string): string | null {
  const head = textOf(join(commonDir, 'HEAD'));
  if (!head || head.endsWith('/.invalid')) return null;
  const linked = unlessAbsent(() => readdirSync(join(commonDir, 'worktrees'))) ?? [];
  const files = linked.flatMap((name) => ['HEAD', 'gitdir', 'locked'].map((file) => join('worktrees', name, file)));
  return [head, ...['config', ...files].map((file) => textOf(join(commonDir, file)))].join('\0');
}
