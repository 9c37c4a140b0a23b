// The words and tables that traces, memories and skills share.
import { plain } from '../../core/plain.ts';
import { oneLine, plural } from '../../core/text.ts';
import type { Paint } from './status.ts';
import { columns, headings } from './table.ts';

/** Whatever an agent chose must not be able to forge a row. */
export const cell = (text: string, maxChars = 100): string => oneLine(plain(text), maxChars);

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
