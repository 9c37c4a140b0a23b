import * as Either from 'effect/Either';
import { bare } from '../../../core/documents/markdown-inline.ts';
import { projectPath } from '../../../core/documents/paths.ts';
import { Problems } from '../../../core/documents/source.ts';
import { isOnlyCode, spansIn } from './spans.ts';

/** Pairs such as CI/CD and read/write, and products such as Node.js. */
const MERE_WORDS =
  /^(?:[A-Z]+(?:\/[A-Z]+)+|and\/or|read\/write|import\/export|n\/a|(?:Node|Next|Nuxt|Vue)\.js|e\.g|i\.e)$/;

const isPathLike = (word: string): boolean =>
  /^[\p{L}\p{N}_.*?/@+$!~,{}()[\]-]+$/u.test(word) &&
  /[/*]|\.[a-z][\w-]*$|^(?:Makefile|Dockerfile)$/i.test(word) &&
  !MERE_WORDS.test(word);

/** The pieces between commas, other than those within a glob's braces, without a remark in brackets. */
const piecesOf = (text: string): ReadonlyArray<string> =>
  text
    .replace(/\s\([^()]*\)(?=[,;]|$)/g, '')
    .split(/[,;](?![^{}]{0,200}\})|\sand\s/)
    .map((piece) => bare(piece).replace(/(?<=\w)\.$/, ''))
    .filter((piece) => piece !== '');

/** The plain form of a path, or undefined if it is not one inside the project. */
export function pathInside(written: string): string | undefined {
  const problems = new Problems('');
  return /\p{Cc}/u.test(written) ? undefined : Either.getOrUndefined(problems.or(projectPath(written, 0, problems)));
}

function writtenPaths(entry: string): ReadonlyArray<string> {
  const spans = spansIn(entry).map(({ code }) => code);
  if (spans.length > 0) return isOnlyCode(entry) ? spans.filter((span) => span !== '') : spans.filter(isPathLike);
  const pieces = piecesOf(entry);
  return pieces.every(isPathLike) ? pieces : [];
}

/** The paths and globs in a scope list. Prose gives none but those in backticks, and `/api/users` is a route. */
export const pathsAmong = (entries: ReadonlyArray<string>): ReadonlyArray<string> => [
  ...new Set(entries.flatMap(writtenPaths).flatMap((path) => pathInside(path) ?? [])),
];

/** The files and folders that hold whatever these match. Too wide a claim costs only time, so exclusions are dropped. */
export const claimsFor = (globs: ReadonlyArray<string>): ReadonlyArray<string> => [
  ...new Set(
    globs.filter((glob) => !glob.startsWith('!')).map((glob) => glob.replace(/(?:^|\/)[^/]*[*?{].*/, '') || '.'),
  ),
];

/** Tells `src/a.ts src/b.ts`, which is two paths, from `docs/my page.md`. */
const looksComplete = (path: string): boolean => /\.\w+$|[/*]$/.test(path);

/** The paths in a text that should hold nothing else, or undefined if it is prose or one leaves the project. */
export function claimedIn(text: string): ReadonlyArray<string> | undefined {
  const spans = spansIn(text).map(({ code }) => code);
  const words = piecesOf(text).flatMap((piece) => (piece.split(' ').every(looksComplete) ? piece.split(' ') : piece));
  if (spans.length === 0 && words.some((word) => /\s/.test(word) && !looksComplete(word))) return undefined;
  const paths = (spans.length > 0 ? spans : words).map(pathInside);
  return paths.every((path) => path !== undefined) ? paths : undefined;
}
