import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import type * as Stream from 'effect/Stream';
import { type AssayError, failure } from '../core/errors.ts';

const isName = (part: string): boolean => !['', '.', '..'].includes(part) && !part.includes('\0');

/** A stream's name becomes a path, which must stay inside the store. */
export const checkStreamName = (stream: string): Effect.Effect<void, AssayError> =>
  stream.split('/').every(isName)
    ? Effect.void
    : Effect.fail(
        failure('invalid_input', `${JSON.stringify(stream)} cannot name a ledger.`, 'Use an ID such as fix-parser.'),
      );

export const textOfLines = (lines: ReadonlyArray<string>): Effect.Effect<string> =>
  lines.some((line) => line.includes('\n'))
    ? Effect.dieMessage('A ledger line cannot hold a line feed.')
    : Effect.succeed(lines.map((line) => `${line}\n`).join(''));

export const headMoved = (location: string): AssayError =>
  failure(
    'ledger_tampered',
    `The ledger ${location} changed after Assay read it.`,
    'Run `assay ledger verify`. If the ledger is sound, run the command again.',
  );

export interface StreamStamp {
  /** Such as `works/fix-parser`. */
  readonly stream: string;
  /** Differs whenever the stream's content does. */
  readonly stamp: string;
}

export interface LedgerWrite {
  /** Where what the write displaced is kept. */
  readonly setAside: string | null;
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
  ) => Effect.Effect<LedgerWrite, AssayError>;
  /** Makes `text` the whole stream in one step. What was there is set aside, and the result says where. */
  readonly replace: (stream: string, text: string) => Effect.Effect<LedgerWrite, AssayError>;
}

export class Ledger extends Context.Tag('assay/Ledger')<Ledger, LedgerService>() {}
