import * as Effect from 'effect/Effect';
import { command } from '../../../../commands/frame/command.ts';
import { Terminal } from '../../../../commands/frame/terminal.ts';
import { showTrace } from '../../operations/traces/read.ts';
import { FILTER_FLAGS, filterOf, ONE_TRACE } from './filter.ts';
import { describeTrace } from './render.ts';

export const show = command({
  name: 'traces show',
  summary: 'Show one turn: its prompt, injected context, tool calls, audit and feedback',
  example: 'assay traces show 3f9a1c',
  args: ONE_TRACE,
  flags: FILTER_FLAGS,
  anywhere: true,
  run: (input) =>
    Effect.zipWith(showTrace(filterOf(input)), Terminal, ({ trace, warnings }, { paint }) => ({
      data: { trace },
      text: describeTrace(paint, trace),
      warnings,
    })),
});
