import * as Effect from 'effect/Effect';
import { command, flag } from '../../../commands/frame/command.ts';
import { columns, listed, paragraphs } from '../../../commands/render/table.ts';
import { figureRows, periodOf } from '../model/pages.ts';
import { ReviewMode } from '../model/project/events.ts';
import { reviewGovernance } from '../operations/governance.ts';

export const governanceReview = command({
  name: 'governance review',
  summary: 'Record the figures of a period, and what calls for attention',
  example: 'assay governance review --mode release',
  flags: {
    mode: flag.choice(ReviewMode.literals, '24 hours, 7 days (the default), or since the last release review'),
  },
  run: (request) =>
    Effect.map(reviewGovernance(request), ({ review, file, warnings }) => ({
      data: { review, file },
      text: paragraphs(
        `${review.id}, a ${review.mode} review. ${periodOf(review)}`,
        columns(figureRows(review.evidence.counts)),
        listed('Findings:', review.evidence.findings),
        `Written to ${file}`,
      ),
      warnings,
    })),
});
