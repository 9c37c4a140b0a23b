import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { byIdStart } from '../../../../core/by-id.ts';
import { failure } from '../../../../core/errors.ts';
import type { Issue } from '../../../../core/issue.ts';
import { requireHome } from '../../../../engine/home.ts';
import type { AtHome } from '../../../../engine/home-disk.ts';
import { observationsIn } from '../../model/trace/record.ts';
import { type Traced, turnsIn } from '../../model/trace/turns.ts';
import { damageIn, readStore, recordsIn } from './store.ts';

export interface TraceFilter {
  /** A trace's ID, or enough of its start to tell it from the others. */
  readonly id?: string;
  readonly session_id?: string;
  /** The traces of every project. Without it, a caller sees only those of its own. */
  readonly everywhere?: boolean;
}

interface Selection {
  /** The latest first. */
  readonly turns: ReadonlyArray<Traced>;
  readonly warnings: ReadonlyArray<Issue>;
}

const LIST_HINT = 'See `assay traces list`.';

/** `days` limits the segments that are read. */
export const selectTurns = ({ id, session_id, everywhere }: TraceFilter, days?: number): AtHome<Selection> =>
  Effect.gen(function* () {
    const { project } = yield* requireHome;
    const files = yield* readStore(days);
    const turns = turnsIn(observationsIn(recordsIn(files)), yield* Clock.currentTimeMillis).filter(
      ({ opening }) =>
        (everywhere || opening.project === project) && (session_id === undefined || opening.session_id === session_id),
    );
    return {
      turns: id === undefined ? turns : [yield* byIdStart(turns, id, 'trace', LIST_HINT)],
      warnings: yield* damageIn(files),
    };
  });

/** The one that the filter names, or else the latest. */
export const selectTurn = (filter: TraceFilter): AtHome<{ readonly turn: Traced } & Pick<Selection, 'warnings'>> =>
  Effect.flatMap(selectTurns(filter), ({ turns: [turn], warnings }) =>
    turn
      ? Effect.succeed({ turn, warnings })
      : Effect.fail(failure('not_found', 'There is no trace to show.', LIST_HINT)),
  );
