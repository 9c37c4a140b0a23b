import * as Effect from 'effect/Effect';
import { timeOf } from '../../core/dossier/journal.ts';
import { plural } from '../../core/text.ts';
import { ledgerStatus } from '../../engine/operations/ledger/status.ts';
import { command } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { columns, headings, paragraphs } from '../render/table.ts';

export const status = command({
  name: 'ledger status',
  summary: 'Show which ledgers there are, and where',
  example: 'assay ledger status',
  run: () =>
    Effect.zipWith(ledgerStatus, Terminal, ({ warnings, ...data }, { paint }) => {
      const { store, ledgers, unreadable, index } = data;
      const header = headings(paint, 'LEDGER', 'FROM', 'EVENTS', 'ARTIFACTS', 'UPDATED');
      const rows = [
        ...ledgers.map(({ id, live, events, artifacts, updated_at }) => [
          id,
          live ? 'store' : 'copy',
          String(events),
          String(artifacts),
          timeOf(updated_at),
        ]),
        ...unreadable.map((id) => [id, paint('red', 'unreadable')]),
      ];
      const behind = index.stale ? `; the next listing reads ${plural(index.stale, 'ledger')} anew` : '';
      const places = [
        ['Store', store],
        ['Index', `${plural(index.rows, 'work')}${behind}`],
      ];
      const table = rows.length ? columns([header, ...rows]) : 'There are no ledgers.';
      return { data, text: paragraphs(table, columns(places)), warnings };
    }),
});
