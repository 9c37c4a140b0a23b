import * as Either from 'effect/Either';
import * as ParseResult from 'effect/ParseResult';
import * as Schema from 'effect/Schema';
import { quickDecoder } from '../quick-decoder.ts';

export interface EventKind {
  readonly version: number;
  readonly data: Schema.Schema.AnyNoContext;
}

/** The event types of one kind of stream, each at its present version. */
export type Catalogue = Readonly<Record<string, EventKind>>;

export type EventOf<C extends Catalogue> = {
  [Type in keyof C & string]: { readonly type: Type; readonly data: Schema.Schema.Type<C[Type]['data']> };
}[keyof C & string];

export interface AnyEvent {
  readonly type: string;
  readonly data: unknown;
}

export type Dated<Data> = Data & { readonly at: string };

/** An event with its place and time in a ledger. */
export type Recorded<Event> = Event & { readonly seq: number; readonly at: string };

/** Turns the data of one event type from version `from` into version `from + 1`. */
export interface Upcaster {
  readonly type: string;
  readonly from: number;
  readonly upcast: (data: unknown) => unknown;
}

export interface Undecodable {
  readonly tooNew: boolean;
  readonly reason: string;
}

export interface LedgerFormat<Event extends AnyEvent> {
  readonly versionOf: (type: Event['type']) => number;
  readonly decode: (type: string, version: number, data: unknown) => Either.Either<Event, Undecodable>;
}

/** The first thing wrong with a value, with the path to it. */
export function describeParseError(error: ParseResult.ParseError): string {
  const [first] = ParseResult.ArrayFormatter.formatErrorSync(error);
  return first?.path.length ? `${first.path.join('.')}: ${first.message}` : (first?.message ?? error.message);
}

export function ledgerFormat<C extends Catalogue>(
  catalogue: C,
  upcasters: ReadonlyArray<Upcaster>,
): LedgerFormat<EventOf<C>> {
  const kinds = new Map(
    Object.entries(catalogue).map(([type, { version, data }]) => [type, { type, version, decode: quickDecoder(data) }]),
  );
  return {
    versionOf: (type) => kinds.get(type)?.version ?? 0,
    decode(type, version, stored) {
      const kind = kinds.get(type);
      if (!kind || version > kind.version) {
        return Either.left({ tooNew: true, reason: `${JSON.stringify(type)} version ${version} is not known` });
      }
      let data = stored;
      for (let from = version; from < kind.version; from++) {
        const step = upcasters.find((upcaster) => upcaster.type === type && upcaster.from === from);
        if (!step) return Either.left({ tooNew: false, reason: `${type} never had a version ${from}` });
        data = step.upcast(data);
      }
      const decoded = kind.decode(data);
      // The catalogue's own string compares by address, and one from a file by its letters.
      return Either.isRight(decoded)
        ? Either.right({ type: kind.type, data: decoded.right } as EventOf<C>)
        : Either.left({ tooNew: false, reason: `its ${type} data is malformed (${describeParseError(decoded.left)})` });
    },
  };
}

/** An event type at its first version. */
export const v1 = <Fields extends Schema.Struct.Fields>(
  fields: Fields,
): { readonly version: 1; readonly data: Schema.Struct<Fields> } => ({
  version: 1,
  data: Schema.Struct(fields),
});

/** A text in the artifact store that an event names. */
export interface ArtifactUse {
  readonly hash: string;
  /** It may hold keys, or checks that an agent must not see, and so never leaves the machine. */
  readonly secret: boolean;
}

/** A promise that a ledger shows to be broken, at the event that breaks it. */
export interface Violation {
  /** `evidence`: nothing merges unproven. `once`: no effect happens twice. `budget`: no pass starts past a limit. */
  readonly invariant: 'evidence' | 'once' | 'budget';
  readonly seq: number;
  readonly message: string;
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

interface StreamDefinition<C extends Catalogue>
  extends Pick<StreamKind<EventOf<C>>, 'name' | 'folder' | 'opens'>,
    Partial<Pick<StreamKind<EventOf<C>>, 'artifacts' | 'violations'>> {
  /** A sentence for each type of event. */
  readonly narrate: { readonly [Type in keyof C]: (data: Schema.Schema.Type<C[Type]['data']>) => string };
  readonly upcasters?: ReadonlyArray<Upcaster>;
}

export const defineStream = <C extends Catalogue>(
  catalogue: C,
  { narrate, artifacts = () => [], violations = () => [], upcasters = [], ...naming }: StreamDefinition<C>,
): StreamKind<EventOf<C>> => ({
  ...naming,
  catalogue,
  format: ledgerFormat(catalogue, upcasters),
  narrate: ({ type, data }) => narrate[type](data),
  artifacts,
  violations,
});

/** For a stream in which nothing happens twice. `actOf` names what an event does, or is `null` if that may recur. */
export const repeatedActs =
  <Event extends AnyEvent>(actOf: (event: Event) => string | null): StreamKind<Event>['violations'] =>
  (events) => {
    const seen = new Set<string>();
    return events.flatMap((event): Violation[] => {
      const act = actOf(event);
      if (act === null) return [];
      if (seen.has(act)) return [{ invariant: 'once', seq: event.seq, message: `It repeats the ${act}.` }];
      seen.add(act);
      return [];
    });
  };

/** Forgets the type of a kind's events, which is sound while it is given only what its own format decoded. */
export const streamKind = <Event extends AnyEvent>(kind: StreamKind<Event>): StreamKind =>
  kind as unknown as StreamKind;

/** Each artifact of a stream, once. A text that some event shows openly is no secret, wherever else it is used. */
export function artifactsOf(kind: StreamKind, events: ReadonlyArray<AnyEvent>): ReadonlyArray<ArtifactUse> {
  const uses = events.flatMap((event) => kind.artifacts(event));
  const open = new Set(uses.flatMap(({ hash, secret }) => (secret ? [] : [hash])));
  return [...new Set(uses.map(({ hash }) => hash))].map((hash) => ({ hash, secret: !open.has(hash) }));
}
