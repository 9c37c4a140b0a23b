import { reachOf } from './globs.ts';
import { isWithin, tidyPath } from './tree.ts';

/** One spelling for each path, however it was typed. The root is empty. */
export const plainPath = (written: string): string => tidyPath(written.normalize());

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
