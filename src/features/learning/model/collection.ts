import type { Decider, Decision } from '../../../core/ledger/decider.ts';
import {
  type AnyEvent,
  type Catalogue,
  type EventOf,
  ledgerFormat,
  type Recorded,
  type StreamKind,
} from '../../../core/ledger/format.ts';
import { KNOWLEDGE } from '../../../core/places.ts';
import type { IndexName, SearchEntry } from './entry.ts';

/** `null` for a text that was deleted, or is damaged. */
export type Texts = (hash: string) => string | null;

/** What a decision knows of the world, besides the ledger. */
interface CollectionFacts {
  readonly nowMs: number;
  readonly text: Texts;
  /** The hash by which an event may name a new text. `text` knows it at once. */
  readonly keep: (text: string) => string;
}

export interface Deciding<State> extends CollectionFacts {
  readonly state: State;
}

/** A ledger whose events name their texts by salted hash, so that a text can go while the chain stays whole. */
export interface Collection<State, Command, Event extends AnyEvent> {
  readonly kind: StreamKind<Event>;
  readonly decider: Decider<State, readonly [Command, CollectionFacts], Event>;
  /** The texts that are still wanted. One that drops out of this is erased. */
  readonly textsOf: (state: State) => ReadonlyArray<string>;
  /** What of it may be recalled. */
  readonly index?: {
    readonly name: IndexName;
    readonly entries: (state: State, text: Texts) => ReadonlyArray<SearchEntry>;
  };
}

/** A state is maps of thousands of entries, so `evolveAll` copies them once for all of its events. */
export const deciderOf = <State, Command, Event extends AnyEvent>(
  initial: State,
  evolveAll: (state: State, events: ReadonlyArray<Recorded<Event>>) => State,
  decide: (now: Deciding<State>, command: Command) => Decision<Event>,
): Collection<State, Command, Event>['decider'] => ({
  initial,
  evolve: (state, event) => evolveAll(state, [event]),
  fold: (events, state) => evolveAll(state, events),
  decide: (state, [command, facts]) => decide({ state, ...facts }, command),
});

/** A collection as it stands. */
export interface Snapshot<Event extends AnyEvent, State> {
  readonly events: ReadonlyArray<Recorded<Event>>;
  readonly state: State;
  readonly text: Texts;
}

/** `<kind>/<hex digit>.jsonl`, each line a hash and a salted text. */
export const TEXTS = `${KNOWLEDGE}/texts`;

/** Each of those kinds has one stream, for all of the user's projects. */
export const SOLE_STREAM = 'all';

/** Under `ASSAY_HOME`: `<project>.json`, the turns that the background worker has read. */
export const WORKER_NOTES = 'worker';

// What a ledger has learned from. They are stored, and keep anything from being counted twice.

export const turnOrigin = (id: string): string => `turn:${id}`;

export const workOrigin = (project: string, id: string): string => `work:${project}:${id}`;

/** The same rating from the same origin counts once. The opposite one still counts, since it may be a correction. */
export const ratingKey = (id: string, outcome: string, origin: string): string => `${id} ${outcome} ${origin}`;

/** A kind of the user's own ledgers. Its events name texts, and no artifacts. */
export const userStreamKind = <Events extends Catalogue>(
  catalogue: Events,
  kind: Omit<StreamKind<EventOf<Events>>, 'catalogue' | 'format' | 'artifacts'>,
): StreamKind<EventOf<Events>> => ({ ...kind, catalogue, format: ledgerFormat(catalogue, []), artifacts: () => [] });

/** Forgets a collection's types, which is sound while it is given only what it has read itself. */
export type AnyCollection = Collection<unknown, never, AnyEvent>;
