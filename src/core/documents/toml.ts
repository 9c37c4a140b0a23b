import * as Either from 'effect/Either';
import { parse, TomlError } from 'smol-toml';
import { checkSource, lineEndOf, type Parsed, Problems, type Source } from './source.ts';

const SYNTAX_HINT = 'Write one key = "value" a line, with straight quotes, ordinary spaces and LF or CRLF line ends.';

export function readToml(source: Source): Parsed<Readonly<Record<string, unknown>>> {
  return Either.flatMap(checkSource(source), ({ file, text }) => {
    const problems = new Problems(file);
    const toml = Either.try(() => parse(text.replace(/^\uFEFF/, '')));
    if (Either.isLeft(toml)) {
      const { line, message } = toml.left instanceof TomlError ? toml.left : { line: 1, message: 'Invalid TOML' };
      problems.add(line, `${message.split('\n', 1)[0]}.`, SYNTAX_HINT);
    }
    return problems.or(Either.getOrElse(toml, () => ({})));
  });
}

/** The first line that sets most of a key's path. The TOML parser keeps no positions. */
export function lineOf(text: string, keys: ReadonlyArray<string>): number {
  const split = (dotted: string) => dotted.split('.').map((key) => key.replace(/["']/g, '').trim());
  let table: ReadonlyArray<string> = [];
  let best = { line: 1, shared: 0 };
  for (const [index, line] of text.split('\n').entries()) {
    const [, header, key] = /^(?:\[+([^[\]]+)\]|([^=#]+)=)/.exec(line.trim()) ?? [];
    if (header) table = split(header);
    else if (!key) continue;
    const path = key ? [...table, ...split(key)] : table;
    const differsAt = keys.findIndex((part, at) => path[at] !== part);
    if (differsAt < 0) return index + 1;
    if (differsAt > best.shared) best = { line: index + 1, shared: differsAt };
  }
  return best.line;
}

/** Strings, comments, brackets and line ends: all that decides where a statement of valid TOML ends. */
const TOKEN = /"""(?:\\[\s\S]|[^\\])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|#[^\r\n]*|[[\]{}\n]|$/g;

function statementsOf(text: string): ReadonlyArray<string> {
  const statements: string[] = [];
  let [start, depth] = [0, 0];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === '[' || token === '{') depth++;
    if (token === ']' || token === '}') depth--;
    if (depth || (token !== '\n' && token !== '')) continue;
    statements.push(text.slice(start, index + token.length));
    start = index + token.length;
  }
  return statements;
}

/** Valid TOML without one top-level table, however that is spelt. All other text stays, and so do its comments. */
export function withoutTable(text: string, name: string): string {
  const lineEnd = lineEndOf(text);
  let table: string | undefined;
  const kept = statementsOf(text).map((statement) => {
    const [key] = Object.keys(parse(statement.trim()));
    if (statement.trimStart().startsWith('[')) table = key;
    if ((table ?? key) !== name) return statement;
    const comments = statement.match(TOKEN)?.filter((token) => token.startsWith('#')) ?? [];
    return comments.map((comment) => comment + lineEnd).join('');
  });
  return kept.join('');
}
