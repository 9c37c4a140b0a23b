import * as Chunk from 'effect/Chunk';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import * as Stream from 'effect/Stream';
import { type AssayError, failure } from '../../core/errors.ts';
import type { AnyEvent, LedgerFormat } from '../../core/ledger/format.ts';
import { Ledger } from '../../services/ledger.ts';

export const forEachPiece = (stream: string, take: (piece: string) => void): Effect.Effect<void, AssayError, Ledger> =>
  Effect.flatMap(Ledger, (ledger) => {
    const pieces = ledger.read(stream);
    // An effect is a stream of one piece, and far cheaper to run as what it is.
    if (Effect.isEffect(pieces)) return Effect.map(pieces as Effect.Effect<string, AssayError>, take);
    return Stream.runForEachChunk(pieces, (chunk) => Effect.sync(() => Chunk.forEach(chunk, (piece) => take(piece))));
  });

export const streamText = (stream: string): Effect.Effect<string, AssayError, Ledger> =>
  Effect.suspend(() => {
    const pieces: string[] = [];
    return Effect.map(
      forEachPiece(stream, (piece) => pieces.push(piece)),
      () => pieces.join(''),
    );
  });

export const lastLine = (text: string): string | null =>
  text ? text.slice(text.lastIndexOf('\n', text.length - 2) + 1, -1) : null;

/** An embedder's request, agent or guard may hand in anything, and one unreadable line would spoil the ledger. */
export const requireReadable = <Event extends AnyEvent>(
  format: LedgerFormat<Event>,
  events: ReadonlyArray<Event>,
): Either.Either<unknown, AssayError> =>
  Either.mapLeft(
    Either.all(events.map(({ type, data }) => format.decode(type, format.versionOf(type), data))),
    ({ reason }) =>
      failure('invalid_input', `An event cannot be recorded: ${reason}.`, 'Mend the value that was passed to Assay.'),
  );
