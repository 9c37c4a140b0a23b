import * as Effect from 'effect/Effect';
import { command } from '../../../../commands/frame/command.ts';
import { Terminal } from '../../../../commands/frame/terminal.ts';
import { cell, moreThan, paragraphs, projectCell, table } from '../../../../commands/render/table.ts';
import { timeOf } from '../../../../core/dossier/journal.ts';
import { listTraces } from '../../operations/traces/read.ts';
import { filterOf, lastOf, noTraces, PAGE_FLAGS } from './filter.ts';
import { paintState, shown } from './render.ts';

const HEADER = ['TRACE', 'STARTED', 'PROJECT', 'SESSION', 'STATUS', 'TOOLS', 'VIOLATIONS', 'PROMPT'];

export const list = command({
  name: 'traces list',
  summary: 'List the turns that the hooks recorded, the latest first',
  example: 'assay traces list --here',
  flags: PAGE_FLAGS,
  anywhere: true,
  run: (input) =>
    Effect.gen(function* () {
      const { paint, json } = yield* Terminal;
      const { warnings, ...data } = yield* listTraces({ ...filterOf(input), last: lastOf(input.last, json) });
      const rows = data.traces.map((trace) => [
        trace.id,
        timeOf(trace.started_at),
        projectCell(trace.project),
        cell(trace.session_id),
        paintState(paint, trace.status),
        String(trace.tool_calls),
        String(trace.violations.length),
        shown(trace.prompt, 40),
      ]);
      const text = rows.length
        ? paragraphs(table(paint, HEADER, rows), moreThan(rows.length, data.total, '--last'))
        : noTraces(input);
      return { data, text, warnings };
    }),
});
