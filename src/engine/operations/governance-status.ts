import * as Effect from 'effect/Effect';
import type { Figures } from '../../core/governance/figures.ts';
import { metricsOf } from '../../core/governance/metrics.ts';
import type { Issue } from '../../core/issue.ts';
import type { ReviewMode } from '../../core/project/events.ts';
import { EMPTY_RECORD } from '../../core/project/state.ts';
import type { Program } from '../program.ts';
import { readRecord } from '../project/record.ts';
import { surveyWorks } from '../project/survey.ts';
import { viewPath } from '../project/views.ts';

export interface GovernanceStatus {
  /** Where the rendered files are. */
  readonly folder: string;
  readonly totals: Figures;
  readonly debt: { readonly open: number; readonly resolved: number };
  readonly decisions: { readonly standing: number; readonly superseded: number };
  readonly reviews: number;
  readonly last_review: { readonly id: string; readonly mode: ReviewMode; readonly at: string } | null;
  readonly proposals: number;
  /** Why some ledgers were left out. */
  readonly warnings: ReadonlyArray<Issue>;
}

/** Writes nothing. */
export const governanceStatus: Program<GovernanceStatus> = Effect.gen(function* () {
  const { works, warnings } = yield* surveyWorks;
  // The survey has read this ledger too, and warns if it is damaged.
  const record = yield* Effect.catchTag(readRecord, 'LedgerDamaged', () => Effect.succeed(EMPTY_RECORD));
  const open = record.debt.filter(({ resolved }) => !resolved).length;
  const standing = record.decisions.filter(({ superseded_by }) => !superseded_by).length;
  const last = record.reviews.at(-1);
  return {
    folder: yield* viewPath(''),
    totals: metricsOf(works).totals,
    debt: { open, resolved: record.debt.length - open },
    decisions: { standing, superseded: record.decisions.length - standing },
    reviews: record.reviews.length,
    last_review: last ? { id: last.id, mode: last.mode, at: last.at } : null,
    proposals: record.proposals.length,
    warnings,
  };
});
