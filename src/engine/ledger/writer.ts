// The one way into a ledger of any kind: take the lock, fold, decide, append.

import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { type AssayError, errorOf, failure } from '../../core/errors.ts';
import { type ChainReading, type LedgerHead, readChain, type Sealed, seal } from '../../core/ledger/chain.ts';
import { type Decider, foldWith } from '../../core/ledger/decider.ts';
import type { AnyEvent, LedgerFormat, Recorded, StreamKind } from '../../core/ledger/format.ts';
import { Ledger } from '../../services/ledger.ts';
import { Lock } from '../../services/lock.ts';
import { type SecretFinder, screenEvents, secretFinder } from '../privacy/mask.ts';
import { orRefuse, type Program } from '../program.ts';
import { note } from '../progress.ts';
import { streamText } from './history.ts';

export const LOCK_WAIT_MS = 60_000;

/** A kind of stream, with the rules by which it grows. */
export interface StreamType<State, Command, Event extends AnyEvent> {
  readonly kind: Pick<StreamKind<Event>, 'name' | 'folder' | 'catalogue' | 'format'>;
  readonly decider: Decider<State, Command, Event>;
  /** Only for the user's own ledgers, whose rules turn a secret away. All others have the project's masked. */
  readonly unmasked?: boolean;
  /** Stores what the decided events name, so that no event is ever without it. */
  readonly beforeAppend?: Program<void>;
}

type Kind<Event extends AnyEvent> = StreamType<unknown, never, Event>['kind'];

/** All that an append needs to know of what came before it, so that its cost does not grow with the stream. */
interface StreamEnd<State> {
  readonly state: State;
  readonly head: LedgerHead;
  readonly lastLine: string | null;
}

interface Appended<Event> extends Sealed<Event> {
  /** Where a torn last line was put. */
  readonly setAside: string | null;
}

export const lastLineOf = (text: string): string | null =>
  text ? text.slice(text.lastIndexOf('\n', text.length - 2) + 1, -1) : null;

/** An embedder's request, agent or guard may hand in anything, and one unreadable line would spoil the ledger. */
const requireReadable = <Event extends AnyEvent>(
  format: LedgerFormat<Event>,
  events: ReadonlyArray<Event>,
): Either.Either<unknown, AssayError> =>
  Either.mapLeft(
    Either.all(events.map(({ type, data }) => format.decode(type, format.versionOf(type), data))),
    ({ reason }) =>
      failure('invalid_input', `An event cannot be recorded: ${reason}.`, 'Fix the value that was passed to Assay.'),
  );

/** For the holder of the stream's lock. A dry run gives the same lines, and stores none. */
export const decideAndAppend = <State, Command, Event extends AnyEvent>(
  { kind, decider, unmasked, beforeAppend }: StreamType<State, Command, Event>,
  id: string,
  { state, head, lastLine }: StreamEnd<State>,
  command: Command,
  { findSecrets, dryRun }: { readonly findSecrets?: SecretFinder; readonly dryRun?: boolean } = {},
): Program<Appended<Event>> =>
  Effect.gen(function* () {
    const decided = yield* orRefuse(decider.decide(state, command));
    if (!decided.length) return { head, lines: [], events: [], setAside: null };
    yield* requireReadable(kind.format, decided);
    const events = unmasked ? decided : yield* screenEvents(kind.catalogue, decided, findSecrets ?? secretFinder(null));
    const sealed = seal(kind.format, head, events, new Date(yield* Clock.currentTimeMillis).toISOString());
    if (dryRun) return { ...sealed, setAside: null };
    if (beforeAppend) yield* beforeAppend;
    return { ...sealed, ...(yield* (yield* Ledger).append(`${kind.folder}/${id}`, lastLine, sealed.lines)) };
  });

/** Makes a stream the verified `text`, and says where what it held was set aside. For the holder of its lock. */
export const restoreStream = (stream: string, text: string): Program<string | null> =>
  Effect.flatMap(Ledger, (ledger) => Effect.map(ledger.replace(stream, text), ({ setAside }) => setAside));

const readVerified = <Event extends AnyEvent>(
  { folder, format }: Kind<Event>,
  id: string,
): Program<ChainReading<Event> & { readonly lastLine: string | null }> =>
  Effect.gen(function* () {
    const stream = `${folder}/${id}`;
    const text = yield* streamText(stream);
    const reading = readChain(format, (yield* Ledger).locate(stream), text);
    if (reading.damage) return yield* errorOf([reading.damage]);
    return { ...reading, lastLine: lastLineOf(text.slice(0, text.length - reading.rest.length)) };
  });

/** The events of a stream that is not a work's. None, if it has not begun. Takes no lock. */
export const eventsIn = <Event extends AnyEvent>(
  kind: Kind<Event>,
  id: string,
): Program<ReadonlyArray<Recorded<Event>>> => Effect.map(readVerified(kind, id), ({ events }) => events);

/** What those events fold to. */
export const readState = <State, Command, Event extends AnyEvent>(
  { kind, decider }: StreamType<State, Command, Event>,
  id: string,
): Program<State> => Effect.map(eventsIn(kind, id), (events) => foldWith(decider, events));

/** A stream as a command left it, before any other. */
export interface Handled<State, Event> {
  readonly state: State;
  readonly events: ReadonlyArray<Recorded<Event>>;
  /** The last of `events`, which the command gave. */
  readonly added: ReadonlyArray<Recorded<Event>>;
}

/** Handles the command that `gather` makes under the stream's lock. Writers take turns, so keep it short. */
export const handleWith = <State, Command, Event extends AnyEvent>(
  type: StreamType<State, Command, Event>,
  id: string,
  gather: (state: State, events: ReadonlyArray<Recorded<Event>>) => Program<NoInfer<Command>>,
): Program<Handled<State, Event>> =>
  Effect.gen(function* () {
    const { kind, decider } = type;
    yield* Lock.hold(`${kind.folder}/${id}`, `a change to the ${kind.name} ledger`, LOCK_WAIT_MS);
    const { events, head, lastLine } = yield* readVerified(kind, id);
    const state = foldWith(decider, events);
    const command = yield* gather(state, events);
    const { events: added, setAside } = yield* decideAndAppend(type, id, { state, head, lastLine }, command);
    if (setAside) yield* note(`A torn last line of the ${kind.name} ledger was set aside in ${setAside}.`);
    return { state: foldWith({ ...decider, initial: state }, added), events: [...events, ...added], added };
  }).pipe(Effect.scoped);

/** Handles a command that needs no facts from under the lock. */
export const handle = <State, Command, Event extends AnyEvent>(
  type: StreamType<State, Command, Event>,
  id: string,
  command: NoInfer<Command>,
): Program<Handled<State, Event>> => handleWith(type, id, () => Effect.succeed(command));
