import * as Effect from 'effect/Effect';
import { plural } from '../../core/text.ts';
import { verifyLedgers } from '../../engine/operations/verify-ledgers.ts';
import { arg, command } from '../cli/command.ts';
import { Terminal } from '../cli/terminal.ts';
import { columns } from '../render/table.ts';

export const verify = command({
  name: 'ledger verify',
  summary: "Check every ledger's chain, events and copies",
  example: 'assay ledger verify',
  args: { id: arg.optional('Only the ledger of this work') },
  run: ({ id }) =>
    Effect.zipWith(verifyLedgers(id?.normalize('NFC')), Terminal, (checks, { paint }) => {
      const ledgers = checks.map(({ issues, warnings: _warnings, ...check }) => ({ ...check, ok: !issues.length }));
      const rows = ledgers.map((check) =>
        check.ok ? [paint('green', 'ok'), check.id, plural(check.events, 'event')] : [paint('red', 'FAIL'), check.id],
      );
      return {
        data: { ledgers },
        text: columns(rows) || 'There are no ledgers.',
        issues: checks.flatMap(({ issues }) => issues),
        warnings: checks.flatMap(({ warnings }) => warnings),
      };
    }),
});
