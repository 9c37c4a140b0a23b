import { parse as parseKeepingForm, patch } from '@decimalturn/toml-patch';
import * as Either from 'effect/Either';
import { createScanner, getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { parse, stringify } from 'smol-toml';
import { lineEndOf, type Parsed, Problems, type Source } from '../../../../core/documents/source.ts';
import { readToml } from '../../../../core/documents/toml.ts';
import { type Issue, issue } from '../../../../core/issue.ts';
import type { HookAgent } from '../../../../core/shell/tool-call.ts';
import { isTable } from '../../../../core/spec/observer.ts';

export type AgentSettings = Readonly<Record<string, unknown>>;

export type JsonPath = ReadonlyArray<string | number>;

/** Sets a value, or with none removes it. */
export interface SettingsEdit {
  readonly path: JsonPath;
  readonly value?: unknown;
}

const UNTOUCHED = 'Fix it, and run this again. Nothing was changed.';

const isToml = ({ file }: Source): boolean => file.endsWith('.toml');

const withoutMark = (text: string): string => text.replace(/^\uFEFF/, '');

export const valueAt = (value: unknown, path: JsonPath): unknown =>
  path.reduce<unknown>((at, key) => (typeof at === 'object' && at ? (at as AgentSettings)[key] : undefined), value);

function readJson({ file, text }: Source): Parsed<AgentSettings> {
  if (!text.trim()) return Either.right({});
  const [body, errors] = [withoutMark(text), [] as ParseError[]];
  // Only nesting deeper than the stack makes the parser throw.
  const value: unknown = Either.try(() => parseTree(body, errors, { allowTrailingComma: true })).pipe(
    Either.map((tree) => tree && getNodeValue(tree)),
    Either.getOrNull,
  );
  const [first] = errors;
  if (first) {
    // It quotes nothing of the file, which may hold keys.
    const reason = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
    const problems = new Problems(file);
    problems.add(
      body.slice(0, first.offset).split('\n').length,
      `This is not JSON: ${reason.toLowerCase()}.`,
      UNTOUCHED,
    );
    return problems.or({});
  }
  return isTable(value)
    ? Either.right(value)
    : Either.left([issue('invalid_input', `${file} holds no JSON object.`, UNTOUCHED)]);
}

/** An agent's settings, in TOML or JSON as the name says. An empty text has none. */
export const readSettingsFile = (source: Source): Parsed<AgentSettings> =>
  isToml(source) ? readToml(source) : readJson(source);

/** What an agent's own parser stumbles on in a file that Assay can read. It then passes over the whole file. */
export function unreadableSyntax(source: Source, agent: HookAgent): string | null {
  if (isToml(source)) return null;
  if (agent === 'codex' && withoutMark(source.text) !== source.text) return 'a byte order mark';
  const isPlain = !source.text.trim() || Either.isRight(Either.try(() => JSON.parse(withoutMark(source.text))));
  return isPlain ? null : 'comments or trailing commas';
}

/** Settings of the user's that stand where an edit needs a table or a list. */
function obstacles({ file }: Source, settings: AgentSettings, { path, value }: SettingsEdit): ReadonlyArray<Issue> {
  if (value === undefined) return [];
  return path.flatMap((key, depth) => {
    const above = path.slice(0, depth);
    const found = valueAt(settings, above);
    const [fits, kind] =
      typeof key === 'number' ? [Array.isArray(found), 'a list'] : [isTable(found), 'a table of keys'];
    return fits || found === undefined
      ? []
      : [issue('invalid_input', `${file}: "${above.join('.')}" should be ${kind}.`, UNTOUCHED)];
  });
}

const editToml = (text: string, { path, value }: SettingsEdit): string =>
  value === undefined ? withoutToml(text, path) : withToml(text, path, value);

const editJson = (text: string, { path, value }: SettingsEdit): string =>
  value === undefined ? withoutJson(text, path) : withJson(text.trim() ? text : '{}\n', path, value);

function edit(source: Source, change: SettingsEdit): Parsed<Source> {
  return Either.gen(function* () {
    const settings = yield* readSettingsFile(source);
    if (JSON.stringify(valueAt(settings, change.path)) === JSON.stringify(change.value)) return source;
    const inTheWay = obstacles(source, settings, change);
    if (inTheWay.length) return yield* Either.left(inTheWay);
    const body = withoutMark(source.text);
    const mark = source.text.slice(0, source.text.length - body.length);
    const message = `${source.file} is written in a way that Assay cannot edit safely, at "${change.path.join('.')}".`;
    return yield* Either.try(() => ({
      ...source,
      text: mark + (isToml(source) ? editToml : editJson)(body, change),
    })).pipe(
      Either.filterOrLeft(
        (after) => Either.isRight(readSettingsFile(after)),
        () => null,
      ),
      Either.mapLeft(() => [issue('invalid_input', message, 'Make that change by hand. Nothing was changed.')]),
    );
  });
}

/** The text after each edit in turn. All else stays as it was written. */
export const edited = (source: Source, edits: ReadonlyArray<SettingsEdit>): Parsed<string> =>
  edits
    .reduce<Parsed<Source>>((sofar, change) => Either.flatMap(sofar, (now) => edit(now, change)), Either.right(source))
    .pipe(Either.map(({ text }) => text));

// Edits that touch only the member in question, so that adding one and removing it again gives back the same bytes.
// The parser's own `modify` lays out the neighbouring lines anew, and drops the comments beside what it removes.

interface Member {
  readonly key: string | number;
  /** That of its key, if it has one. */
  readonly start: number;
  readonly end: number;
  readonly value: Node;
}

function memberOf(node: Node, index: number): Member {
  const [name, value = node] = node.type === 'property' ? (node.children ?? []) : [];
  return { key: name?.value ?? index, start: node.offset, end: value.offset + value.length, value };
}

const membersOf = ({ value }: Member): ReadonlyArray<Member> => (value.children ?? []).map(memberOf);

/** Where the comma that follows a member stands, or `null`. */
function commaAfter(text: string, { end }: Member): number | null {
  const scanner = createScanner(text, true);
  scanner.setPosition(end);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : null;
}

/** The top, and then the members along a path as far as they exist. Of two with one key, the last counts. */
function along(text: string, path: JsonPath): ReadonlyArray<Member> {
  const found = [memberOf(parseTree(text, [], { allowTrailingComma: true }) as Node, 0)];
  for (const key of path) {
    const next = membersOf(found.at(-1) as Member).findLast((each) => each.key === key);
    if (!next) break;
    found.push(next);
  }
  return found;
}

const spliced = (text: string, start: number, end: number, put = ''): string =>
  text.slice(0, start) + put + text.slice(end);

const spaceBefore = (text: string, at: number): number => text.slice(0, at).trimEnd().length;

const indentAt = (text: string, at: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', at) + 1))?.[0] ?? '';

const nested = ([key, ...rest]: JsonPath, value: unknown): unknown =>
  key === undefined ? value : typeof key === 'number' ? [nested(rest, value)] : { [key]: nested(rest, value) };

/** Sets a value, and makes what is missing on the way. An index past the end appends. */
function withJson(text: string, path: JsonPath, value: unknown): string {
  const found = along(text, path);
  const deepest = found.at(-1) as Member;
  const [key, ...rest] = path.slice(found.length - 1);
  const lineEnd = lineEndOf(text);
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const outer = indentAt(text, deepest.start);
  const written = (what: unknown, indent: string): string =>
    JSON.stringify(what, null, step).replaceAll('\n', lineEnd + indent);
  if (key === undefined) return spliced(text, deepest.value.offset, deepest.end, written(value, outer));

  const last = membersOf(deepest).at(-1);
  const comma = last && commaAfter(text, last) ? ',' : '';
  const name = typeof key === 'string' ? `${JSON.stringify(key)}: ` : '';
  const added = lineEnd + outer + step + name + written(nested(rest, value), outer + step) + comma;
  const at = spaceBefore(text, deepest.end - 1);
  const isClosedUp = !last && at === deepest.end - 1;
  const grown = spliced(text, at, at, isClosedUp ? added + lineEnd + outer : added);
  return last && !comma ? spliced(grown, last.end, last.end, ',') : grown;
}

function withoutMember(text: string, parent: Member, member: Member): string {
  const inside = parent.value.offset + 1;
  const before = membersOf(parent).findLast(({ start }) => start < member.start);
  const [commaBefore, comma] = [before && commaAfter(text, before), commaAfter(text, member)];
  const end = comma ? comma + 1 : member.end;
  // The line end before it may be what closes a comment.
  const endsLine = /^[ \t]*\r?\n/.test(text.slice(end));
  const from = spaceBefore(text, member.start);
  const followsComment = text.slice(commaBefore ? commaBefore + 1 : inside, from).trim() !== '';
  const cut = spliced(text, followsComment && !endsLine ? member.start : from, end);
  if (commaBefore && !comma) return spliced(cut, commaBefore, commaBefore + 1);
  const close = parent.end - 1 - (text.length - cut.length);
  return cut.slice(inside, close).trim() ? cut : spliced(cut, inside, close);
}

/** Removes a member, and each one above it that is left with nothing in it, not even a comment. */
function withoutJson(text: string, path: JsonPath): string {
  const [parent, member] = along(text, path).slice(path.length - 1);
  if (!parent || !member) return text;
  const cut = withoutMember(text, parent, member);
  const isEmptied = path.length > 1 && /^(\{\}|\[\])/.test(cut.slice(parent.value.offset));
  return isEmptied ? withoutJson(cut, path.slice(0, -1)) : cut;
}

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

const holds = (table: unknown, path: JsonPath): boolean => valueAt(table, path) !== undefined;

const linesOf = (text: string): ReadonlyArray<string> => text.split(/(?<=\n)/);

const headerIn = (line: string): Table | null => (line.trimStart().startsWith('[') ? read(line) : null);

/** Whether two texts agree in everything but what is at the path. */
function agreeBeside(path: JsonPath, ...texts: readonly [string, string]): boolean {
  const [a, b] = texts.map(read).map((table) => JSON.stringify(table && put(table, path, undefined)));
  return a === b;
}

/** Writes the key in its table's section or, as Codex itself would, in a new one at the end. */
function inSection(text: string, path: JsonPath, value: unknown): string {
  const lineEnd = lineEndOf(text);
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
function withToml(text: string, path: JsonPath, value: unknown): string {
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

function withoutToml(text: string, path: JsonPath): string {
  const cut = withoutSections(text, path);
  const safe = agreeBeside(path, cut, text) ? cut : text;
  return holds(read(safe), path) ? patched(safe, path, undefined) : safe;
}
