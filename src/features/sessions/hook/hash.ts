// Loading Node's own hashing would take a sixth of the time that Node takes to start.
import { join } from 'node:path';
import { sha256 as digest } from '@noble/hashes/sha2.js';
import { HASH_KEY } from '../model/hook/places.ts';
import { readOrCreate } from './disk.ts';

export const sha256 = (text: string): string => Buffer.from(digest(Buffer.from(text))).toString('hex');

/** 64 bits that tell texts apart, though not against someone who tries. SHA-256 in a script is too slow for output. */
function checksum(text: string): string {
  let [first, second] = [1, text.length];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    first = Math.imul(first ^ (first >>> 16) ^ code, 0x85ebca6b);
    second = Math.imul(second ^ (second >>> 13) ^ code, 0xc2b2ae35);
  }
  return `${first} ${second}`;
}

const newKey = (): string => Buffer.from(crypto.getRandomValues(new Uint8Array(16))).toString('hex');

/** 32 hex digits that only this user's key gives. */
export function keyedHash(home: string): (text: string) => string {
  const key = readOrCreate(join(home, HASH_KEY), newKey);
  return (text) => sha256(key + checksum(text)).slice(0, 32);
}
