import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import type { Issue } from '../../../core/issue.ts';
import type { Program } from '../../../engine/program.ts';
import { Files } from '../../../services/files.ts';
import { evidenceSince, periodStart } from '../model/evidence.ts';
import { type Metrics, metricsOf } from '../model/metrics.ts';
import type { ReviewMode } from '../model/project/events.ts';
import { nextId } from '../model/project/rules.ts';
import type { GovernanceReview } from '../model/project/state.ts';
import { changeRecord, newest } from './project/record.ts';
import { surveyWorks } from './project/survey.ts';
import { refreshViews, reviewName, viewPath } from './project/views.ts';

interface Warned {
  /** Why some ledgers were left out. */
  readonly warnings: ReadonlyArray<Issue>;
}

/** Writes nothing, unless `save` asks for a copy as JSON in the store, whose path is then `file`. */
export const projectMetrics = ({
  save = false,
}: {
  readonly save?: boolean;
} = {}): Program<Warned & { readonly metrics: Metrics; readonly file: string | null }> =>
  Effect.gen(function* () {
    const { works, warnings } = yield* surveyWorks;
    const metrics = metricsOf(works);
    const file = save ? yield* viewPath('metrics.json') : null;
    if (file) yield* (yield* Files).write(file, `${JSON.stringify(metrics, null, 2)}\n`);
    return { metrics, file, warnings };
  });

/** Records the figures and findings of a period, and renders them. */
export const reviewGovernance = ({
  mode = 'weekly',
}: {
  readonly mode?: ReviewMode;
} = {}): Program<Warned & { readonly review: GovernanceReview; readonly file: string }> =>
  Effect.gen(function* () {
    const survey = yield* surveyWorks;
    const nowMs = yield* Clock.currentTimeMillis;
    const { reviews } = yield* changeRecord((record) => {
      const since = periodStart(mode, nowMs, record);
      const data = { id: nextId(record, 'reviews'), mode, since, evidence: evidenceSince(since, survey, record) };
      return Either.right([{ type: 'governance_reviewed', data }]);
    });
    const review = yield* newest(reviews);
    yield* refreshViews;
    return { review, file: yield* viewPath(reviewName(review)), warnings: survey.warnings };
  });
