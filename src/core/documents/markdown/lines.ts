import * as Either from 'effect/Either';
import MarkdownIt from 'markdown-it';
import { issue } from '../../issue.ts';
import { plural } from '../../text.ts';
import { LIMITS } from '../limits.ts';
import { Problems } from '../problems.ts';
import { checkSource, type Parsed, type Source } from '../source.ts';
import { blankComments, type Span } from './inline.ts';

/** A line of content without its markers, or a whole fenced block. `start` and `end` are offsets in the source. */
export interface Line extends Span {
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
