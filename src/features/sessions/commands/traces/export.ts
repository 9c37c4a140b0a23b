import * as Effect from 'effect/Effect';
import { command } from '../../../../commands/frame/command.ts';
import { exported, OUTPUT_FLAG } from '../../../../commands/render/exported.ts';
import { plural } from '../../../../core/text.ts';
import { exportTraces } from '../../operations/traces/read.ts';
import { ANY_TRACE, FILTER_FLAGS, filterOf } from './filter.ts';

export const exportCommand = command({
  name: 'traces export',
  summary: 'Print traces as JSON, with their spans, links and observations',
  example: 'assay traces export 3f9a1c',
  args: ANY_TRACE,
  flags: { ...FILTER_FLAGS, output: OUTPUT_FLAG },
  anywhere: true,
  run: (input) =>
    Effect.gen(function* () {
      const { warnings, ...data } = yield* exportTraces(filterOf(input));
      const total = data.traces.length;
      return { ...(yield* exported(data, input.output, { what: plural(total, 'trace'), total })), warnings };
    }),
});
