import * as Either from 'effect/Either';
import MarkdownIt from 'markdown-it';
import { issue } from '../issue.ts';
import { plural } from '../text.ts';
import { blankComments, keyOf, type TextRange } from './markdown-inline.ts';
import { checkSource, LIMITS, type Parsed, Problems, quote, type Source } from './source.ts';
import { misspelt } from './spelling.ts';

/** A line of content without its markers, or a whole fenced block. `start` and `end` are offsets in the source. */
export interface Line extends TextRange {
  /** `prose` opens a paragraph; `wrap` goes on with a paragraph or an item. */
  readonly role: 'heading' | 'item' | 'prose' | 'wrap' | 'row' | 'code';
  readonly text: string;
  readonly line: number;
  /** The level of a heading, or else the column at which the line or its bullet begins. */
  readonly depth: number;
}

interface RawLine {
  readonly text: string;
  readonly start: number;
}

// A list takes two of markdown-it's levels. It drops what lies deeper than maxNesting, so the limit comes first.
const DEEPEST_LEVEL = 2 * LIMITS.nesting;
/** Made when first needed: `status` reads no Markdown. */
let markdown: InstanceType<typeof MarkdownIt> | undefined;

const FRONT_MATTER =
  /^---[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n){0,50}(?:["'\w][\w"' .-]*:|---))[\s\S]*?^(?:---|\.\.\.)[ \t]*$/my;
const BULLET = /^(?:[-*+]\s+|[•◦▪‣·●]\s*)/;
/** Taken for a bullet only where it cannot be the wrapped text of an item. */
const LOOSE_BULLET = /^(?:\d{1,3}[.)]\s+|[–—]\s+|-(?=[\p{L}`*[]))/u;
const CHECKBOX = /^\[[ xX]?\](?:\s+|$)/;

/** The content of a Markdown document, line by line. Front matter and comments are left out. */
export function readLines(source: Source): Parsed<ReadonlyArray<Line>> {
  return Either.flatMap(checkSource(source), ({ file, text }) => {
    const raw = rawLines(text);
    if (raw.length > LIMITS.lines) return tooMany(file, plural(LIMITS.lines, 'line'));
    const problems = new Problems(file);
    const lines = contentOf(raw, problems);
    const items = lines.filter(({ role }) => role === 'item');
    if (items.length > LIMITS.items) return tooMany(file, plural(LIMITS.items, 'list item'));
    checkIndentation(items, problems);
    const coloured = raw.findIndex((line) => line.text.includes('\x1b'));
    if (coloured >= 0) problems.add(coloured + 1, 'The text holds terminal colour or escape codes.', 'Remove them.');
    return problems.or(lines);
  });
}

/** Of a document that cannot be read, none. */
export const readableLines = (source: Source): ReadonlyArray<Line> => Either.getOrElse(readLines(source), () => []);

/** What `read` makes of a document's lines, unless it finds problems in them. */
export const readDocument = <A>(
  source: Source,
  read: (lines: ReadonlyArray<Line>, problems: Problems) => A,
): Parsed<A> =>
  Either.flatMap(readLines(source), (lines) => {
    const problems = new Problems(source.file);
    return problems.or(read(lines, problems));
  });

const tooMany = (file: string, most: string): Parsed<never> =>
  Either.left([issue('limit_exceeded', `${file} has more than ${most}.`, 'Shorten it, or split the work.')]);

const reportTooDeep = (line: number, problems: Problems): void =>
  problems.add(line, `Lists or quotes are nested more than ${LIMITS.nesting} deep.`, 'Flatten them.', 'limit_exceeded');

/** Items that Markdown takes for text nest too. */
function checkIndentation(items: ReadonlyArray<Line>, problems: Problems): void {
  let open: ReadonlyArray<number> = [];
  const tooDeep = items.find(({ depth }) => {
    open = [...open.filter((outer) => outer < depth), depth];
    return open.length > LIMITS.nesting;
  });
  if (tooDeep) reportTooDeep(tooDeep.line, problems);
}

function rawLines(text: string): ReadonlyArray<RawLine> {
  const lines: RawLine[] = [];
  for (const { 1: line = '', index } of text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    const bom = line.startsWith('\uFEFF') ? 1 : 0;
    if (index === text.length || lines.length > LIMITS.lines) break;
    // Text pasted from a web page is often indented with no-break spaces.
    const plain = line.slice(bom).replace(/^[\u00A0 #*+-]+/, (lead) => lead.replaceAll('\u00A0', ' '));
    lines.push({ text: plain, start: index + bom });
  }
  return lines;
}

function contentOf(raw: ReadonlyArray<RawLine>, problems: Problems): ReadonlyArray<Line> {
  const body = raw.map(({ text }) => `${text}\n`).join('');
  markdown ??= new MarkdownIt({ html: true, maxNesting: DEEPEST_LEVEL + 4 }).disable(['inline', 'reference']);
  const tokens = markdown.parse(
    body.replace(FRONT_MATTER, (matter) => matter.replace(/[^\n]+/g, '')),
    {},
  );
  const blocks: Array<ReadonlyArray<Line>> = [];
  let bulletAt: number | null = null;
  for (const [index, { type, tag, map, level, content, markup }] of tokens.entries()) {
    if (!map) continue;
    const [first, end] = map;
    const inner = tokens[index + 1]?.content ?? '';
    if (level > DEEPEST_LEVEL) {
      reportTooDeep(first + 1, problems);
      return [];
    }
    if (type === 'list_item_open') {
      bulletAt = first;
    } else if (type === 'fence') {
      if (end === raw.length && end - first === content.split('\n').length) {
        problems.add(
          first + 1,
          'This code fence is never closed, and hides all that follows.',
          `End it with ${markup}.`,
        );
      }
      blocks.push([fenceAt(raw, first, content)]);
    } else if (type === 'tr_open') {
      blocks.push([wholeLine(raw, first, 'row')]);
    } else if (type === 'heading_open' && (level === 0 || markup.startsWith('#'))) {
      // Of a paragraph that runs into a rule, only the last line can be meant as a heading.
      const above = inner.split('\n');
      const text = blankComments(above.pop() ?? '').trim();
      const heading = { ...wholeLine(raw, first + above.length, 'heading'), text, depth: Number(tag.slice(1)) };
      blocks.push(textLines(raw, first, above.join('\n'), false), [heading]);
    } else if (type === 'heading_open' || type === 'paragraph_open') {
      blocks.push(textLines(raw, first, inner, bulletAt !== null && first - bulletAt <= 1));
      bulletAt = null;
    } else if (type === 'html_block' || type === 'code_block') {
      if (/^\s*<!--/.test(content.slice(0, 80)) && !content.includes('-->')) {
        problems.add(first + 1, 'This comment is never closed, and hides what follows.', 'End it with -->.');
      }
      blocks.push(textLines(raw, first, content, bulletAt === first));
    }
  }
  return blocks.flat();
}

function wholeLine(raw: ReadonlyArray<RawLine>, index: number, role: Line['role']): Line {
  const { text, start } = raw[index] ?? { text: '', start: 0 };
  const depth = (/^[\s>]*/.exec(text)?.[0] ?? '').replaceAll('\t', '    ').length;
  return { role, text: text.trim(), line: index + 1, depth, start, end: start + text.trimEnd().length };
}

function fenceAt(raw: ReadonlyArray<RawLine>, first: number, content: string): Line {
  const lines = content.split('\n').map((line) => line.trim());
  const [top, bottom] = [lines.findIndex(Boolean), lines.findLastIndex(Boolean)];
  const endOf = (index: number) => wholeLine(raw, first + 1 + index, 'code').end;
  const start = endOf(top) - (lines[top]?.length ?? 0);
  return { ...wholeLine(raw, first, 'code'), text: content.trim(), start, end: endOf(bottom) };
}

/** Markdown takes a list that is indented too far, or has odd bullets, for text. Its author meant items. */
function textLines(raw: ReadonlyArray<RawLine>, first: number, content: string, opensItem: boolean): Line[] {
  const written = content.split('\n');
  const lines: Line[] = [];
  let emptyItem: Line | null = null;
  for (const [index, shown] of blankComments(content).split('\n').entries()) {
    let text = shown.trim();
    if (text === '' || /^<\/?[a-z]+(\s[^<>]*)?\/?>$/i.test(text)) continue;
    const whole = wholeLine(raw, first + index, 'wrap');
    const end = whole.end - ((written[index] ?? '').trimEnd().length - shown.trimEnd().length);
    const [opening] = lines;
    const withinItem = opensItem && whole.depth > (opening?.depth ?? -1);
    const bullet = BULLET.exec(text) ?? (withinItem ? null : LOOSE_BULLET.exec(text));
    text = text.slice(bullet?.[0].length ?? 0);
    const isItem = bullet !== null || CHECKBOX.test(text) || (opensItem && !opening);
    text = text.replace(CHECKBOX, '');
    const role = isItem ? 'item' : opening ? 'wrap' : 'prose';
    const line: Line = { ...whole, role, text, start: end - text.length, end };
    // The text of an item may begin on the line below its checkbox.
    if (text !== '') lines.push(emptyItem && !isItem ? { ...line, role: 'item', depth: emptyItem.depth } : line);
    emptyItem = text === '' ? line : null;
  }
  return lines;
}

/** An item, paragraph, table row or fenced block. Except in a fenced block, `text` keeps the source's offsets. */
export interface MarkdownEntry extends Line {
  readonly children: ReadonlyArray<MarkdownEntry>;
}

export interface SectionRule {
  /** The proper title first, then others that mean the same. */
  readonly titles: readonly [string, ...string[]];
  /** Whether a line that has no bullet is an item all the same. */
  readonly isItem?: (text: string) => boolean;
}

export interface Section<Name extends string> {
  /** Null for a section that the document's format does not know, and for what stands before any heading. */
  readonly name: Name | null;
  readonly heading: Line | null;
  /** The proper title that an unknown heading is a typo of. */
  readonly typoOf: string | null;
  readonly entries: ReadonlyArray<MarkdownEntry>;
}

/** A title without case, numbering, emphasis, a note in brackets or a plural. */
export const titleKey = (title: string): string =>
  title
    .slice(0, 200)
    .toLowerCase()
    .replace(/\([^()]*\)|['’]/g, '')
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .replace(/^[\d ]+|s\b/g, '')
    .trim();

/** `**Title**`, `##Title` and `Title:` are headings to their authors, though not to Markdown. */
const isMakeshiftHeading = ({ role, text }: Line): boolean =>
  role !== 'item' &&
  role !== 'row' &&
  role !== 'code' &&
  (role === 'prose' ? /^(#|\*\*|__)|:$/ : /^#|^\*\*.*\*\*$/).test(text);

/** Groups lines under their headings. A known title opens a section at any level; an unknown one below it does not. */
export function sectionsOf<Name extends string>(
  lines: ReadonlyArray<Line>,
  rules: Readonly<Record<Name, SectionRule>>,
): ReadonlyArray<Section<Name>> {
  const names = Object.keys(rules) as Name[];
  const known = new Map(names.flatMap((name) => rules[name].titles.map((title) => [titleKey(title), name] as const)));
  const typoOf = (key: string): string | null => {
    const alike = [...known.keys()].filter((title) => title[0] === key[0] && title.length > 4);
    const name = known.get(misspelt(key, alike) ?? '');
    return name ? rules[name].titles[0] : null;
  };

  let open: Omit<Section<Name>, 'entries'> & { lines: Line[] } = {
    name: null,
    heading: null,
    typoOf: null,
    lines: [],
  };
  const sections = [open];
  for (const line of lines) {
    const isHeading = line.role === 'heading';
    const key = isHeading || isMakeshiftHeading(line) ? titleKey(line.text) : '';
    const name = known.get(key) ?? null;
    const typo = isHeading && !name ? typoOf(key) : null;
    const isSubheading = open.name !== null && open.heading?.role === 'heading' && line.depth > open.heading.depth;
    if (name || typo || (isHeading && !isSubheading)) {
      open = { name, heading: line, typoOf: typo, lines: [] };
      sections.push(open);
    } else {
      open.lines.push(line);
    }
  }
  return sections.map(({ lines, ...section }) => ({
    ...section,
    entries: nest(joinWraps(lines, section.name ? rules[section.name].isItem : undefined)),
  }));
}

function joinWraps(lines: ReadonlyArray<Line>, isItem: SectionRule['isItem']): ReadonlyArray<Line> {
  const joined: Line[] = [];
  for (const line of lines) {
    const last = joined.at(-1);
    // An indented line goes on with its item, unless it is a sub-item that lacks its bullet.
    const mayOpen =
      line.role === 'prose' || (line.role === 'wrap' && (line.depth <= (last?.depth ?? 0) || keyOf(line.text)));
    if (mayOpen && isItem?.(line.text)) {
      joined.push({ ...line, role: 'item' });
    } else if (line.role === 'wrap' && last) {
      const text = last.text + '\n'.padEnd(line.start - last.end) + line.text;
      joined[joined.length - 1] = { ...last, text, end: line.end };
    } else {
      joined.push(line);
    }
  }
  return joined;
}

/** Nests by indentation alone: Markdown wants three spaces under `1.`, and people type two. */
function nest(lines: ReadonlyArray<Line>): ReadonlyArray<MarkdownEntry> {
  const top: MarkdownEntry[] = [];
  const parents: Array<MarkdownEntry & { children: MarkdownEntry[] }> = [];
  for (const line of lines) {
    const holds = (parent: Line | undefined) =>
      parent !== undefined &&
      line.role !== 'heading' &&
      (line.depth >= parent.depth + 2 || (line.role === 'code' && /:[*_]{0,2}$/.test(parent.text)));
    while (parents.length > 0 && !holds(parents.at(-1))) parents.pop();
    const entry = { ...line, children: [] };
    (parents.at(-1)?.children ?? top).push(entry);
    if (line.role === 'item') parents.push(entry);
  }
  return top;
}

/** Entries with all that is nested in them, in the document's order. */
export const flatten = (entries: ReadonlyArray<MarkdownEntry>): ReadonlyArray<MarkdownEntry> =>
  entries.flatMap((entry) => [entry, ...flatten(entry.children)]);

export const isNone = (text: string): boolean => /^[(_*]{0,2}(none|n\/a)[.)_*]{0,3}$/i.test(text);

/** The items among some entries. Prose between them is commentary, but a table would hide items and is reported. */
export function itemsIn(entries: ReadonlyArray<MarkdownEntry>, problems: Problems): ReadonlyArray<MarkdownEntry> {
  const row = entries.find(({ role }) => role === 'row');
  if (row) problems.add(row.line, 'A table is not read here.', 'Write each row as a list item that starts with "- ".');
  return entries.filter(({ role, text }) => role === 'item' && !isNone(text));
}

export const entriesUnder = <Name extends string>(
  sections: ReadonlyArray<Section<Name>>,
  name: Name,
): ReadonlyArray<MarkdownEntry> => sections.flatMap((section) => (section.name === name ? section.entries : []));

export function reportTypos(sections: ReadonlyArray<Section<string>>, problems: Problems): void {
  for (const { heading, typoOf } of sections) {
    if (heading && typoOf) {
      problems.add(heading.line, `The section ${quote(heading.text)} is not known.`, `Did you mean "${typoOf}"?`);
    }
  }
}

/** An item's own words and then those of its sub-items, on one line. */
export function statementOf(text: string, details: ReadonlyArray<MarkdownEntry>): string {
  const parts = [text, ...flatten(details).flatMap((detail) => (detail.role === 'code' ? [] : detail.text))]
    .map((part) => part.replace(/\s+/g, ' ').trim())
    .filter((part) => part !== '');
  return parts
    .map((part, index) => (index === parts.length - 1 || /[.:;,!?]$/.test(part) ? part : `${part};`))
    .join(' ');
}

/** The items of a section of obligations. One that is all prose would bind nobody, and is reported. */
export function obligationItems(
  entries: ReadonlyArray<MarkdownEntry>,
  problems: Problems,
): ReadonlyArray<MarkdownEntry> {
  const prose = entries.find(({ role }) => role === 'prose');
  const hasList = entries.some(({ role }) => role === 'item' || role === 'row');
  if (prose && !hasList && !/^[(_*]{0,2}(none|nothing|n\/a)\b/i.test(prose.text)) {
    problems.add(prose.line, 'This section has text but no list item.', 'Start each item with "- ".');
  }
  return itemsIn(entries, problems);
}
