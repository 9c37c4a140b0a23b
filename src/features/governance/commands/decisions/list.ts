import * as Effect from 'effect/Effect';
import { OUT_FLAG, outRequest } from '../../../../commands/entry-flags.ts';
import { command } from '../../../../commands/frame/command.ts';
import { Terminal } from '../../../../commands/frame/terminal.ts';
import { withProgress } from '../../../../commands/render/progress.ts';
import { columns, headings, paragraphs } from '../../../../commands/render/table.ts';
import { some } from '../../../../core/text.ts';
import { listDecisions } from '../../operations/decisions.ts';

const NONE = 'No decision is recorded. Add one with `assay decisions add`.';

export const decisionsList = command({
  name: 'decisions list',
  summary: 'List the decisions, those that stand first',
  example: 'assay decisions list --out docs/decisions.md',
  flags: { out: OUT_FLAG },
  run: ({ out }) =>
    Effect.zipWith(withProgress(Effect.flatMap(outRequest(out), listDecisions)), Terminal, (data, { paint }) => {
      const header = headings(paint, 'ID', 'STATUS', 'ADDED', 'TITLE', 'PATHS');
      const rows = data.decisions.map(({ id, superseded_by, at, title, paths }) => [
        id,
        superseded_by ? paint('dim', `superseded by ${superseded_by}`) : 'stands',
        at.slice(0, 10),
        title,
        some(paths, 2),
      ]);
      return { data, text: paragraphs(rows.length ? columns([header, ...rows]) : NONE, `Index: ${data.index}`) };
    }),
});
