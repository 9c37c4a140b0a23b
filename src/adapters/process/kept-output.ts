const DEFAULT_KEEP_BYTES = 1 << 20;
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
  private chunks: Buffer[] = [];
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
    this.chunks.push(bytes);
    this.heldBytes += bytes.length;
    this.totalBytes += bytes.length;
    if (this.heldBytes > 4 * (this.keepBytes + 1)) this.dropMiddle();
  }

  read(): { readonly output: string; readonly truncated: boolean } {
    const held = Buffer.concat(this.chunks);
    if (this.totalBytes <= this.keepBytes) return { output: held.toString(), truncated: false };
    const head = held.subarray(0, endOfHead(held, this.halfBytes));
    const tail = held.subarray(startOfTail(held, this.halfBytes));
    const gap = `[${this.totalBytes - head.length - tail.length} bytes left out]\n`;
    return { output: `${head}${head.at(-1) === NEWLINE ? '' : '\n'}${gap}${tail}`, truncated: true };
  }

  /** One byte past each half stays, to tell whether a cut there would split a line or a character. */
  private dropMiddle(): void {
    const held = Buffer.concat(this.chunks);
    const ends = Buffer.concat([held.subarray(0, this.halfBytes + 1), held.subarray(-this.halfBytes - 1)]);
    this.chunks = [ends];
    this.heldBytes = ends.length;
  }
}
