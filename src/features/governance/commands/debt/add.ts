import * as Effect from 'effect/Effect';
import { ENTRY_FLAGS } from '../../../../commands/entry-flags.ts';
import { command, flag } from '../../../../commands/frame/command.ts';
import { Severity } from '../../model/project/events.ts';
import { addDebt } from '../../operations/debt.ts';

export const debtAdd = command({
  name: 'debt add',
  summary: 'Record a known shortcoming, which later works near it are told of',
  example: 'assay debt add --title "The parser reads whole files" --reason "Inputs are small" --path src/csv',
  flags: {
    ...ENTRY_FLAGS,
    type: flag.text('TYPE', 'A label, such as test or security (default: technical)'),
    severity: flag.choice(Severity.literals, 'How grave it is (default: medium)'),
  },
  run: ({ path, ...request }) =>
    Effect.map(addDebt({ ...request, paths: path }), (data) => ({
      data,
      text: `Recorded ${data.debt.id}: ${data.debt.title}\nIndex: ${data.index}`,
    })),
});
