import * as Effect from 'effect/Effect';
import { exportTraces } from '../../engine/operations/traces.ts';
import { command } from '../cli/command.ts';
import { plainJson } from '../cli/plain.ts';
import { Terminal } from '../cli/terminal.ts';
import { ANY_TRACE, FILTER_FLAGS, filterOf } from './filter.ts';

export const exportCommand = command({
  name: 'traces export',
  summary: 'Print traces as JSON, with their spans, links and observations',
  example: 'assay traces export 3f9a1c',
  args: ANY_TRACE,
  flags: FILTER_FLAGS,
  anywhere: true,
  run: (input) =>
    Effect.zipWith(exportTraces(filterOf(input)), Terminal, ({ warnings, ...data }, { json }) => ({
      data,
      text: json ? '' : plainJson(data),
      warnings,
    })),
});
