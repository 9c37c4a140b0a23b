import * as Effect from 'effect/Effect';
import { command } from '../../../../commands/frame/command.ts';
import { columns, countsLine, paragraphs } from '../../../../commands/render/table.ts';
import { timeOf } from '../../../../core/dossier/journal.ts';
import { plural } from '../../../../core/text.ts';
import type { TraceSummary } from '../../model/trace/summary.ts';
import { summarizeTraces } from '../../operations/traces/read.ts';
import { ANY_TRACE, FILTER_FLAGS, filterOf, noTraces } from './filter.ts';

function describe(summary: TraceSummary): string | null {
  const { traces, sessions, started_at, updated_at } = summary;
  if (!started_at || !updated_at) return null;
  const rows = {
    Turns: countsLine(summary.statuses),
    'Tool calls': countsLine(summary.tool_calls),
    Context: countsLine({ injected: summary.contexts_injected }),
    Violations: countsLine(summary.violations),
    Raised: countsLine(summary.raised),
    Feedback: countsLine(summary.feedback),
  };
  return paragraphs(
    `${plural(traces, 'trace')} in ${plural(sessions, 'session')}, from ${timeOf(started_at)} to ${timeOf(updated_at)}.`,
    columns(Object.entries(rows).map(([name, counts]) => [name, counts || 'none'])),
  );
}

export const summary = command({
  name: 'traces summary',
  summary: 'Count the turns, tool calls, violations and feedback of one trace, or of many',
  example: 'assay traces summary --here',
  args: ANY_TRACE,
  flags: FILTER_FLAGS,
  anywhere: true,
  run: (input) =>
    Effect.map(summarizeTraces(filterOf(input)), ({ warnings, ...data }) => ({
      data,
      text: describe(data.summary) ?? noTraces(input),
      warnings,
    })),
});
