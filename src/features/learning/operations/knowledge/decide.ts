import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import type { AnyEvent } from '../../../../core/ledger/format.ts';
import type { Program } from '../../../../engine/program.ts';
import type { Collection } from '../../model/knowledge/collection.ts';
import { changeCollection, type Decided, type Draft, readCollection } from './collection.ts';

/** Carries out a pure decision, and gives its result. A dry run makes the same decision, with no lock and no write. */
export const decideIn = <Event extends AnyEvent, State, Result>(
  collection: Collection<Event, State>,
  decide: (draft: Draft<Event, State>) => Decided<Event, Result>,
  { dryRun, sweep }: { readonly dryRun?: boolean; readonly sweep?: boolean } = {},
): Program<Result> =>
  Effect.gen(function* () {
    if (!dryRun)
      return (yield* changeCollection(collection, (draft) => Effect.succeed(decide(draft)), { sweep })).result;
    const held = yield* readCollection(collection);
    return decide({ ...held, keep: () => '', nowMs: yield* Clock.currentTimeMillis }).result;
  });

/** For a decision that has only events. */
export const recordIn = <Event extends AnyEvent, State>(
  collection: Collection<Event, State>,
  decide: (draft: Draft<Event, State>) => ReadonlyArray<Event>,
): Program<void> => decideIn(collection, (draft) => ({ events: decide(draft), result: undefined }));
