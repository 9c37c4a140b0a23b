import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { errorOf } from '../../core/errors.ts';
import { type Reading, readChain, seal } from '../../core/ledger/chain.ts';
import type { AnyEvent, Recorded } from '../../core/ledger/format.ts';
import type { StreamKind } from '../../core/ledger/kind.ts';
import { Ledger } from '../../services/ledger.ts';
import { Lock } from '../../services/lock.ts';
import { screenEvents, secretFinder } from '../mask.ts';
import type { Program } from '../program.ts';
import { note } from '../progress.ts';
import { lastLine, requireReadable, streamText } from './lines.ts';

const TURN_WAIT_MS = 60_000;

type Events<Event> = ReadonlyArray<Recorded<Event>>;

const read = <Event extends AnyEvent>(
  { format }: StreamKind<Event>,
  stream: string,
): Program<Reading<Event> & { readonly text: string }> =>
  Effect.gen(function* () {
    const text = yield* streamText(stream);
    const reading = readChain(format, (yield* Ledger).locate(stream), text);
    if (reading.damage) return yield* errorOf([reading.damage]);
    return { ...reading, text: text.slice(0, text.length - reading.rest.length) };
  });

/** The events of a stream that is not a work's. None, if it has not begun. Takes no lock. */
export const eventsIn = <Event extends AnyEvent>(kind: StreamKind<Event>, id: string): Program<Events<Event>> =>
  Effect.map(read(kind, `${kind.folder}/${id}`), ({ events }) => events);

/** Adds what `decide` makes of the events so far, and gives them all. Writers take turns, so keep `decide` short. */
export const appendUnmasked = <Event extends AnyEvent>(
  kind: StreamKind<Event>,
  id: string,
  decide: (events: Events<Event>) => Program<ReadonlyArray<Event>>,
): Program<Events<Event>> =>
  Effect.gen(function* () {
    const stream = `${kind.folder}/${id}`;
    yield* (yield* Lock).hold(stream, `a change to the ${kind.name} ledger`, TURN_WAIT_MS);
    const { events, head, text } = yield* read(kind, stream);
    const added = yield* decide(events);
    if (!added.length) return events;
    const sealed = seal(kind.format, head, added, new Date(yield* Clock.currentTimeMillis).toISOString());
    yield* requireReadable(kind.format, added);
    const { setAside } = yield* (yield* Ledger).append(stream, lastLine(text), sealed.lines);
    if (setAside) yield* note(`A torn last line of the ${kind.name} ledger was set aside in ${setAside}.`);
    return [...events, ...sealed.events];
  }).pipe(Effect.scoped);

/** The same, without the project's secrets. Only the user's own ledgers, which turn a secret away, do without this. */
export const appendTo: typeof appendUnmasked = (kind, id, decide) =>
  appendUnmasked(kind, id, (events) =>
    Effect.flatMap(decide(events), (added) => screenEvents(kind.catalogue, added, secretFinder(null))),
  );
