import * as Effect from 'effect/Effect';
import { appendTo } from '../../../../engine/ledger/small-stream.ts';
import { eventsIn } from '../../../../engine/ledger/writer.ts';
import { orRefuse, type Program } from '../../../../engine/program.ts';
import type { Events } from '../../model/project/rules.ts';
import { foldProject, type ProjectRecord } from '../../model/project/state.ts';
import { PROJECT_STREAM, PROJECT_STREAM_ID } from '../../model/project/stream.ts';

export const readRecord: Program<ProjectRecord> = Effect.map(eventsIn(PROJECT_STREAM, PROJECT_STREAM_ID), foldProject);

/** Gives the record as this change left it, before any other. `decide` runs under the lock, so IDs are never shared. */
export const changeRecord = (decide: (record: ProjectRecord) => Events): Program<ProjectRecord> =>
  appendTo(PROJECT_STREAM, PROJECT_STREAM_ID, (events) => orRefuse(decide(foldProject(events)))).pipe(
    Effect.map(foldProject),
  );

/** What a change has just added to one of the record's lists. */
export const newest = <Item>(items: ReadonlyArray<Item>): Effect.Effect<Item> =>
  Effect.orDie(Effect.fromNullable(items.at(-1)));
