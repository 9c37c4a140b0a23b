import { createScanner, type Node, parseTree } from 'jsonc-parser';

// Edits that touch only the member in question, so that adding one and removing it again gives back the same bytes.
// The parser's own `modify` lays out the neighbouring lines anew, and drops the comments beside what it removes.

export type JsonPath = ReadonlyArray<string | number>;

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
export function withJson(text: string, path: JsonPath, value: unknown): string {
  const found = along(text, path);
  const deepest = found.at(-1) as Member;
  const [key, ...rest] = path.slice(found.length - 1);
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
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
export function withoutJson(text: string, path: JsonPath): string {
  const [parent, member] = along(text, path).slice(path.length - 1);
  if (!parent || !member) return text;
  const cut = withoutMember(text, parent, member);
  const isEmptied = path.length > 1 && /^(\{\}|\[\])/.test(cut.slice(parent.value.offset));
  return isEmptied ? withoutJson(cut, path.slice(0, -1)) : cut;
}
