import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

/** SHA-256 in hex. Text is hashed as UTF-8. */
export const digest = (content: string | Uint8Array): string =>
  bytesToHex(sha256(typeof content === 'string' ? utf8ToBytes(content) : content));

/** A name for a value made of arrays, plain objects and primitives. */
export const fingerprint = (value: unknown): string => digest(JSON.stringify(value));
