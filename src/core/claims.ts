import { reachOf } from './globs.ts';
import { isWithin } from './tree.ts';

/** One spelling for each path: no `.`, doubled or trailing slash, and `..` only in front. The root is empty. */
export function plainPath(written: string): string {
  const parts: string[] = [];
  for (const part of written.normalize().split('/')) {
    if (part === '..' && parts.length && parts.at(-1) !== '..') parts.pop();
    else if (part && part !== '.') parts.push(part);
  }
  return parts.join('/');
}

/** Whether a claimed file or folder, in its plain spelling, takes in a path. */
export const covers = (claim: string, path: string): boolean => !claim || isWithin(path, claim);

/** Whether some file could belong to both of two plain paths. */
export const pathsOverlap = (a: string, b: string): boolean => covers(a, b) || covers(b, a);

/** An entry that starts with `!` only takes away, so it claims nothing. */
const basesOf = (claims: ReadonlyArray<string>): ReadonlyArray<string> =>
  claims.filter((claim) => !claim.startsWith('!')).map((claim) => plainPath(reachOf(claim).base));

/** Entries are files, folders or globs, and a glob stands for its literal base folder. No claims overlap nothing. */
export function claimsOverlap(a: ReadonlyArray<string>, b: ReadonlyArray<string>): boolean {
  const theirs = basesOf(b);
  return basesOf(a).some((ours) => theirs.some((other) => pathsOverlap(ours, other)));
}
