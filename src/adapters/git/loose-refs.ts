// A run asks hundreds of times where a branch is, and starting git costs a hundred times more than reading the answer.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { unlessAbsent } from './disk.ts';
import { gitDirOf, textOf } from './lock-paths.ts';
import { isTreePath } from './paths.ts';
import { FULL_ID } from './records.ts';

/** Other pins may name a tree. */
const HOLDS_COMMITS = /^refs\/(heads\/|assay\/.+\/candidate$)/;

/** Git leaves this HEAD for older versions to trip over, where refs are not kept in files. */
export const keepsRefsInFiles = (gitDir: string): boolean => /^(?!.*\/\.invalid$)./.test(textOf(join(gitDir, 'HEAD')));

/** The commit of a branch or a pin, if it has a file of its own. `null` leaves the question to git. */
export function looseRef(commonDir: string, ref: string): string | null {
  const text = HOLDS_COMMITS.test(ref) && isTreePath(ref) ? textOf(`${commonDir}/${ref}`) : '';
  return FULL_ID.test(text) ? text : null;
}

let lastPacked: { readonly stamp: string; readonly ids: ReadonlyMap<string, string> } | undefined;

/** Git replaces this file whole, so it is parsed again only when its stamp changes. Nothing, if it cannot be read. */
function packedRefs(commonDir: string): ReadonlyMap<string, string> | undefined {
  const path = `${commonDir}/packed-refs`;
  const stats = statSync(path, { throwIfNoEntry: false });
  const stamp = `${path} ${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
  if (lastPacked?.stamp !== stamp) {
    const text = textOf(path);
    if (stats && !text) return undefined;
    const lines = text.matchAll(/^([0-9a-f]+) (refs\/(?:heads|assay)\/.+)$/gm);
    lastPacked = { stamp, ids: new Map(Array.from(lines, ([, id = '', ref = '']) => [ref, id])) };
  }
  return lastPacked.ids;
}

/**
 * The commit of a ref that has no file of its own, or `null` if it is surely absent. `undefined` leaves the question to
 * git. Git packs a ref before it removes the file, so looking in this order cannot miss one that is being packed.
 */
export function packedRef(commonDir: string, ref: string): string | null | undefined {
  const isPlain = /^refs\/(heads|assay)(\/\w[\w.-]*)+$/.test(ref) && !ref.includes('..');
  if (!isPlain || existsSync(`${commonDir}/${ref}`)) return undefined;
  const packed = packedRefs(commonDir);
  const id = packed?.get(ref);
  if (id) return HOLDS_COMMITS.test(ref) ? id : undefined;
  return packed && keepsRefsInFiles(commonDir) ? null : undefined;
}

/** The branch of an ordinary repository's only checkout. `null` leaves the question to git. */
export function soleCheckoutBranch(commonDir: string, checkout: string): string | null {
  if (commonDir !== join(checkout, '.git') || existsSync(join(commonDir, 'worktrees'))) return null;
  const [, ref = '', branch = null] = /^ref: (refs\/heads\/(.+))$/.exec(textOf(join(commonDir, 'HEAD'))) ?? [];
  return branch && (looseRef(commonDir, ref) ?? packedRef(commonDir, ref)) ? branch : null;
}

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
