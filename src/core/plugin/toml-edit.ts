import { parse as parseKeepingForm, patch } from '@decimalturn/toml-patch';
import * as Either from 'effect/Either';
import { parse, stringify } from 'smol-toml';
import type { JsonPath } from './json-edit.ts';

type Table = Record<string | number, unknown>;

/** Changes `table`. `undefined` removes, and so do the tables that it leaves empty. */
function put(table: Table, [key = '', ...rest]: JsonPath, value: unknown): Table {
  const inner = rest.length ? put((table[key] ?? {}) as Table, rest, value) : value;
  if (inner === undefined || (rest.length && !Object.keys(inner as Table).length)) delete table[key];
  else table[key] = inner;
  return table;
}

const patched = (text: string, path: JsonPath, value: unknown): string =>
  patch(text, put(parseKeepingForm(text), path, value));

const read = (text: string): Table | null => Either.getOrNull(Either.try(() => parse(text)));

const holds = (table: unknown, path: JsonPath): boolean =>
  path.reduce((at, key) => (at as Table | undefined)?.[key], table) !== undefined;

/** A new table goes at the end, as Codex itself would write it, unless its parent is closed to that. */
export function withToml(text: string, path: JsonPath, value: unknown): string {
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const table = `${stringify(put({}, path, value)).trim()}\n`.replaceAll('\n', lineEnd);
  const appended = text ? text + (text.endsWith('\n') ? '' : lineEnd) + lineEnd + table : table;
  return read(appended) ? appended : patched(text, path, value);
}

/** Without the sections for a table and those within it, and the blank line before each. Their comment lines stay. */
function withoutSections(text: string, path: JsonPath): string {
  const kept: string[] = [];
  let isInside = false;
  for (const line of text.split(/(?<=\n)/)) {
    const header = line.trimStart().startsWith('[') && read(line);
    if (header) isInside = holds(header, path);
    if (header && isInside && !kept.at(-1)?.trim()) kept.pop();
    if (!isInside || /^\s*(#|$)/.test(line)) kept.push(line);
  }
  return kept.join('');
}

/** The patcher would take the comments below a section with it, so it serves only for inline and dotted tables. */
export function withoutToml(text: string, path: JsonPath): string {
  const cut = withoutSections(text, path);
  const others = (table: Table | null): string => JSON.stringify(table && put(table, path, undefined));
  const safe = others(read(cut)) === others(read(text)) ? cut : text;
  return holds(read(safe), path) ? patched(safe, path, undefined) : safe;
}
