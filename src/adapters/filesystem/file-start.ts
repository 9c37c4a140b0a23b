import type { Hash } from 'node:crypto';
import { readSync, statSync } from 'node:fs';
import { withFile } from './ledger-durability.ts';
import { osPath } from './names.ts';

const READ_BYTES = 64 * 1024;

/** The first bytes of a file, in pieces. Each is valid only until the next is asked for. */
function* startOf(file: number, sizeBytes: number): Generator<Buffer> {
  const bytes = Buffer.allocUnsafe(READ_BYTES);
  for (let at = 0; at < sizeBytes; at += READ_BYTES) {
    yield bytes.subarray(0, readSync(file, bytes, 0, Math.min(sizeBytes - at, READ_BYTES), at));
  }
}

/** Adds the first bytes of a file to a hash, and gives the digest. */
export const digestOfStart = (hash: Hash, path: string, sizeBytes: number): string =>
  withFile(path, 'r', (file) => {
    for (const piece of startOf(file, sizeBytes)) hash.update(piece);
    return hash.digest('hex');
  });

export function isStartOf(part: string, whole: string): boolean {
  const stats = statSync(osPath(part), { throwIfNoEntry: false });
  if (!stats?.isFile()) return !stats;
  return withFile(part, 'r', (partFile) =>
    withFile(whole, 'r', (wholeFile) => {
      const expected = startOf(wholeFile, stats.size);
      for (const piece of startOf(partFile, stats.size)) if (!piece.equals(expected.next().value)) return false;
      return true;
    }),
  );
}
