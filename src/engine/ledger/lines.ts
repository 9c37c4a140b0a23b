import * as Chunk from 'effect/Chunk';
import * as Effect from 'effect/Effect';
import * as Stream from 'effect/Stream';
import type { AssayError } from '../../core/errors.ts';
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
