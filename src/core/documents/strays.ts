import { isCommandLike } from './command-like.ts';
import { codeSpans, keyOf, labelOf } from './markdown/inline.ts';
import { type Entry, flatten, type Section, titleKey } from './markdown/sections.ts';
import { type Problems, quote } from './problems.ts';
import { misspelt } from './spelling.ts';

/** Something that seems meant for Assay, in a place where it has no effect. */
export interface Stray {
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
function commandIn({ role, text }: Entry): 'alone' | 'named' | null {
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

const hasId = ({ role, text }: Entry): boolean => role === 'item' && /^[A-Z][A-Z\d-]+$/.test(labelOf(text)?.name ?? '');

function straysAmong({ heading, entries }: Section<string>, isRead: boolean): ReadonlyArray<Stray> {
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
export const strayCommands = <Name extends string>(
  sections: ReadonlyArray<Section<Name>>,
  isRead: (section: Section<Name>) => boolean,
): ReadonlyArray<Stray> => sections.flatMap((section) => straysAmong(section, isRead(section)));

function adviceOn({ home, file }: Stray): string {
  if (!home) return '';
  const example = home === CHECKS ? ', as in "- TEST: `npm test`"' : '';
  return `To have it count, make it a list item under "## ${home}"${file ? ` in ${file}` : ''}${example}.`;
}

export function reportStrays(strays: ReadonlyArray<Stray>, problems: Problems): void {
  for (const stray of strays.filter(({ isPlain }) => isPlain)) {
    const hint = `${adviceOn(stray)} If it is not for Assay, put it in a sentence.`;
    problems.add(stray.line, `${quote(stray.text)} is not read where it stands.`, hint);
  }
}

const MOST_DOUBTS = 5;

export function doubtsAbout(file: string, strays: ReadonlyArray<Stray>): ReadonlyArray<string> {
  const doubts = strays.filter(({ isPlain }) => !isPlain);
  const others = doubts.slice(MOST_DOUBTS, 10 * MOST_DOUBTS).map(({ line }) => line);
  return [
    ...doubts
      .slice(0, MOST_DOUBTS)
      .map((stray) => `${file}:${stray.line}: ${quote(stray.text)} is taken as prose. ${adviceOn(stray)}`.trim()),
    ...(others.length ? [`${file}: So is what stands on the lines ${others.join(', ')}.`] : []),
  ];
}
