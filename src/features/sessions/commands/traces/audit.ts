import * as Effect from 'effect/Effect';
import { command } from '../../../../commands/frame/command.ts';
import { Terminal } from '../../../../commands/frame/terminal.ts';
import { cell, countsLine, moreThan, paragraphs, table } from '../../../../commands/render/table.ts';
import { timeOf } from '../../../../core/dossier/journal.ts';
import { auditTraces } from '../../operations/traces/read.ts';
import { ANY_TRACE, filterOf, lastOf, noTraces, PAGE_FLAGS } from './filter.ts';

export const audit = command({
  name: 'traces audit',
  summary: 'List standing violations, denied calls, failed and stale turns, and damaged records',
  example: 'assay traces audit --here',
  args: ANY_TRACE,
  flags: PAGE_FLAGS,
  anywhere: true,
  run: (input) =>
    Effect.gen(function* () {
      const { paint, json } = yield* Terminal;
      const { warnings, ...data } = yield* auditTraces({ ...filterOf(input), last: lastOf(input.last, json) });
      const rows = data.findings.map(({ trace, at, code, message }) => [trace, timeOf(at), code, cell(message, 200)]);
      const counts = countsLine(data.statuses);
      const text = paragraphs(
        rows.length > 0 && table(paint, ['TRACE', 'TIME', 'FINDING', 'DETAILS'], rows),
        moreThan(rows.length, data.total, '--last'),
        counts ? `Turns: ${counts}.${rows.length ? '' : ' Nothing is amiss in them.'}` : noTraces(input),
      );
      return { data, text, warnings };
    }),
});
