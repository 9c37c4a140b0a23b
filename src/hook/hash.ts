import { join } from 'node:path';
import { sha256 as sha256InScript } from '@noble/hashes/sha2.js';
import { HASH_KEY } from '../core/hook/places.ts';
import { readOrCreate } from './disk.ts';

/** In hex. */
export type Sha256 = (text: string) => string;

/** Loading Node's own hashing takes as long as a script takes over this many characters. */
const SHORT_CHARS = 2000;

/** Whichever is quicker for a payload of this length. */
export const sha256For = (payloadChars: number): Sha256 =>
  payloadChars <= SHORT_CHARS
    ? (text) => Buffer.from(sha256InScript(Buffer.from(text))).toString('hex')
    : (text) => process.getBuiltinModule('node:crypto').createHash('sha256').update(text).digest('hex');

const newKey = (): string => Buffer.from(crypto.getRandomValues(new Uint8Array(16))).toString('hex');

/** 32 hex digits that only this user's key gives. Half of a digest cannot be extended, so it needs no HMAC. */
export function keyedHash({
  home,
  sha256,
}: {
  readonly home: string;
  readonly sha256: Sha256;
}): (text: string) => string {
  const key = readOrCreate(join(home, HASH_KEY), newKey);
  return (text) => sha256(key + text).slice(0, 32);
}
