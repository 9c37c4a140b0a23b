// Edits that touch only the member in question, so that adding one and removing it again gives back the same bytes.

export type JsonPath = ReadonlyArray<string | number>;

/** A string, a comment, a mark, or a bare word such as a number. */
const TOKEN = /"(?:\\.|[^"\\\n])*"|\/\/[^\r\n]*|\/\*[\s\S]*?\*\/|[{}[\],:]|[^\s{}[\],:"/]+|\S/g;

interface Token {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

/** `start` is that of its key, if it has one. */
interface Member {
  readonly key: string | number;
  readonly start: number;
  readonly valueStart: number;
  readonly end: number;
  readonly comma: Token | undefined;
  readonly members: ReadonlyArray<Member>;
}

const tokensOf = (text: string): ReadonlyArray<Token> =>
  Array.from(text.matchAll(TOKEN), ({ 0: word, index }) => ({
    text: word,
    start: index,
    end: index + word.length,
  })).filter((token) => !/^\/[/*]/.test(token.text));

const closes = (token: Token | undefined): boolean => token?.text === '}' || token?.text === ']';

/** The text with spaces for its comments and trailing commas. Every position stays as it was. */
export function strictJson(text: string): string {
  const blank = (part: string): string => part.replace(/[^\r\n]/g, ' ');
  return text
    .replace(TOKEN, (token) => (/^\/[/*]/.test(token) ? blank(token) : token))
    .replace(/"(?:\\.|[^"\\\n])*"|,(?<![{[]\s*,)(?=\s*[}\]])/g, (token) => (token === ',' ? ' ' : token));
}

/** `text` must parse once it is made strict. */
function outline(text: string): Member {
  const tokens = tokensOf(text);
  let at = 0;
  const take = (): Token => tokens[at++] as Token;
  function member(index: number): Member {
    const name = tokens[at + 1]?.text === ':' ? take() : null;
    if (name) take();
    const first = take();
    const members: Member[] = [];
    const opens = first.text === '{' || first.text === '[';
    while (opens && !closes(tokens[at])) members.push(member(members.length));
    const { end } = opens ? take() : first;
    const comma = tokens[at]?.text === ',' ? take() : undefined;
    const key: string | number = name ? JSON.parse(name.text) : index;
    return { key, start: (name ?? first).start, valueStart: first.start, end, comma, members };
  }
  return member(0);
}

/** The top, and then the members along a path as far as they exist. Of two with one key, the last counts. */
function along(text: string, path: JsonPath): ReadonlyArray<Member> {
  const found = [outline(text)];
  for (const key of path) {
    const next = found.at(-1)?.members.findLast((each) => each.key === key);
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
  if (key === undefined) return spliced(text, deepest.valueStart, deepest.end, written(value, outer));

  const last = deepest.members.at(-1);
  const name = typeof key === 'string' ? `${JSON.stringify(key)}: ` : '';
  const added = lineEnd + outer + step + name + written(nested(rest, value), outer + step) + (last?.comma ? ',' : '');
  const at = spaceBefore(text, deepest.end - 1);
  const isClosedUp = !last && at === deepest.end - 1;
  const grown = spliced(text, at, at, isClosedUp ? added + lineEnd + outer : added);
  return last && !last.comma ? spliced(grown, last.end, last.end, ',') : grown;
}

function withoutMember(text: string, parent: Member, member: Member): string {
  const before = parent.members[parent.members.indexOf(member) - 1];
  const end = member.comma?.end ?? member.end;
  // The line end before it may be what closes a comment.
  const endsLine = /^[ \t]*\r?\n/.test(text.slice(end));
  const from = spaceBefore(text, member.start);
  const followsComment = text.slice(before?.comma?.end ?? parent.valueStart + 1, from).trim() !== '';
  const cut = spliced(text, followsComment && !endsLine ? member.start : from, end);
  if (before?.comma && !member.comma) return spliced(cut, before.comma.start, before.comma.end);
  const close = parent.end - 1 - (text.length - cut.length);
  return cut.slice(parent.valueStart + 1, close).trim() ? cut : spliced(cut, parent.valueStart + 1, close);
}

/** Removes a member, and each one above it that is left with nothing in it, not even a comment. */
export function withoutJson(text: string, path: JsonPath): string {
  const [parent, member] = along(text, path).slice(path.length - 1);
  if (!parent || !member) return text;
  const cut = withoutMember(text, parent, member);
  const isEmptied = path.length > 1 && /^(\{\}|\[\])/.test(cut.slice(parent.valueStart));
  return isEmptied ? withoutJson(cut, path.slice(0, -1)) : cut;
}
