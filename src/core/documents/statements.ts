import { type Entry, flatten, itemsIn } from './markdown/sections.ts';
import type { Problems } from './problems.ts';

/** An item's own words and then those of its sub-items, on one line. */
export function statementOf(text: string, details: ReadonlyArray<Entry>): string {
  const parts = [text, ...flatten(details).flatMap((detail) => (detail.role === 'code' ? [] : detail.text))]
    .map((part) => part.replace(/\s+/g, ' ').trim())
    .filter((part) => part !== '');
  return parts
    .map((part, index) => (index === parts.length - 1 || /[.:;,!?]$/.test(part) ? part : `${part};`))
    .join(' ');
}

/** The items of a section of obligations. One that is all prose would bind nobody, and is reported. */
export function obligationItems(entries: ReadonlyArray<Entry>, problems: Problems): ReadonlyArray<Entry> {
  const prose = entries.find(({ role }) => role === 'prose');
  const hasList = entries.some(({ role }) => role === 'item' || role === 'row');
  if (prose && !hasList && !/^[(_*]{0,2}(none|nothing|n\/a)\b/i.test(prose.text)) {
    problems.add(prose.line, 'This section has text but no list item.', 'Start each item with "- ".');
  }
  return itemsIn(entries, problems);
}
