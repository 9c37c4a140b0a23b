import * as Effect from 'effect/Effect';
import type { Reply } from '../../../commands/frame/command.ts';
import { columns, listed, paragraphs } from '../../../commands/render/table.ts';
import type { AssayError } from '../../../core/errors.ts';
import { oneLine, percentage } from '../../../core/text.ts';
import { type BenchmarkReport, runSuite } from '../adapters/benchmark.ts';
import { shortfallsOf, syntheticSuite } from '../model/benchmark.ts';
import { FIXTURE } from '../model/benchmark-fixture.ts';

const ORIGINS = {
  fixture: 'A model-labelled fixture: a model wrote its prompts and their labels, and no person has checked them.',
  synthetic: 'A generated set, from a fixed seed. Its labels follow from how it is made.',
};

function describe(report: BenchmarkReport): string {
  const { thresholds, latency_ms, mistakes } = report;
  const about = (heading: string, part: 'missed' | 'wrong'): string =>
    listed(
      heading,
      mistakes.flatMap((each) => each[part].map((id) => `${id}, for "${oneLine(each.prompt, 70)}"`)),
    );
  return paragraphs(
    ORIGINS[report.set],
    `${report.entries} entries and ${report.prompts} prompts, of which ${report.prompts_wanting_nothing} should get nothing.`,
    columns([
      ['', 'Measured', 'Default threshold'],
      ['Recall', percentage(report.recall), `at least ${percentage(thresholds.min_recall)}`],
      [
        'Wrong injections',
        percentage(report.wrong_injection_rate),
        `at most ${percentage(thresholds.max_wrong_injection_rate)}`,
      ],
      ['Latency, median', `${latency_ms.median} ms`],
      ['Latency, 95th percentile', `${latency_ms.p95} ms`, `at most ${thresholds.max_p95_ms} ms`],
    ]),
    about('Missed:', 'missed'),
    about('Wrongly injected:', 'wrong'),
  );
}

export const benchmarkReply = (request: {
  readonly synthetic: boolean;
  readonly failUnderDefaults: boolean;
}): Effect.Effect<Reply, AssayError> =>
  Effect.map(runSuite(request.synthetic ? syntheticSuite() : FIXTURE), (benchmark) => ({
    data: { benchmark },
    text: describe(benchmark),
    [request.failUnderDefaults ? 'issues' : 'warnings']: shortfallsOf(benchmark),
  }));
