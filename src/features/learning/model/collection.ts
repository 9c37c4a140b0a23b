import type { Decider } from '../../../core/ledger/decider.ts';
import { applyRule, type CommandOf, type CommandRules } from '../../../core/ledger/decider.ts';
import type { AnyEvent, Recorded, StreamKind, Violation } from '../../../core/ledger/format.ts';
import { KNOWLEDGE } from '../../../core/places.ts';
import { some } from '../../../core/text.ts';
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
export const deciderOf = <State, Event extends AnyEvent, Rules extends CommandRules<Deciding<State>, Event>>(
  initial: State,
  evolveAll: (state: State, events: ReadonlyArray<Recorded<Event>>) => State,
  rules: Rules,
): Collection<State, CommandOf<Rules>, Event>['decider'] => ({
  initial,
  evolve: (state, event) => evolveAll(state, [event]),
  fold: (events, state) => evolveAll(state, events),
  decide: (state, [command, facts]) => applyRule(rules, { state, ...facts }, command),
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

/** What an event does to the entries of a collection, by their IDs. */
export type Touched = Partial<Record<'made' | 'named' | 'removed', ReadonlyArray<string>>>;

/** No event may name an entry that is not there. `why` says how one comes to be missing. */
export const unknownEntries =
  <Event extends AnyEvent>(why: string, touchedBy: (event: Event) => Touched): StreamKind<Event>['violations'] =>
  (events) => {
    const known = new Set<string>();
    return events.flatMap((event): Violation[] => {
      const { made = [], named = [], removed = [] } = touchedBy(event);
      const unknown = [...named, ...removed].filter((id) => !known.has(id));
      for (const id of made) known.add(id);
      for (const id of removed) known.delete(id);
      const message = `It names ${some(unknown)}, which ${why}.`;
      return unknown.length ? [{ invariant: 'evidence', seq: event.seq, message }] : [];
    });
  };

/** Forgets a collection's types, which is sound while it is given only what it has read itself. */
export type AnyCollection = Collection<unknown, never, AnyEvent>;
