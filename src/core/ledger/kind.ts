import type { Violation } from '../audit/violation.ts';
import type { AnyEvent, Catalogue, LedgerFormat, Recorded } from './format.ts';

/** A text in the artifact store that an event names. */
export interface ArtifactUse {
  readonly hash: string;
  /** It may hold keys, or checks that an agent must not see, and so never leaves the machine. */
  readonly secret: boolean;
}

/** All that the ledger tools need to know of one kind of stream. */
export interface StreamKind<Event extends AnyEvent = AnyEvent> {
  /** What one stream is called, such as `work`. */
  readonly name: string;
  /** Its streams are `<folder>/<id>`. */
  readonly folder: string;
  readonly catalogue: Catalogue;
  readonly format: LedgerFormat<Event>;
  /** The ID of the stream that an event opens. `null` if no stream begins with it. */
  readonly opens: (event: Event) => string | null;
  readonly narrate: (event: Event) => string;
  readonly artifacts: (event: Event) => ReadonlyArray<ArtifactUse>;
  readonly violations: (events: ReadonlyArray<Recorded<Event>>) => ReadonlyArray<Violation>;
}

/** Forgets the type of a kind's events, which is sound while it is given only what its own format decoded. */
export const streamKind = <Event extends AnyEvent>(kind: StreamKind<Event>): StreamKind =>
  kind as unknown as StreamKind;

/** Each artifact of a stream, once. A text that some event shows openly is no secret, wherever else it is used. */
export function artifactsOf(kind: StreamKind, events: ReadonlyArray<AnyEvent>): ReadonlyArray<ArtifactUse> {
  const uses = events.flatMap((event) => kind.artifacts(event));
  const open = new Set(uses.flatMap(({ hash, secret }) => (secret ? [] : [hash])));
  return [...new Set(uses.map(({ hash }) => hash))].map((hash) => ({ hash, secret: !open.has(hash) }));
}
