import * as Context from 'effect/Context';
import type * as Effect from 'effect/Effect';
import type * as Stream from 'effect/Stream';
import type { AssayError } from '../core/errors.ts';

export interface StreamStamp {
  /** Such as `works/fix-parser`. */
  readonly stream: string;
  /** Differs whenever the stream's content does. */
  readonly stamp: string;
}

/** Durable storage for lines of events. It knows nothing of what they mean. */
export interface LedgerService {
  /** The streams of one kind, such as `works`, sorted by name. */
  readonly list: (kind: string) => Effect.Effect<ReadonlyArray<StreamStamp>, AssayError>;
  /** Where a person finds the stream. */
  readonly locate: (stream: string) => string;
  /** The stored text in pieces of any size, a torn last line included. Empty if there is no such stream. */
  readonly read: (stream: string) => Stream.Stream<string, AssayError>;
  /**
   * Adds lines, given without line ends, and returns once they are durable. The cost does not grow with the stream.
   * Fails with `ledger_tampered` unless the last whole line is `after` (`null` for a new stream). A torn last line
   * is first set aside, and the result says where.
   */
  readonly append: (
    stream: string,
    after: string | null,
    lines: ReadonlyArray<string>,
  ) => Effect.Effect<{ readonly setAside: string | null }, AssayError>;
  /** Makes `text` the whole stream in one step. What was there is set aside, and the result says where. */
  readonly replace: (stream: string, text: string) => Effect.Effect<{ readonly setAside: string | null }, AssayError>;
}

export class Ledger extends Context.Tag('assay/Ledger')<Ledger, LedgerService>() {}
