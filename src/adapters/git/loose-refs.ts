// A run asks hundreds of times where a branch is, and starting git costs a hundred times more than reading the answer.
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { unlessAbsent } from './disk.ts';
import { gitDirOf, textOf } from './lock-paths.ts';
import { isTreePath } from './paths.ts';
import { FULL_ID } from './records.ts';

/** Other pins may name a tree. */
const HOLDS_COMMITS = /^refs\/(heads\/|assay\/.+\/candidate$)/;

/** Git leaves this HEAD for older versions to trip over, where refs are not kept in files. */
const keepsRefsInFiles = (commonDir: string): boolean => /^(?!.*\/\.invalid$)./.test(textOf(join(commonDir, 'HEAD')));

/** The commit of a branch or a pin, if it has a file of its own. `null` leaves the question to git. */
export function looseRef(commonDir: string, ref: string): string | null {
  const text = HOLDS_COMMITS.test(ref) && isTreePath(ref) ? textOf(join(commonDir, ref)) : '';
  return FULL_ID.test(text) ? text : null;
}

/** Git packs a ref before it removes the file, so looking in this order cannot miss one that is being packed. */
export const isSurelyAbsent = (commonDir: string, ref: string): boolean =>
  /^refs\/(heads|assay)(\/\w[\w.-]*)+$/.test(ref) &&
  !ref.includes('..') &&
  keepsRefsInFiles(commonDir) &&
  !existsSync(join(commonDir, ref)) &&
  !textOf(join(commonDir, 'packed-refs')).includes(` ${ref}`);

export function looseHead(checkout: string): { readonly ref: string; readonly commit: string } | null {
  const gitDir = gitDirOf(checkout);
  const ref = textOf(join(gitDir, 'HEAD')).replace(/^ref: /, '');
  const commit = looseRef(resolve(gitDir, textOf(join(gitDir, 'commondir'))), ref);
  return commit ? { ref, commit } : null;
}

/** Changes whenever the list of worktrees does. `null` where refs are not kept in files. */
export function worktreesStamp(commonDir: string): string | null {
  if (!keepsRefsInFiles(commonDir)) return null;
  const linked = unlessAbsent(() => readdirSync(join(commonDir, 'worktrees'))) ?? [];
  const files = linked.flatMap((name) => ['HEAD', 'gitdir', 'locked'].map((file) => join('worktrees', name, file)));
  return ['HEAD', 'config', ...files].map((file) => textOf(join(commonDir, file))).join('\0');
}
