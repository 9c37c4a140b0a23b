import { flatten, type MarkdownEntry, type Section, titleKey } from './markdown.ts';
import { codeSpans, keyOf, labelOf } from './markdown-inline.ts';
import { type Problems, quote } from './source.ts';
import { misspelt } from './spelling.ts';

const PROGRAMS =
  'npm|npx|pnpm|yarn|bunx?|deno|node|tsc|vitest|jest|python[\\d.]*|pytest|uv|poetry|tox|ruff|mypy|cargo|mvn|gradle|dotnet|bundle (?:exec|install)|rspec|rake|composer|php|phpunit|mix test|swift|ctest|cmake|bash|sh|git|grep|curl|docker|pip3?|pipenv|just(?= [\\w-]+$)|eslint|biome|prettier|flake8|golangci-lint|shellcheck|go (?:test|build|vet|run|mod|generate)|make(?! (?:sure|certain|an?|the|it)\\b)';
const COMMAND_START = new RegExp(
  String.raw`^(?:[A-Z_]+=\S* |! )*(?:(?:${PROGRAMS})(?:\s|$)|(?:true|false)$|\./\w|\[ |cd \S+ &&|[a-z][\w./-]*(?: [\w:./-]+)? --?[a-z])`,
);
const SENTENCE = /\s(?:passes|succeeds|should|must|exits|prints|shows|returns|works|is|are|the|that)\b|[a-z]\.$/;

/** Whether text that nothing marks as a command is plainly one. */
export const isCommandLike = (text: string): boolean =>
  COMMAND_START.test(text) && !SENTENCE.test(text.replace(/"[^"]*"|'[^']*'/g, '""'));

/** Something that seems meant for Assay, in a place where it has no effect. */
export interface Misplaced {
  readonly line: number;
  readonly text: string;
  /** The title of the section in which it would count, and its file if that is another. */
  readonly home: string | null;
  readonly file?: string;
  /** It is refused. Any other may be advice for people or for another tool, and is only pointed out. */
  readonly isPlain: boolean;
}

const [CHECKS, SETUP] = ['Validation IDs', 'Setup'];

/** Words of a title, as `titleKey` gives them. */
const TITLE_WORDS = {
  [CHECKS]: 'check checking test testing validation validate verification verify lint linting gate ci qa'.split(' '),
  [SETUP]: 'setup install installation installing bootstrap prepare preparation dependencie prerequisite'.split(' '),
};

function homeFor(title: string): string | null {
  const words = titleKey(title).replace('set up', 'setup').split(' ');
  const has = (known: ReadonlyArray<string>) => (word: string) =>
    known.includes(word) ||
    misspelt(
      word,
      known.filter((each) => each.length > 4 && each[0] === word[0] && word.length > 3),
    ) !== undefined;
  return words.length > 4
    ? null
    : (Object.entries(TITLE_WORDS).find(([, known]) => words.some(has(known)))?.[0] ?? null);
}

/** `alone` is a command and no more, though perhaps with a label. `named` is one in a sentence that says to run it. */
function commandIn({ role, text }: MarkdownEntry): 'alone' | 'named' | null {
  if (role === 'code') return text.split('\n').some((line) => isCommandLike(line.replace(/^\$ /, ''))) ? 'alone' : null;
  const rest = keyOf(text)?.rest ?? text;
  const spans = codeSpans(rest).map((span) => ({ ...span, code: rest.slice(span.inner.start, span.inner.end) }));
  const [first] = spans;
  // An indented block is prose here.
  if (!first && role === 'prose') return isCommandLike(rest) && !/[.:]$/.test(rest) ? 'named' : null;
  if (!first) return role === 'item' && isCommandLike(rest) ? (rest.split(' ').length > 4 ? 'named' : 'alone') : null;
  const isCommand = isCommandLike(first.code) || /^[a-z][\w./-]* \S|^[\w./-]+\.sh$/.test(first.code);
  if (first.start === 0 && isCommand) return /^(?:\.?$|\s*[(:–—-])/.test(rest.slice(first.end)) ? 'alone' : 'named';
  const isListed = role !== 'prose' || /\b(?:run|must pass)\b/i.test(text);
  return isListed && spans.some(({ code }) => isCommandLike(code)) ? 'named' : null;
}

const hasId = ({ role, text }: MarkdownEntry): boolean =>
  role === 'item' && /^[A-Z][A-Z\d-]+$/.test(labelOf(text)?.name ?? '');

function misplacedAmong({ heading, entries }: Section<string>, isRead: boolean): ReadonlyArray<Misplaced> {
  const titled = homeFor(heading?.text ?? '');
  // Of a section that is read, only the items are.
  const loose = isRead ? entries.filter(({ role }) => role === 'code' || role === 'prose') : flatten(entries);
  const isOnlyCommands = !entries.some((entry) => entry.role !== 'heading' && commandIn(entry) !== 'alone');
  const items = entries.filter(({ role }) => role === 'item');
  const listsCommands = items.every((item) => item.children.length > 0 || commandIn(item) === 'alone');
  const isOfCommands = /\bcommand\b|^before (?:merg|land)/.test(titleKey(heading?.text ?? ''));
  let home = titled;
  return loose.flatMap((entry) => {
    const { role, text, line } = entry;
    const isTitle = role === 'heading' || (role === 'prose' && /^\*\*[^*]+\*\*:?$|^[^`]+:$/.test(text));
    if (isTitle) home = homeFor(text) ?? titled;
    const found = isTitle ? null : commandIn(entry);
    if (found === 'alone' && !home && (hasId(entry) || isOfCommands))
      return { line, text, home: CHECKS, isPlain: false };
    if (!found || !home || (isRead && found === 'named' && items.length > 0)) return [];
    return {
      line,
      text,
      home,
      isPlain: found === 'alone' && (role === 'item' ? listsCommands : isOnlyCommands && home === CHECKS),
    };
  });
}

/** Commands that stand under a title such as "Checks" or "Install", and that nothing would run. */
export const misplacedCommands = <Name extends string>(
  sections: ReadonlyArray<Section<Name>>,
  isRead: (section: Section<Name>) => boolean,
): ReadonlyArray<Misplaced> => sections.flatMap((section) => misplacedAmong(section, isRead(section)));

function adviceOn({ home, file }: Misplaced): string {
  if (!home) return '';
  const example = home === CHECKS ? ', as in "- TEST: `npm test`"' : '';
  return `To have it count, make it a list item under "## ${home}"${file ? ` in ${file}` : ''}${example}.`;
}

export function reportMisplaced(misplaced: ReadonlyArray<Misplaced>, problems: Problems): void {
  for (const item of misplaced.filter(({ isPlain }) => isPlain)) {
    const hint = `${adviceOn(item)} If it is not for Assay, put it in a sentence.`;
    problems.add(item.line, `${quote(item.text)} is not read where it stands.`, hint);
  }
}

const MOST_WARNINGS = 5;

export function warningsAbout(file: string, misplaced: ReadonlyArray<Misplaced>): ReadonlyArray<string> {
  const unsure = misplaced.filter(({ isPlain }) => !isPlain);
  const others = unsure.slice(MOST_WARNINGS, 10 * MOST_WARNINGS).map(({ line }) => line);
  return [
    ...unsure
      .slice(0, MOST_WARNINGS)
      .map((item) => `${file}:${item.line}: ${quote(item.text)} is taken as prose. ${adviceOn(item)}`.trim()),
    ...(others.length ? [`${file}: So is what stands on the lines ${others.join(', ')}.`] : []),
  ];
}
