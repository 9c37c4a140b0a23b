import * as Effect from 'effect/Effect';
import { command, flag } from '../../../../commands/frame/command.ts';

export const benchmark = command({
  name: 'memory benchmark',
  summary: 'Measure recall, wrong injections and latency on a model-labelled fixture',
  example: 'assay memory benchmark --fail-under-defaults',
  standalone: true,
  flags: {
    synthetic: flag.switch('Use 10,000 generated memories instead of the fixture'),
    failUnderDefaults: flag.switch('Fail if a figure misses its default threshold'),
  },
  // Loaded on demand, so that no other command pays for the fixture at start-up.
  run: (request) =>
    Effect.flatMap(
      Effect.promise(() => import('./live-benchmark.ts')),
      ({ benchmarkReply }) => benchmarkReply(request),
    ),
});
