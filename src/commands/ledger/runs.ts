import * as Effect from 'effect/Effect';
import { timeOf } from '../../core/dossier/journal.ts';
import { listRuns } from '../../engine/operations/ledger/runs.ts';
import { command, flag } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { columns, headings } from '../render/table.ts';

const USUALLY_SHOWN = 20;

export const runs = command({
  name: 'ledger runs',
  summary: 'List the runs of all works, the latest first',
  example: 'assay ledger runs --last 5',
  flags: { last: flag.count('N', `How many (default: ${USUALLY_SHOWN})`, { min: 1 }) },
  run: ({ last = USUALLY_SHOWN }) =>
    Effect.zipWith(listRuns({ last }), Terminal, ({ runs, warnings }, { paint }) => {
      const header = headings(paint, 'RUN', 'STARTED', 'PASSES', 'TOKENS', 'ENDING');
      const rows = runs.map(({ id, started_at, passes, tokens, ending, issues: [reason] }) => [
        id,
        timeOf(started_at),
        String(passes),
        tokens.toLocaleString('en-US'),
        ending === 'stopped' && reason ? `stopped: ${reason.code}` : ending,
      ]);
      return { data: { runs }, text: rows.length ? columns([header, ...rows]) : 'There are no runs.', warnings };
    }),
});
