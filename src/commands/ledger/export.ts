import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { plural } from '../../core/text.ts';
import { exportLedgers } from '../../engine/operations/ledger/export.ts';
import { arg, command, flag } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { workName } from '../parameters.ts';
import { columns, paragraphs } from '../render/table.ts';

export const exportCommand = command({
  name: 'ledger export',
  summary: 'Copy ledgers and their artifacts, without secrets, to a folder that verifies on its own',
  example: 'assay ledger export csv-newlines --out ../evidence',
  args: { id: workName(arg.optional('Only the ledger of this work')) },
  flags: {
    out: flag.text('DIR', 'A new or empty folder (default: one under .git/assay/exports)'),
    dryRun: flag.switch('Say what would be copied, and write nothing'),
  },
  run: ({ id, out, dryRun }) =>
    Effect.gen(function* () {
      const { cwd } = yield* Terminal;
      const request = { id, out: out === undefined ? out : resolve(cwd, out), dryRun };
      const { folder, ledgers } = yield* exportLedgers(request);
      const rows = ledgers.map(({ id, events, artifacts, withheld, absent }) => [
        id,
        plural(events, 'event'),
        [plural(artifacts, 'artifact'), withheld && `${withheld} withheld as secret`, absent && `${absent} not here`]
          .filter(Boolean)
          .join(', '),
      ]);
      return {
        data: { dry_run: dryRun, folder, ledgers },
        text: paragraphs(
          columns(rows),
          `${dryRun ? 'Would export' : 'Exported'} ${plural(ledgers.length, 'ledger')} to ${folder}`,
        ),
      };
    }),
});
