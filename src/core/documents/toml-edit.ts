import { parse } from 'smol-toml';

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
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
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
