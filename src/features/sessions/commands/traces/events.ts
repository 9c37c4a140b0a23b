import * as Effect from 'effect/Effect';
import { command } from '../../../../commands/frame/command.ts';
import { Terminal } from '../../../../commands/frame/terminal.ts';
import { cell, table } from '../../../../commands/render/table.ts';
import type { Observation } from '../../model/hook/observation.ts';
import { spanOf } from '../../model/trace/spans.ts';
import { traceEvents } from '../../operations/traces/read.ts';
import { FILTER_FLAGS, filterOf, ONE_TRACE } from './filter.ts';
import { clockOf, shown } from './render.ts';

function row(event: Observation): string[] {
  const { name, subject, notes } = spanOf(event);
  const ending = event.type === 'tool_finished' ? [event.outcome, `output: ${shown(event.output)}`] : [];
  const details = [name, shown(subject), ...notes, ...ending].filter(Boolean);
  return [cell(event.id), clockOf(event.at), event.type, details.map((each) => cell(each, 120)).join('; ')];
}

export const events = command({
  name: 'traces events',
  summary: 'List the observations that a trace is folded from',
  example: 'assay traces events 3f9a1c --json',
  args: ONE_TRACE,
  flags: FILTER_FLAGS,
  anywhere: true,
  run: (input) =>
    Effect.zipWith(traceEvents(filterOf(input)), Terminal, ({ warnings, ...data }, { paint }) => ({
      data,
      text: table(paint, ['OBSERVATION', 'TIME', 'TYPE', 'DETAILS'], data.events.map(row)),
      warnings,
    })),
});
