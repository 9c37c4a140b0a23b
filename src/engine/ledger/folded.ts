import * as Effect from 'effect/Effect';
import { parseWorkId } from '../../core/documents/work-id.ts';
import { errorOf } from '../../core/errors.ts';
import { ChainReader } from '../../core/ledger/chain.ts';
import { type RecordedWorkEvent, WORK_LEDGER } from '../../core/work/events.ts';
import { evolveInPlace } from '../../core/work/evolve.ts';
import type { Work } from '../../core/work/state.ts';
import { Ledger } from '../../services/ledger.ts';
import { orRefuse, type Program } from '../program.ts';
import { type Folded, findHistory, requireCreation, requireWork, streamOf } from './history.ts';
import { forEachPiece } from './lines.ts';

/** Is shown each event, and the work just after it, which the next event will change. */
export type Visit = (event: RecordedWorkEvent, work: Work | null) => void;

/** Like `findHistory`, but a live ledger is folded as it is read, so that its length costs no memory. */
export const findFolded = (id: string, visit?: Visit): Program<Folded<Work | null>> =>
  Effect.gen(function* () {
    yield* orRefuse(parseWorkId(id));
    const file = (yield* Ledger).locate(streamOf(id));
    let first: RecordedWorkEvent | undefined;
    let work: Work | null = null;
    const take = (event: RecordedWorkEvent): void => {
      first ??= event;
      work = evolveInPlace(work, event);
      visit?.(event, work);
    };
    const reader = new ChainReader(WORK_LEDGER, file, take);
    yield* forEachPiece(streamOf(id), (piece) => reader.add(piece));
    const { head, rest, damage } = reader.end();
    if (damage) return yield* errorOf([damage]);
    yield* requireCreation(id, file, first);
    if (first || rest) return { work, head, file, live: true, torn: !!rest };
    const copy = yield* findHistory(id);
    if (visit) copy.events.forEach(take);
    return copy;
  });

export const readFolded = (id: string, visit?: Visit): Program<Folded> =>
  Effect.flatMap(findFolded(id, visit), (found) => requireWork(id, found));
