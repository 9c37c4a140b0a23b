import * as Effect from 'effect/Effect';
import { workIdFrom } from '../../core/documents/work-id.ts';
import { type Draft, draftInputs } from '../inputs/draft.ts';
import { snapshotSpec } from '../inputs/snapshot.ts';
import { findHistory } from '../ledger/history.ts';
import type { Program } from '../program.ts';
import { publish } from '../repository/dossier.ts';
import { recordCreation, unusedId } from './create.ts';
import { reportOn, type WorkReport } from './inspect.ts';

export interface ScaffoldRequest extends Draft {
  /** The default is made from the task's title. */
  readonly id?: string;
}

/** Creates a work from a title or a task file, with a contract drawn up for the operator to improve. */
export const scaffoldWork = ({ id: given, ...draft }: ScaffoldRequest): Program<WorkReport> =>
  Effect.gen(function* () {
    if (given !== undefined) yield* findHistory(given);
    const spec = yield* snapshotSpec(yield* draftInputs(draft));
    const id = given ?? (yield* unusedId(workIdFrom(spec.title), spec, draft.base));
    const session = yield* recordCreation(id, spec, draft.base);
    yield* publish(session.history);
    return yield* reportOn(session.history);
  }).pipe(Effect.scoped);
