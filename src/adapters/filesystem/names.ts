// A file's name is bytes, which need not be UTF-8. Inside Assay each invalid byte is a lone surrogate, U+DC80 to U+DCFF,
// as in Python. No UTF-8 decodes to one, so every name has one text and comes back as the same bytes.
import { isUtf8 } from 'node:buffer';

const SURROGATE_BASE = 0xdc00;
/** Over Latin-1 text: what has the shape of a UTF-8 character, or else one byte that is not ASCII. */
const SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;
const ESCAPED_BYTE = /([\udc80-\udcff])/u;

export function decodeName(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(SEQUENCE, (sequence) => {
    const part = Buffer.from(sequence, 'latin1');
    return isUtf8(part) ? part.toString() : String.fromCharCode(...Array.from(part, (byte) => SURROGATE_BASE + byte));
  });
}

export function encodeName(name: string): Buffer {
  if (name.isWellFormed()) return Buffer.from(name);
  const parts = name.split(ESCAPED_BYTE);
  return Buffer.concat(
    parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - SURROGATE_BASE) : Buffer.from(part))),
  );
}

/** A path in the form that `node:fs` takes without loss. */
export const osPath = (path: string): string | Buffer => (path.isWellFormed() ? path : encodeName(path));
