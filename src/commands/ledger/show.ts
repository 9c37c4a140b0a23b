import * as Effect from 'effect/Effect';
import { timeOf } from '../../core/dossier/journal.ts';
import { type LedgerListing, showLedger, showLedgerAt } from '../../engine/operations/ledger/show.ts';
import { arg, command, type Reply } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { columns, paragraphs } from '../render/table.ts';
import { byNameOrPath, byPath } from './target.ts';

const reply = (listing: LedgerListing): Effect.Effect<Reply, never, Terminal> =>
  Effect.map(Terminal, ({ paint }) => ({
    data: listing,
    text: paragraphs(
      `${paint('bold', listing.run?.id ?? listing.id)}  ${listing.file}`,
      columns(listing.events.map(({ seq, at, type, text }) => [String(seq), paint('dim', timeOf(at)), type, text])),
    ),
  }));

export const show = command({
  name: 'ledger show',
  summary: 'List the numbered events of a ledger, or of one run',
  example: 'assay ledger show csv-newlines@1',
  args: { id: arg.required('A work, a run, or the path of an events.jsonl or its folder') },
  run: ({ id }) => Effect.flatMap(byNameOrPath(id, showLedger, showLedgerAt), reply),
  outside: ({ id }) => byPath(id, (path) => Effect.flatMap(showLedgerAt(path), reply)),
});
