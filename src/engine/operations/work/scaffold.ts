import * as Effect from 'effect/Effect';
import { workIdFrom } from '../../../core/documents/work-id.ts';
import { type Draft, draftInputs } from '../../inputs/draft.ts';
import { findHistory } from '../../ledger/history.ts';
import type { Program } from '../../program.ts';
import { type CreateRequest, establishWork, specFrom, unusedId } from './create.ts';
import type { WorkReport } from './inspect.ts';

export interface ScaffoldRequest extends Draft, Pick<CreateRequest, 'dryRun'> {
  /** The default is made from the task's title. */
  readonly id?: string;
}

/** Creates a work from a title or a task file, with a contract drawn up for the operator to improve. */
export const scaffoldWork = ({ id: given, dryRun, ...draft }: ScaffoldRequest): Program<WorkReport> =>
  Effect.gen(function* () {
    if (given !== undefined) yield* findHistory(given);
    const spec = yield* specFrom(yield* draftInputs(draft), dryRun);
    const id = given ?? (yield* unusedId(workIdFrom(spec.title), spec, draft.base));
    return yield* establishWork(id, spec, { base: draft.base, dryRun });
  });
