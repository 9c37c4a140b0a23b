// The few facts that are read from a git folder and not asked of git: those that no command gives, and the one-line
// files of HEAD and of a branch, without which `status` and `work inspect` miss their limits in docs/benchmarks.md.
import * as fs from 'node:fs';
import { join, resolve } from 'node:path';
import { unlessAbsent } from '../filesystem/disk.ts';
import { FULL_ID, isTreePath } from './formats.ts';

/** Other pins may name a tree. */
export const holdsCommits = (ref: string): boolean => /^refs\/(heads\/|assay\/.+\/(candidate|dossier)$)/.test(ref);

/** Some file systems keep times to the second. */
const SLACK_MS = 1000;

/** What git leaves in its folder during each operation. A rebase may stop in a merge, so it comes first. */
const OPERATION_MARKS = [
  ['rebase-apply/applying', 'am'],
  ['rebase-apply', 'rebase'],
  ['rebase-merge', 'rebase'],
  ['MERGE_HEAD', 'merge'],
  ['CHERRY_PICK_HEAD', 'cherry-pick'],
  ['REVERT_HEAD', 'revert'],
  ['sequencer/todo', 'cherry-pick'],
  ['BISECT_LOG', 'bisect'],
] as const;

/** Without its last line end. Empty if it cannot be read. */
export function textOf(path: string): string {
  try {
    return fs.readFileSync(path, 'utf8').replace(/[\r\n]+$/, '');
  } catch {
    return '';
  }
}

/** A checkout's own git folder. That of a worktree or a submodule is named in a `.git` file. */
export const gitDirOf = (checkout: string): string =>
  resolve(checkout, textOf(join(checkout, '.git')).replace(/^gitdir: /, '') || '.git');

/** The commit of a branch or a pin, if it has a file of its own. `null` leaves the question to git. */
export function looseRef(commonDir: string, ref: string): string | null {
  const text = holdsCommits(ref) && isTreePath(ref) ? textOf(`${commonDir}/${ref}`) : '';
  return FULL_ID.test(text) ? text : null;
}

/** The same for the branch that a checkout is on. */
export function looseHead(checkout: string): { readonly ref: string; readonly commit: string } | null {
  const gitDir = gitDirOf(checkout);
  const ref = textOf(join(gitDir, 'HEAD')).replace(/^ref: /, '');
  const commit = looseRef(resolve(gitDir, textOf(join(gitDir, 'commondir'))), ref);
  return commit ? { ref, commit } : null;
}

/** What git is in the middle of. `markRefs` are the marks that exist as refs without a file. */
export const operationIn = (gitDir: string, markRefs: ReadonlyArray<string>): string | null =>
  OPERATION_MARKS.find(([mark]) => markRefs.includes(mark) || fs.existsSync(join(gitDir, mark)))?.[1] ?? null;

/** HEAD is detached meanwhile, so only git's own notes tell the branch. */
export function rebasingIn(checkout: string): string | null {
  const names = ['rebase-merge', 'rebase-apply'].map((folder) =>
    unlessAbsent(() => fs.readFileSync(join(gitDirOf(checkout), folder, 'head-name'), 'utf8')),
  );
  return /^refs\/heads\/(.+)/.exec(names.join(''))?.[1] ?? null;
}

/** A quick proof that a new object has not been pruned. */
export const isLoose = (commonDir: string, id: string): boolean =>
  fs.existsSync(join(commonDir, 'objects', id.slice(0, 2), id.slice(2)));

/** The objects written since then, if the stash may have changed. A popped entry leaves nothing but its commit. */
export function objectsSince(commonDir: string, sinceMs: number): string[] {
  const isNew = (...path: string[]): boolean =>
    (unlessAbsent(() => fs.statSync(join(commonDir, ...path)).mtimeMs) ?? 0) >= sinceMs - SLACK_MS;
  // Any change of the stash takes a lock in one of these.
  if (!isNew('refs') && !isNew('reftable')) return [];
  const namesIn = (folder: string): string[] =>
    unlessAbsent(() => fs.readdirSync(join(commonDir, 'objects', folder))) ?? [];
  return namesIn('')
    .filter((folder) => folder.length === 2 && isNew('objects', folder))
    .flatMap((folder) => namesIn(folder).flatMap((name) => (isNew('objects', folder, name) ? folder + name : [])));
}
