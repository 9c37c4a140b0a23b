import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { failure } from '../../core/errors.ts';
import type { Issue } from '../../core/issue.ts';
import { oneLine, some } from '../../core/text.ts';
import { observationsIn } from '../../core/trace/record.ts';
import { type Traced, turnsIn } from '../../core/trace/turns.ts';
import { requireHome } from '../home.ts';
import { type AtHome, damageIn, readStore, recordsIn } from './store.ts';

export interface TraceFilter {
  /** A trace's ID, or enough of its start to tell it from the others. */
  readonly id?: string;
  readonly session_id?: string;
  /** The traces of every project. Without it, a caller sees only those of its own. */
  readonly everywhere?: boolean;
}

export interface Selection {
  /** The latest first. */
  readonly turns: ReadonlyArray<Traced>;
  readonly warnings: ReadonlyArray<Issue>;
}

const LIST_HINT = 'See `assay traces list`.';

function named(turns: ReadonlyArray<Traced>, typed: string): AtHome<ReadonlyArray<Traced>> {
  const start = typed.trim().toLowerCase();
  const found = turns.filter(({ id }) => start && id.startsWith(start));
  if (found.length === 0) return failure('not_found', `There is no trace ${oneLine(typed, 80)}.`, LIST_HINT);
  if (found.length === 1) return Effect.succeed(found);
  return failure('invalid_input', `${start} could be ${some(found.map(({ id }) => id))}.`, 'Give more of the ID.');
}

/** `days` limits the segments that are read. */
export const selectTurns = ({ id, session_id, everywhere }: TraceFilter, days?: number): AtHome<Selection> =>
  Effect.gen(function* () {
    const { project } = yield* requireHome;
    const files = yield* readStore(days);
    const turns = turnsIn(observationsIn(recordsIn(files)), yield* Clock.currentTimeMillis).filter(
      ({ opening }) =>
        (everywhere || opening.project === project) && (session_id === undefined || opening.session_id === session_id),
    );
    return { turns: id === undefined ? turns : yield* named(turns, id), warnings: yield* damageIn(files) };
  });

/** The one that the filter names, or else the latest. */
export const selectTurn = (filter: TraceFilter): AtHome<{ readonly turn: Traced } & Pick<Selection, 'warnings'>> =>
  Effect.flatMap(selectTurns(filter), ({ turns: [turn], warnings }) =>
    turn
      ? Effect.succeed({ turn, warnings })
      : Effect.fail(failure('not_found', 'There is no trace to show.', LIST_HINT)),
  );
