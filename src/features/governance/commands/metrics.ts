import * as Effect from 'effect/Effect';
import { command } from '../../../commands/frame/command.ts';
import { columns, listed, paragraphs } from '../../../commands/render/table.ts';
import { plural, some } from '../../../core/text.ts';
import { figureRows } from '../model/pages.ts';
import { projectMetrics } from '../operations/governance.ts';

export const governanceMetrics = command({
  name: 'governance metrics',
  summary: 'Measure the works: first-pass rate, passes to green, false claims, flaky checks and tokens',
  example: 'assay governance metrics',
  run: () =>
    Effect.map(projectMetrics({ save: true }), ({ metrics, file, warnings }) => {
      const flaky = metrics.flaky_checks.map(
        ({ id, times, tests }) => `${id}, ${plural(times, 'time')}${tests.length ? `: ${some(tests)}` : ''}`,
      );
      return {
        data: { metrics, file },
        text: paragraphs(columns(figureRows(metrics.totals)), listed('Flaky:', flaky), `By day and by work: ${file}`),
        warnings,
      };
    }),
});
