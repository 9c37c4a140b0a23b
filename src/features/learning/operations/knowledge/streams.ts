import * as Effect from 'effect/Effect';
import { type StreamName, USER_STREAMS } from '../../../../core/streams.ts';
import type { Program } from '../../../../engine/program.ts';
import { SOLE_STREAM } from '../../model/knowledge/places.ts';
import { onOwnLedgers } from './collection.ts';
import { Knowledge } from './service.ts';

/** Those of the user's ledgers that have begun. */
export const userStreams: Program<ReadonlyArray<StreamName>> = Effect.gen(function* () {
  const knowledge = yield* Knowledge;
  if (!knowledge) return [];
  const begun = yield* Effect.filter(USER_STREAMS, ({ folder }) =>
    Effect.map(knowledge.ledger.list(folder), ({ length }) => length > 0),
  );
  return begun.map((kind) => ({ kind, id: SOLE_STREAM }));
});

/** Runs a program about one stream on the ledgers among which it is: the user's, or the project's. */
export const whereKept = <A>({ kind }: StreamName, program: Program<A>): Program<A> =>
  USER_STREAMS.includes(kind) ? onOwnLedgers(program) : program;
