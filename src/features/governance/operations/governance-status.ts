import * as Effect from 'effect/Effect';
import type { Issue } from '../../../core/issue.ts';
import { eventsIn } from '../../../engine/ledger/writer.ts';
import type { Program } from '../../../engine/program.ts';
import { ADVICE_STREAMS, type ScoutMark, scoutsIn } from '../../scouts/index.ts';
import type { Figures } from '../model/figures.ts';
import { metricsOf } from '../model/metrics.ts';
import type { ReviewMode } from '../model/project/events.ts';
import { EMPTY_RECORD } from '../model/project/state.ts';
import { readRecord } from './project/record.ts';
import { surveyWorks } from './project/survey.ts';
import { viewPath } from './project/views.ts';

export interface GovernanceStatus {
  /** Where the rendered files are. */
  readonly folder: string;
  readonly totals: Figures;
  readonly debt: { readonly open: number; readonly resolved: number };
  readonly decisions: { readonly standing: number; readonly superseded: number };
  /** Scout runs, as the operator last marked them, stale or not. */
  readonly agent_outputs: Readonly<Record<ScoutMark, number>>;
  readonly reviews: number;
  readonly last_review: { readonly id: string; readonly mode: ReviewMode; readonly at: string } | null;
  readonly proposals: number;
  /** Why some ledgers were left out. */
  readonly warnings: ReadonlyArray<Issue>;
}

/** For a ledger of whose damage the survey has already warned. */
const unlessDamaged = <A>(read: Program<A>, instead: A): Program<A> =>
  Effect.catchTag(read, 'LedgerDamaged', () => Effect.succeed(instead));

/** Writes nothing. */
export const governanceStatus: Program<GovernanceStatus> = Effect.gen(function* () {
  const { works, warnings } = yield* surveyWorks;
  const record = yield* unlessDamaged(readRecord, EMPTY_RECORD);
  const advice = yield* Effect.forEach(works, ({ id }) => unlessDamaged(eventsIn(ADVICE_STREAMS, id), []));
  const scouts = advice.flatMap(scoutsIn);
  const marked = (wanted: ScoutMark): number => scouts.filter(({ mark }) => mark === wanted).length;
  const open = record.debt.filter(({ resolved }) => !resolved).length;
  const standing = record.decisions.filter(({ superseded_by }) => !superseded_by).length;
  const last = record.reviews.at(-1);
  return {
    folder: yield* viewPath(''),
    totals: metricsOf(works).totals,
    debt: { open, resolved: record.debt.length - open },
    decisions: { standing, superseded: record.decisions.length - standing },
    agent_outputs: { raw: marked('raw'), accepted: marked('accepted'), rejected: marked('rejected') },
    reviews: record.reviews.length,
    last_review: last ? { id: last.id, mode: last.mode, at: last.at } : null,
    proposals: record.proposals.length,
    warnings,
  };
});
