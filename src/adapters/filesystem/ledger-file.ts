import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { makeFolderDurably, syncFolder, withFile, writeDurably } from './ledger-durability.ts';

export interface Written {
  readonly setAside: string | null;
}

const SCAN_BYTES = 16 * 1024;

function readRange(file: number, start: number, end: number): Buffer {
  const bytes = Buffer.alloc(end - start);
  return bytes.subarray(0, fs.readSync(file, bytes, 0, bytes.length, start));
}

/** The offset just past the last line feed before `limit`, or 0 if there is none. */
function lineStartBefore(file: number, limit: number): number {
  for (let end = limit; end > 0; end -= SCAN_BYTES) {
    const start = Math.max(0, end - SCAN_BYTES);
    const found = readRange(file, start, end).lastIndexOf('\n');
    if (found >= 0) return start + found + 1;
  }
  return 0;
}

function isLastLine(file: number, end: number, line: string | null): boolean {
  if (line === null || end === 0) return line === null && end === 0;
  return readRange(file, lineStartBefore(file, end - 1), end - 1).equals(Buffer.from(line));
}

/** The name comes from the content, so that a repeat after a crash makes no second copy. */
function keepBeside(path: string, reason: 'torn' | 'replaced', bytes: Buffer): string {
  const name = `events.${reason}-${createHash('sha256').update(bytes).digest('hex').slice(0, 16)}`;
  const kept = join(dirname(path), name);
  writeDurably(kept, bytes);
  return kept;
}

/** Adds `text` after the last whole line. `null`, with nothing changed, if that line is not `after`. */
export function appendAfter(path: string, after: string | null, text: string): Written | null {
  if (after !== null && !fs.existsSync(path)) return null;
  makeFolderDurably(dirname(path));
  return withFile(path, 'a+', (file) => {
    const { size } = fs.fstatSync(file);
    const end = lineStartBefore(file, size);
    if (!isLastLine(file, end, after)) return null;
    const setAside = end < size ? keepBeside(path, 'torn', readRange(file, end, size)) : null;
    if (setAside !== null) fs.ftruncateSync(file, end);
    try {
      fs.writeFileSync(file, text);
      fs.fsyncSync(file);
      if (end === 0) syncFolder(dirname(path));
    } catch (cause) {
      // A full disk can take some of the lines, and the caller is about to hear that none was stored.
      fs.ftruncateSync(file, end);
      throw cause;
    }
    return { setAside };
  });
}

export function replaceWith(path: string, text: string): Written {
  const before = fs.existsSync(path) ? fs.readFileSync(path) : null;
  const setAside = before?.length ? keepBeside(path, 'replaced', before) : null;
  writeDurably(path, text);
  return { setAside };
}
