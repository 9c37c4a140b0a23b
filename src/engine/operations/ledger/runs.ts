import * as Effect from 'effect/Effect';
import type { Issue } from '../../../core/issue.ts';
import { workEventsIn } from '../../../core/ledger/contents.ts';
import { type RunSummary, runsOf } from '../../../core/work/runs.ts';
import { isHeld } from '../../ledger/held.ts';
import { type Stored, surveyStreams } from '../../ledger/streams.ts';
import type { Program } from '../../program.ts';

export interface RunList {
  /** The latest start first. */
  readonly runs: ReadonlyArray<RunSummary>;
  /** Why some ledgers could not be read. */
  readonly warnings: ReadonlyArray<Issue>;
}

/** A run that is open in a live ledger while nobody writes to it was killed. A copy cannot tell. */
export const runsIn = (stored: Stored): Program<ReadonlyArray<RunSummary>> =>
  Effect.forEach(runsOf(stored.id, workEventsIn(stored) ?? []), (run) =>
    run.ending === 'running' && stored.live
      ? Effect.map(isHeld(stored.id), (held): RunSummary => (held ? run : { ...run, ending: 'killed' }))
      : Effect.succeed(run),
  );

/** The runs of all works, or the `last` few of them. */
export const listRuns = ({ last }: { readonly last?: number } = {}): Program<RunList> =>
  Effect.map(surveyStreams(runsIn), ({ found, unreadable }) => ({
    runs: found
      .flat()
      .sort((a, b) => b.started_at.localeCompare(a.started_at) || b.first_seq - a.first_seq)
      .slice(0, last),
    warnings: unreadable.flatMap(({ issues }) => issues),
  }));
