import * as Effect from 'effect/Effect';
import { validateSchemas } from '../../engine/operations/ledger/validate-schemas.ts';
import { command } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { columns } from '../render/table.ts';

export const validate = command({
  name: 'schema validate',
  summary: 'Check that this release can read the workflow, the configuration and every ledger',
  example: 'assay schema validate',
  run: () =>
    Effect.zipWith(validateSchemas, Terminal, (checks, { paint }) => {
      const checked = checks.map(({ issues, ...check }) => ({ ...check, ok: !issues.length }));
      const rows = checked.map(({ ok, kind, name }) => [ok ? paint('green', 'ok') : paint('red', 'FAIL'), kind, name]);
      return {
        data: { checked },
        text: columns(rows) || 'There is no workflow, configuration or ledger here, so the defaults apply.',
        issues: checks.flatMap(({ issues }) => issues),
      };
    }),
});
