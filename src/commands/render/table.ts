import { plain } from '../../core/plain.ts';
import type { TerminalService } from '../frame/terminal.ts';

const GAP = '  ';

/** Rows in aligned columns. Cells may be painted. */
export function columns(rows: ReadonlyArray<ReadonlyArray<string>>, indent = ''): string {
  const widths: number[] = [];
  for (const row of rows)
    for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, plain(cell).length);
  const padded = (cell: string, at: number): string => cell + ' '.repeat((widths[at] ?? 0) - plain(cell).length);
  return rows.map((row) => (indent + row.map(padded).join(GAP)).trimEnd()).join('\n');
}

/** A table's first row. */
export const headings = (paint: TerminalService['paint'], ...names: ReadonlyArray<string>): ReadonlyArray<string> =>
  names.map((name) => paint('dim', name));

export const paragraphs = (...blocks: ReadonlyArray<string | false | null | undefined>): string =>
  blocks.filter(Boolean).join('\n\n');

/** Nothing, if there are no items. */
export const listed = (heading: string, items: ReadonlyArray<string>): string =>
  items.length ? [heading, ...items.map((item) => `  - ${item.replaceAll('\n', '\n    ')}`)].join('\n') : '';
