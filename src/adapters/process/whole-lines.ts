import type { Readable } from 'node:stream';

/** A longer line is passed on in pieces. Codex's longest, 1 MiB of output escaped as JSON, is within it. */
const LINE_LIMIT_BYTES = 8 << 20;

/**
 * Passes on what a pipe gives in blocks that end where a line does. Resolves when the pipe has closed. A block is
 * valid only during the call.
 */
export function readWholeLines(pipe: Readable, onBlock: (block: Buffer) => void): Promise<void> {
  let pending = Buffer.alloc(0);
  let pendingBytes = 0;
  const hold = (bytes: Buffer): void => {
    const needed = pendingBytes + bytes.length;
    if (needed > pending.length) pending = Buffer.concat([pending], 2 * needed);
    pendingBytes += bytes.copy(pending, pendingBytes);
  };
  const flush = (): void => {
    if (pendingBytes > 0) onBlock(pending.subarray(0, pendingBytes));
    pendingBytes = 0;
  };
  pipe.on('data', (chunk: Buffer) => {
    const end = chunk.lastIndexOf('\n') + 1;
    hold(chunk.subarray(0, end));
    if (end > 0 || pendingBytes > LINE_LIMIT_BYTES) flush();
    hold(chunk.subarray(end));
  });
  // A pipe that breaks also closes, and what it gave until then stands.
  pipe.on('error', () => {});
  return new Promise<void>((resolve) => pipe.once('close', resolve)).then(flush);
}

/** The lines of a text, without their endings. */
export const linesOf = (text: string): string[] => (text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/));
