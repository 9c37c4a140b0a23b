import * as Either from 'effect/Either';
import { bare, codeSpans, rewrite, unwrap } from '../../../../core/documents/markdown-inline.ts';
import { isCommandLike } from '../../../../core/documents/misplaced.ts';
import { projectPath } from '../../../../core/documents/paths.ts';
import { Problems } from '../../../../core/documents/source.ts';

/** A code span, with the words between it and its neighbours. */
export interface CodeInProse {
  readonly code: string;
  readonly before: string;
  readonly after: string;
}

export const spansIn = (text: string): ReadonlyArray<CodeInProse> =>
  codeSpans(text).map(({ start, end, inner }, index, all) => ({
    code: unwrap(text.slice(inner.start, inner.end).replace(/ ?\\\n/g, '\n')),
    before: text.slice(all[index - 1]?.end ?? 0, start),
    after: text.slice(end, all[index + 1]?.start),
  }));

export const isSeparator = (text: string): boolean => text.replace(/\b(?:and|then)\b|[\s,;.&+]/g, '') === '';

/** Whether a text is a list of code spans and no more. */
export const isOnlyCode = (text: string): boolean =>
  text.includes('`') && isSeparator(rewrite(text, codeSpans(text), () => ' '));

const NEGATED = /(?:\bnot|n['’]t|\bnever|\bwithout) (?:\w+ )?$/i;
const IS_SUBJECT = /^\s(?:must|should|is|has|exists|contains|shows|returns|redirects)\b(?! (?:pass|succeed|exit))/;
const RUN = /\b(?:run|runs|running|execute)[:\s]{0,3}$/i;
const OUTCOME = /\b(?:prints?|outputs?|shows?|returns?|contains?|says?|expect(?:s|ed)?|is|be)[:\s]{0,3}$/i;

/** A sentence also puts files, routes and output in backticks, and those must not be run. */
function commandsAmong(spans: ReadonlyArray<CodeInProse>): ReadonlyArray<string> {
  let follows = false;
  return spans.flatMap(({ code, before, after }, index) => {
    const isListed = follows && isSeparator(before) && !IS_SUBJECT.test(after);
    const isMarked = RUN.test(before) || isListed || /^\s(?:pass|succeed|exit)/.test(after);
    const hasArguments = index === 0 && /^[a-z][\w./-]* \S/.test(code);
    follows = !NEGATED.test(before) && (isMarked || (!OUTCOME.test(before) && (hasArguments || isCommandLike(code))));
    return follows ? code : [];
  });
}

export interface Verification {
  readonly commands: ReadonlyArray<string>;
  /** The text, if it says more than its commands. */
  readonly prose: string | null;
}

/** Reads a text that may be a command, a sentence with commands in it, or a check for a person. */
export function readVerification(text: string): Verification {
  const spans = spansIn(text);
  if (isOnlyCode(text)) return { commands: spans.map(({ code }) => code).filter(Boolean), prose: null };
  if (spans.length > 0) return { commands: commandsAmong(spans).filter(Boolean), prose: text };
  if (isCommandLike(text)) return { commands: [text], prose: null };
  const quoted = Array.from(text.matchAll(/\brun:? ["“]([^"“”]+)["”]/gi), ([, command = '']) => command);
  return { commands: quoted.filter(isCommandLike), prose: text };
}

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
