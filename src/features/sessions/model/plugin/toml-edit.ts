import { parse as parseKeepingForm, patch } from '@decimalturn/toml-patch';
import * as Either from 'effect/Either';
import { parse, stringify } from 'smol-toml';
import type { JsonPath } from './json-edit.ts';

// The patcher drops the comments below a section that it removes, and evens out the white space of a whole file. So
// sections are edited line by line, and it is given a whole file only for inline and dotted tables.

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

const linesOf = (text: string): ReadonlyArray<string> => text.split(/(?<=\n)/);

const headerIn = (line: string): Table | null => (line.trimStart().startsWith('[') ? read(line) : null);

/** Whether two texts agree in everything but what is at the path. */
function agreeBeside(path: JsonPath, ...texts: readonly [string, string]): boolean {
  const [a, b] = texts.map(read).map((table) => JSON.stringify(table && put(table, path, undefined)));
  return a === b;
}

/** Writes the key in its table's section or, as Codex itself would, in a new one at the end. */
function inSection(text: string, path: JsonPath, value: unknown): string {
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const [header = '', setting = ''] = stringify(put({}, path, value))
    .trim()
    .split('\n');
  const ended = !text || text.endsWith('\n') ? text : text + lineEnd;
  const lines = linesOf(ended);
  const start = lines.findIndex((line) => JSON.stringify(headerIn(line)) === JSON.stringify(read(header)));
  if (start < 0) return ended + [...(text ? [''] : []), header, setting, ''].join(lineEnd);
  const at = lines.findIndex((line, index) => index > start && (headerIn(line) || holds(read(line), path.slice(-1))));
  const old = lines[at];
  if (old === undefined || headerIn(old)) return lines.toSpliced(start + 1, 0, setting + lineEnd).join('');
  return lines.with(at, patched(old, path.slice(-1), value)).join('');
}

/** Sets a plain value within a table. */
export function withToml(text: string, path: JsonPath, value: unknown): string {
  const written = inSection(text, path, value);
  return agreeBeside(path, written, text) && holds(read(written), path) ? written : patched(text, path, value);
}

/** Without the sections for a table and those within it, and the blank line before each. Their comment lines stay. */
function withoutSections(text: string, path: JsonPath): string {
  const kept: string[] = [];
  let isInside = false;
  for (const line of linesOf(text)) {
    const header = headerIn(line);
    if (header) isInside = holds(header, path);
    if (header && isInside && !kept.at(-1)?.trim()) kept.pop();
    if (!isInside || /^\s*(#|$)/.test(line)) kept.push(line);
  }
  return kept.join('');
}

export function withoutToml(text: string, path: JsonPath): string {
  const cut = withoutSections(text, path);
  const safe = agreeBeside(path, cut, text) ? cut : text;
  return holds(read(safe), path) ? patched(safe, path, undefined) : safe;
}
