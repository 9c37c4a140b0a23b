import * as Effect from 'effect/Effect';
import { OUT_FLAG, outRequest } from '../../../../commands/entry-flags.ts';
import { command } from '../../../../commands/frame/command.ts';
import { Terminal } from '../../../../commands/frame/terminal.ts';
import { withProgress } from '../../../../commands/render/progress.ts';
import { columns, headings, paragraphs } from '../../../../commands/render/table.ts';
import { some } from '../../../../core/text.ts';
import { listDebt } from '../../operations/debt.ts';

export const debtList = command({
  name: 'debt list',
  summary: 'List the debt, unresolved first',
  example: 'assay debt list --out docs/debt.md',
  flags: { out: OUT_FLAG },
  run: ({ out }) =>
    Effect.zipWith(withProgress(Effect.flatMap(outRequest(out), listDebt)), Terminal, (data, { paint }) => {
      const header = headings(paint, 'ID', 'STATUS', 'SEVERITY', 'TYPE', 'TITLE', 'PATHS');
      const rows = data.debt.map(({ id, resolved, severity, type, title, paths }) => [
        id,
        resolved ? paint('dim', 'resolved') : 'open',
        severity,
        type,
        title,
        some(paths, 2),
      ]);
      const table = rows.length ? columns([header, ...rows]) : 'No debt is recorded. Add some with `assay debt add`.';
      return { data, text: paragraphs(table, `Index: ${data.index}`) };
    }),
});
