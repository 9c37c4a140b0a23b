// Finds known values in a text, however programs commonly spell them.
import type { Offsets } from './finders.ts';

export interface Sighting {
  readonly secret: string;
  readonly span: Offsets;
}

interface Spelling {
  readonly secret: string;
  readonly text: string;
  /** A short word or a number counts only where it stands alone. */
  readonly alone: boolean;
}

/** Base64 spells three bytes as four letters, so a value within a longer text has one of three spellings. */
function inBase64(bytes: string): ReadonlyArray<string> {
  const within = [0, 1, 2].map((before) =>
    btoa('\0'.repeat(before) + bytes).slice(Math.ceil((before * 4) / 3), Math.floor(((before + bytes.length) * 4) / 3)),
  );
  return [btoa(bytes), ...within].flatMap((text) => [text, text.replaceAll('+', '-').replaceAll('/', '_')]);
}

const IN_XML: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

function spellingsOf(secret: string): ReadonlyArray<string> {
  const bytes = [...new TextEncoder().encode(secret)];
  const hex = bytes.map((byte) => byte.toString(16).padStart(2, '0')).join('');
  const [json, url] = [JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())];
  return [
    secret,
    json,
    JSON.stringify(json).slice(1, -1),
    json.replaceAll('/', '\\/'),
    url,
    url.replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`).replaceAll('%20', '+'),
    secret.replace(/[&<>"]/g, (char) => IN_XML[char] ?? char),
    hex,
    hex.toUpperCase(),
    ...inBase64(bytes.map((byte) => String.fromCharCode(byte)).join('')),
  ];
}

/** Line breaks and NULs are passed over, which finds a value that is wrapped, or written in UTF-16. */
const isPassedOver = (code: number): boolean => code <= 13 && (code === 10 || code === 13 || code === 0);

/** A key is made of a text's last four characters: each later one shifts the earlier ones out. */
const KEY_CHARS = 4;
const KEY_BITS = 20;
const nextKey = (key: number, code: number): number => ((key << (KEY_BITS / KEY_CHARS)) ^ code) & (2 ** KEY_BITS - 1);

/** One pass over a text serves any number of secrets. */
interface Table {
  readonly hasKey: Uint8Array;
  readonly byKey: ReadonlyMap<number, ReadonlyArray<Spelling>>;
}

function tableOf(secrets: ReadonlyArray<string>): Table {
  const table = { hasKey: new Uint8Array(2 ** KEY_BITS), byKey: new Map<number, Spelling[]>() };
  for (const secret of secrets) {
    for (const spelt of new Set(spellingsOf(secret))) {
      const text = spelt.replace(/[\0\r\n]/g, '');
      if (text.length < KEY_CHARS) continue;
      const key = text
        .slice(-KEY_CHARS)
        .split('')
        .reduce((sofar, char) => nextKey(sofar, char.charCodeAt(0)), 0);
      table.hasKey[key] = 1;
      const alone = /^(?:[A-Za-z][a-z]{1,6}|\d{1,14})$/.test(text);
      table.byKey.set(key, [...(table.byKey.get(key) ?? []), { secret, text, alone }]);
    }
  }
  return table;
}

const tables = new WeakMap<ReadonlyArray<string>, Table>();

/** Where `sought` starts, if it ends at `end`. */
function startOf(text: string, end: number, sought: string): number | null {
  let at = end;
  for (let left = sought.length; left > 0; ) {
    const code = text.charCodeAt(--at);
    if (!isPassedOver(code) && code !== sought.charCodeAt(--left)) return null;
  }
  return at;
}

/** The end of an escape, as in `\n` or `%20`, is no part of the word after it. */
const standsAlone = (text: string, [start, end]: Offsets): boolean =>
  !/(?<!\\|%[\dA-F]|\[[\d;]{0,9})[A-Za-z\d]$/.test(text.slice(Math.max(0, start - 12), start)) &&
  !/[A-Za-z\d]/.test(text.charAt(end));

export function sightings(text: string, secrets: ReadonlyArray<string>): ReadonlyArray<Sighting> {
  if (!secrets.length) return [];
  const table = tables.get(secrets) ?? tableOf(secrets);
  tables.set(secrets, table);
  const found: Sighting[] = [];
  for (let at = 0, key = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (isPassedOver(code)) continue;
    key = nextKey(key, code);
    if (!table.hasKey[key]) continue;
    for (const { secret, text: sought, alone } of table.byKey.get(key) ?? []) {
      const start = startOf(text, at + 1, sought);
      if (start !== null && (!alone || standsAlone(text, [start, at + 1])))
        found.push({ secret, span: [start, at + 1] });
    }
  }
  return found;
}
