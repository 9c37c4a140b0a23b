// For streams that have no decider yet. Whoever removes the last caller deletes this file.
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import type { AnyEvent, Recorded, StreamKind } from '../../core/ledger/format.ts';
import type { Program } from '../program.ts';
import { handleWith } from './writer.ts';

const append =
  (unmasked: boolean) =>
  <Event extends AnyEvent>(
    kind: StreamKind<Event>,
    id: string,
    decide: (events: ReadonlyArray<Recorded<Event>>) => Program<ReadonlyArray<Event>>,
  ): Program<ReadonlyArray<Recorded<Event>>> =>
    handleWith<null, ReadonlyArray<Event>, Event>(
      { kind, unmasked, decider: { initial: null, evolve: () => null, decide: (_, events) => Either.right(events) } },
      id,
      (_, events) => decide(events),
    ).pipe(Effect.map(({ events }) => events));

export const appendUnmasked = append(true);

export const appendTo = append(false);
