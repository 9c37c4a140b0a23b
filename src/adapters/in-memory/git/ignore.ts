import picomatch from 'picomatch';
import { foldersOf } from '../../git/paths.ts';

export interface IgnoreRule {
  readonly ignores: boolean;
  readonly matches: (path: string, isFolder: boolean) => boolean;
}

const PLAIN_GLOBS = { dot: true, nobrace: true, noextglob: true, nonegate: true };

/** The rules of the `.gitignore` in a folder. */
export const ignoreRulesOf = (folder: string, text: string): IgnoreRule[] =>
  text.split('\n').flatMap((line) => {
    const [, negation, pattern = '', foldersOnly] = /^(!?)(.*?)(\/?)$/.exec(line.trimEnd()) ?? [];
    if (pattern === '' || line.startsWith('#')) return [];
    const isMatch = picomatch(pattern.includes('/') ? pattern.replace(/^\//, '') : `**/${pattern}`, PLAIN_GLOBS);
    const prefix = folder && `${folder}/`;
    return {
      ignores: !negation,
      matches: (path, isFolder) =>
        (isFolder || !foldersOnly) && path.startsWith(prefix) && isMatch(path.slice(prefix.length)),
    };
  });

/** The outermost ignored folder around a file, or else the file if it is ignored. The last rule that matches decides. */
export const ignoredAs = (rules: ReadonlyArray<IgnoreRule>, file: string): string | undefined =>
  [file, ...foldersOf(file)].findLast((path) => rules.findLast(({ matches }) => matches(path, path !== file))?.ignores);
