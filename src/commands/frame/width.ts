import { oneLine, plain } from '../../core/text.ts';

/** Text in which each character takes one column. */
const NARROW = /^[ -~·…]*$/;

/** No character that people type has more code units for each column that it takes. */
const UNITS_PER_COLUMN = 8;

/** Required when first needed, since it takes about 20 ms to load and most tables are all narrow. */
const stringWidth = (text: string): number => (require('string-width') as typeof import('string-width')).default(text);

/** How many columns of a terminal the text takes. It may be painted. */
export function widthOf(text: string): number {
  const shown = plain(text);
  return NARROW.test(shown) ? shown.length : stringWidth(shown);
}

export const padded = (text: string, width: number): string => text + ' '.repeat(Math.max(0, width - widthOf(text)));

/** The text on one line of `width` columns at most, cut between whole characters. */
export function fitted(text: string, width: number): string {
  const line = oneLine(text, width * UNITS_PER_COLUMN);
  if (NARROW.test(line)) return oneLine(line, width);
  // No character is wider than two columns.
  if (line.length * 2 <= width || widthOf(line) <= width) return line;
  let [end, used] = [0, 0];
  for (const { segment } of new Intl.Segmenter().segment(line)) {
    used += widthOf(segment);
    if (used >= width) break;
    end += segment.length;
  }
  return `${line.slice(0, end)}…`;
}
