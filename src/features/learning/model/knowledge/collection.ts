import type { AnyEvent, Recorded } from '../../../../core/ledger/format.ts';
import type { StreamKind } from '../../../../core/ledger/kind.ts';
import type { Entry, Shelf } from './shelf.ts';

/** `null` for a text that was deleted, or is damaged. */
export type Texts = (hash: string) => string | null;

/** A ledger whose events name their texts by salted hash, so that a text can go while the chain stays whole. */
export interface Collection<Event extends AnyEvent, State> {
  readonly kind: StreamKind<Event>;
  readonly fold: (events: ReadonlyArray<Recorded<Event>>) => State;
  /** The texts that are still wanted. One that drops out of this is erased. */
  readonly textsOf: (state: State) => ReadonlyArray<string>;
  /** What of it may be recalled. */
  readonly shelf?: { readonly name: Shelf; readonly entries: (state: State, text: Texts) => ReadonlyArray<Entry> };
}

/** A collection as it stands. */
export interface Held<Event extends AnyEvent, State> {
  readonly events: ReadonlyArray<Recorded<Event>>;
  readonly state: State;
  readonly text: Texts;
}
