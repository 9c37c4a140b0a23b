import * as Effect from 'effect/Effect';
import type { Observation } from '../../core/hook/observation.ts';
import { spanOf } from '../../core/trace/spans.ts';
import { traceEvents } from '../../engine/operations/traces.ts';
import { command } from '../cli/command.ts';
import { Terminal } from '../cli/terminal.ts';
import { cell, table } from '../render/stored.ts';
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
