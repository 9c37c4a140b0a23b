import * as Effect from 'effect/Effect';
import { command, flag } from '../../../../commands/frame/command.ts';
import { timeOf } from '../../../../core/dossier/journal.ts';
import { resolveDebt } from '../../operations/debt.ts';

export const debtResolve = command({
  name: 'debt resolve',
  summary: 'Mark debt as resolved',
  example: 'assay debt resolve --id DEBT-0001 --work-id csv-streaming',
  flags: {
    id: flag.required('ID', 'The debt, such as DEBT-0001'),
    reason: flag.text('TEXT', 'How it was resolved'),
    workId: flag.text('ID', 'The work that resolved it'),
  },
  run: ({ id, ...request }) =>
    Effect.map(resolveDebt(id, request), (data) => {
      const { at = '', work_id = null } = data.debt.resolved ?? {};
      const by = work_id ? ` by ${work_id}` : '';
      return { data, text: `${data.debt.id} was resolved${by} at ${timeOf(at)} UTC.\nIndex: ${data.index}` };
    }),
});
