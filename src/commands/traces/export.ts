import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { plural } from '../../core/text.ts';
import { exportTraces } from '../../engine/operations/traces.ts';
import { Files } from '../../services/files.ts';
import { command, flag } from '../cli/command.ts';
import { plainJson } from '../cli/plain.ts';
import { Terminal } from '../cli/terminal.ts';
import { ANY_TRACE, FILTER_FLAGS, filterOf } from './filter.ts';

export const exportCommand = command({
  name: 'traces export',
  summary: 'Print traces as JSON, with their spans, links and observations',
  example: 'assay traces export 3f9a1c',
  args: ANY_TRACE,
  flags: { ...FILTER_FLAGS, output: flag.parsed('FILE', 'Write them to this file instead', (text) => text || null) },
  anywhere: true,
  run: (input) =>
    Effect.gen(function* () {
      const { json, cwd } = yield* Terminal;
      const { warnings, ...data } = yield* exportTraces(filterOf(input));
      if (input.output === undefined) return { data, text: json ? '' : plainJson(data), warnings };
      const [file, total] = [resolve(cwd, input.output), data.traces.length];
      yield* (yield* Files).write(file, `${plainJson(data)}\n`, { preserve: true });
      return { data: { file, total }, text: `Exported ${plural(total, 'trace')} to ${file}`, warnings };
    }),
});
