import * as Effect from 'effect/Effect';
import { some } from '../../core/text.ts';
import { listDecisions } from '../../engine/operations/decisions.ts';
import { command } from '../cli/command.ts';
import { Terminal } from '../cli/terminal.ts';
import { OUT_FLAG, outRequest } from '../entry-flags.ts';
import { withProgress } from '../render/progress.ts';
import { columns, headings, paragraphs } from '../render/table.ts';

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
