import picomatch from 'picomatch/posix.js';
import { isWithin, tidyPath } from './tree.ts';

const bare = (glob: string): string => glob.replace(/^\.?\//, '').replace(/\/+$/, '');

/** Matches relative paths. A pattern that names a folder covers all in it, and one that starts with `!` excludes. */
export function matcher(globs: ReadonlyArray<string>): (path: string) => boolean {
  const compile = (patterns: ReadonlyArray<string>): ((path: string) => boolean) => {
    const all = patterns.map(bare).flatMap((glob) => {
      if (!glob || glob === '.') return ['**'];
      // Web frameworks name folders `(auth)` and `[id]`, so brackets may also stand for themselves.
      return [glob, glob.replace(/[()[\]]/g, '\\$&')].flatMap((form) => [form, `${form}/**`]);
    });
    // Compiling is dear, and many matchers are never asked.
    let isMatch: picomatch.Matcher | undefined;
    return (path) => {
      isMatch ??= picomatch([...new Set(all)], { dot: true });
      return isMatch(path);
    };
  };
  const included = compile(globs.filter((glob) => !glob.startsWith('!')));
  const excluded = compile(globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)));
  return (path) => included(path) && !excluded(path);
}

/** The folder or file in which all of a pattern's matches lie, and whether they may lie deep in it. */
export function reachOf(glob: string): { readonly base: string; readonly deep: boolean } {
  const { base, glob: rest, isGlob } = picomatch.scan(bare(glob));
  return { base, deep: !isGlob || rest.includes('/') || rest.includes('**') };
}

/** The pattern that matches just this path. */
export const literalGlob = (path: string): string => path.replace(/[*?{}!\\]/g, '\\$&');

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
