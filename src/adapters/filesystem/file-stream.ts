import { closeSync, constants, createReadStream, openSync, readSync, statSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import * as NodeStream from '@effect/platform-node/NodeStream';
import * as Chunk from 'effect/Chunk';
import * as Effect from 'effect/Effect';
import { identity } from 'effect/Function';
import * as Option from 'effect/Option';
import * as Stream from 'effect/Stream';
import { osPath } from './names.ts';

/** V8 keeps a much larger text apart, and is slow to free it. */
const PIECE_BYTES = 64 * 1024;
const PIECES_AT_ONCE = 16;

/** A file or a pipe in pieces, closed as soon as its reader stops or is interrupted. Fails with the system's error. */
export const streamBytes = (path: string, mostBytes: number): Stream.Stream<Uint8Array, unknown> =>
  NodeStream.fromReadable<unknown, Uint8Array>(
    // An `open` that fails after the reader has left would otherwise be an uncaught error.
    () => createReadStream(osPath(path), { end: mostBytes - 1, highWaterMark: 4 * PIECE_BYTES }).on('error', () => {}),
    identity,
  );

/** Whether it is absent or short. Setting a stream up then costs far more than the reading. */
export function isShortFile(path: string): boolean {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return !stats || (stats.isFile() && stats.size <= PIECE_BYTES * PIECES_AT_ONCE);
  } catch {
    return false;
  }
}

/** Gives the next few pieces at each call, and then none. */
function pieceReader(file: number): () => string[] {
  const [bytes, decoder] = [Buffer.allocUnsafe(PIECE_BYTES), new StringDecoder()];
  return () => {
    const pieces: string[] = [];
    for (let size = 1; size > 0 && pieces.length < PIECES_AT_ONCE; ) {
      size = readSync(file, bytes);
      const piece = size > 0 ? decoder.write(bytes.subarray(0, size)) : decoder.end();
      if (piece) pieces.push(piece);
    }
    return pieces;
  };
}

/** A file as text, with no character split between pieces. Reading in step is quicker than the thread pool. */
export const streamText = (path: string): Stream.Stream<string, unknown> =>
  Stream.acquireRelease(
    Effect.try({ try: () => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), catch: identity }),
    (file) => Effect.sync(() => closeSync(file)),
  ).pipe(
    Stream.flatMap((file) =>
      Effect.try({ try: pieceReader(file), catch: Option.some }).pipe(
        Effect.filterOrFail((pieces) => pieces.length > 0, Option.none),
        Effect.map(Chunk.unsafeFromArray),
        Stream.repeatEffectChunkOption,
      ),
    ),
  );
