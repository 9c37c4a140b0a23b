import { createReadStream, statSync } from 'node:fs';
import * as NodeStream from '@effect/platform-node/NodeStream';
import type * as Stream from 'effect/Stream';

/** V8 keeps a much larger text apart, and is slow to free it. */
const READ_BYTES = 64 * 1024;

/** A file or a pipe in pieces, closed as soon as its reader stops or is interrupted. Fails with the system's error. */
const fileStream = <Piece extends string | Uint8Array>(
  path: string,
  options: { readonly encoding?: 'utf8'; readonly end?: number },
): Stream.Stream<Piece, unknown> =>
  NodeStream.fromReadable<unknown, Piece>(
    // An `open` that fails after the reader has left would otherwise be an uncaught error.
    () => createReadStream(path, { ...options, highWaterMark: READ_BYTES }).on('error', () => {}),
    (cause) => cause,
  );

/** Whether it is absent or would come in one piece. Setting a stream up then costs far more than the reading. */
export function isShortFile(path: string): boolean {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return !stats || (stats.isFile() && stats.size <= READ_BYTES);
  } catch {
    return false;
  }
}

/** No character is split between two pieces. */
export const streamText = (path: string): Stream.Stream<string, unknown> => fileStream(path, { encoding: 'utf8' });

export const streamBytes = (path: string, mostBytes: number): Stream.Stream<Uint8Array, unknown> =>
  fileStream(path, { end: mostBytes - 1 });
