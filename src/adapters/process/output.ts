import type { Readable } from 'node:stream';

const DEFAULT_KEEP_BYTES = 1 << 20;
const FIRST_BYTES = 16 * 1024;
const NEWLINE = 0x0a;

const continuesCharacter = (byte: number | undefined): boolean => byte !== undefined && (byte & 0xc0) === 0x80;

/** Where to end a head of at most `limit` bytes: after a whole line, or failing that a whole character. */
function endOfHead(bytes: Buffer, limit: number): number {
  const afterLine = bytes.subarray(0, limit).lastIndexOf(NEWLINE) + 1;
  if (afterLine > limit / 2) return afterLine;
  let end = limit;
  while (end > 0 && continuesCharacter(bytes[end])) end--;
  return end;
}

/** Where to start a tail of at most `limit` bytes, by the same rule. */
function startOfTail(bytes: Buffer, limit: number): number {
  let start = bytes.length - limit;
  const afterLine = bytes.indexOf(NEWLINE, start - 1) + 1;
  if (afterLine > 0 && afterLine - start < limit / 2) return afterLine;
  while (continuesCharacter(bytes[start])) start++;
  return start;
}

/** The head and the tail of any amount of output, in bounded memory. */
export class KeptOutput {
  /** One buffer, filled again and again. Chunks that were kept for a while would be slow to be freed. */
  private held = Buffer.alloc(0);
  private heldBytes = 0;
  private totalBytes = 0;
  private openLineSource: string | null = null;
  private readonly halfBytes: number;

  constructor(private readonly keepBytes: number = DEFAULT_KEEP_BYTES) {
    this.halfBytes = Math.floor(keepBytes / 2);
  }

  /** A line that one source left open is never continued by another. */
  add(chunk: Buffer | string, source = ''): void {
    const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
    if (bytes.length === 0) return;
    if (this.openLineSource !== null && this.openLineSource !== source) this.add('\n', this.openLineSource);
    this.openLineSource = bytes.at(-1) === NEWLINE ? null : source;
    this.totalBytes += bytes.length;
    for (let at = 0; at < bytes.length; ) {
      if (this.heldBytes === this.held.length) this.makeRoom();
      const copied = bytes.copy(this.held, this.heldBytes, at);
      this.heldBytes += copied;
      at += copied;
    }
  }

  read(): { readonly output: string; readonly truncated: boolean } {
    const held = this.held.subarray(0, this.heldBytes);
    if (this.totalBytes <= this.keepBytes) return { output: held.toString(), truncated: false };
    const head = held.subarray(0, endOfHead(held, this.halfBytes));
    const tail = held.subarray(startOfTail(held, this.halfBytes));
    const gap = `[${this.totalBytes - head.length - tail.length} bytes left out]\n`;
    return { output: `${head}${head.at(-1) === NEWLINE ? '' : '\n'}${gap}${tail}`, truncated: true };
  }

  /** One byte past each half stays, to tell whether a cut there would split a line or a character. */
  private makeRoom(): void {
    const [endBytes, mostBytes] = [this.halfBytes + 1, 3 * (this.halfBytes + 1)];
    if (this.heldBytes < mostBytes) {
      this.held = Buffer.concat([this.held], Math.min(mostBytes, 8 * this.heldBytes + FIRST_BYTES));
      return;
    }
    this.held.copyWithin(endBytes, this.heldBytes - endBytes);
    this.heldBytes = 2 * endBytes;
  }
}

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
