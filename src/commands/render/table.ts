import { plain, plural } from '../../core/text.ts';
import type { TerminalService } from '../frame/terminal.ts';
import { fitted, padded, widthOf } from '../frame/width.ts';

type Paint = TerminalService['paint'];

const GAP = '  ';

/** Whatever an agent chose must not be able to forge a row. */
export const cell = (text: string, width = 100): string => fitted(plain(text), width);

/** Rows in aligned columns. Cells may be painted. */
export function columns(rows: ReadonlyArray<ReadonlyArray<string>>, indent = ''): string {
  // Nothing follows the last column, so it needs no measuring.
  const last = rows.reduce((most, { length }) => Math.max(most, length), 0) - 1;
  const widths = Array.from({ length: last }, (_, at) =>
    rows.reduce((most, row) => Math.max(most, widthOf(row[at] ?? '')), 0),
  );
  const aligned = (text: string, at: number): string => (at === last ? text : padded(text, widths[at] ?? 0));
  return rows.map((row) => (indent + row.map(aligned).join(GAP)).trimEnd()).join('\n');
}

/** A table's first row. */
export const headings = (paint: Paint, ...names: ReadonlyArray<string>): ReadonlyArray<string> =>
  names.map((name) => paint('dim', name));

export const paragraphs = (...blocks: ReadonlyArray<string | false | null | undefined>): string =>
  blocks.filter(Boolean).join('\n\n');

/** Nothing, if there are no items. */
export const listed = <Item>(
  heading: string,
  items: ReadonlyArray<Item>,
  show: (item: Item) => string = String,
): string =>
  items.length ? [heading, ...items.map((item) => `  - ${show(item).replaceAll('\n', '\n    ')}`)].join('\n') : '';

/** A repository's key without its hash. */
export const projectCell = (key: string | null): string => cell(key?.replace(/-[0-9a-f]+$/, '') ?? '-', 20);

/** Behind a bar, so that a stored text cannot pass for Assay's own words. */
export const barred = (text: string): string => plain(text).trimEnd().replace(/^/gm, '  | ');

export const table = (paint: Paint, header: ReadonlyArray<string>, rows: ReadonlyArray<string[]>): string =>
  columns([headings(paint, ...header), ...rows]);

/** Such as `3 completed, 1 stale`. Empty if all are zero. */
export const countsLine = (counts: Readonly<Record<string, number>>): string =>
  Object.entries(counts)
    .flatMap(([name, count]) => (count ? plural(count, name, name) : []))
    .join(', ');

/** Under a list that `flag` has cut short. */
export const moreThan = (shown: number, total: number, flag: string): string | false =>
  total > shown && `And ${plural(total - shown, 'more', 'more')}: pass ${flag} ${total}.`;

export const removedLine = (gone: ReadonlyArray<string>, dryRun: boolean): string =>
  gone.length ? `${dryRun ? 'Would remove' : 'Removed'} ${gone.join(', ')}.` : 'There is nothing to remove.';
