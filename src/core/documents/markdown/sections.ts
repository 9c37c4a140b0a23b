import { type Problems, quote } from '../problems.ts';
import { misspelt } from '../spelling.ts';
import { keyOf } from './inline.ts';
import type { Line } from './lines.ts';

/** An item, paragraph, table row or fenced block. Except in a fenced block, `text` keeps the source's offsets. */
export interface Entry extends Line {
  readonly children: ReadonlyArray<Entry>;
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
  /** The proper title that an unknown heading is a slip for. */
  readonly slipFor: string | null;
  readonly entries: ReadonlyArray<Entry>;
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
  const slipFor = (key: string): string | null => {
    const alike = [...known.keys()].filter((title) => title[0] === key[0] && title.length > 4);
    const name = known.get(misspelt(key, alike) ?? '');
    return name ? rules[name].titles[0] : null;
  };

  let open: Omit<Section<Name>, 'entries'> & { lines: Line[] } = {
    name: null,
    heading: null,
    slipFor: null,
    lines: [],
  };
  const sections = [open];
  for (const line of lines) {
    const isHeading = line.role === 'heading';
    const key = isHeading || isMakeshiftHeading(line) ? titleKey(line.text) : '';
    const name = known.get(key) ?? null;
    const slip = isHeading && !name ? slipFor(key) : null;
    const isSubheading = open.name !== null && open.heading?.role === 'heading' && line.depth > open.heading.depth;
    if (name || slip || (isHeading && !isSubheading)) {
      open = { name, heading: line, slipFor: slip, lines: [] };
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
function nest(lines: ReadonlyArray<Line>): ReadonlyArray<Entry> {
  const top: Entry[] = [];
  const parents: Array<Entry & { children: Entry[] }> = [];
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
export const flatten = (entries: ReadonlyArray<Entry>): ReadonlyArray<Entry> =>
  entries.flatMap((entry) => [entry, ...flatten(entry.children)]);

export const isNone = (text: string): boolean => /^[(_*]{0,2}(none|n\/a)[.)_*]{0,3}$/i.test(text);

/** The items among some entries. Prose between them is commentary, but a table would hide items and is reported. */
export function itemsIn(entries: ReadonlyArray<Entry>, problems: Problems): ReadonlyArray<Entry> {
  const row = entries.find(({ role }) => role === 'row');
  if (row) problems.add(row.line, 'A table is not read here.', 'Write each row as a list item that starts with "- ".');
  return entries.filter(({ role, text }) => role === 'item' && !isNone(text));
}

export const entriesUnder = <Name extends string>(
  sections: ReadonlyArray<Section<Name>>,
  name: Name,
): ReadonlyArray<Entry> => sections.flatMap((section) => (section.name === name ? section.entries : []));

export function reportSlips(sections: ReadonlyArray<Section<string>>, problems: Problems): void {
  for (const { heading, slipFor } of sections) {
    if (heading && slipFor) {
      problems.add(heading.line, `The section ${quote(heading.text)} is not known.`, `Did you mean "${slipFor}"?`);
    }
  }
}
