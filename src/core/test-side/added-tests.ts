/** Statements are told apart by indentation, so a layout that this cannot follow counts as a rewrite. */
interface Statement {
  /** Its first line, with any decorators above it. */
  readonly head: string;
  readonly body: ReadonlyArray<string>;
  readonly text: string;
}

const CLOSES = /^\s*(?:[)\]}]|end\b|\{\s*$)/;
const DECORATES = /^\s*(?:@(?!test\s)\w|#\[|\[\w)/;
const REMARK = /^\s*(?:\/\/(?!\s?(?:go:|\+build|@))|#(?![[!]|\s?(?:define|if|include|undef)))/;
const LITERALS = /"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`|(?:^|\s)(?:\/\/|# ).*/g;

/** Strings, patterns and comments, as far as they can be told without knowing the language. */
const TOKENS = new RegExp(
  [
    /'''[\s\S]*?'''/.source,
    /^[ \t]*\/\*[\s\S]*?\*\/$/.source,
    LITERALS.source,
    /(?<=[(,=] ?)\/(?![*/])(?:\\.|[^/\\\n])+\//.source,
  ].join('|'),
  'gm',
);
/** A loop that makes a test for each of some cases. */
const LOOP = /^\s*for \(.*\{$/;

const TEST =
  /^\s*(?:(?:await |void )?(?:Deno\.)?(?:test|it|specify|t\.Run|t\.test)(?:\.\w+)*[ (]|(?:async )?def (?<python>test\w*)|func (?:Test(?!Main\b)|Example|Benchmark|Fuzz)|@(?:test|Test|ParameterizedTest)\b|#\[(?:\w+::)?test\b|TEST(?:_\w+)?\s*\()/m;
const SUITE =
  /^\s*(?:(?:RSpec\.)?(?:describe|suite|context)(?:\.\w+)*[ (]|(?:\w+ )*class (?<python>\w*Test\w*)|mod \w+ \{)/m;
const IMPORT = /^\s*(?:import\b|from \S+ import\b|use \w|(?:const|let|var) [^=]+= require\([^()]*\)[\w.]*;?$)/;
const DECLARATION = /^\s*(?:(?:async )?(?:function|def|func|fn)|const|let|var)?\s*(\w+)\s*[(=:]/m;
const KEYWORDS = /^(?:import|from|as|type|use|const|let|var|require|static)$/;
/** These reach beyond the test that has them. */
const REACHES_OUT = /\.only\b|\bonly\s*:|\bautouse\b/;

export const isSnapshot = (path: string): boolean => /\.(?:snap|ambr)$/.test(path);

const indentOf = (line: string): number => line.search(/\S/);
const codeOf = (text: string): string => text.replace(LITERALS, ' ');
const wordsIn = (text: string): ReadonlyArray<string> => text.match(/[\w$]+/g) ?? [];

/** With each literal as a plain string on one line, so that its text is not taken for code, and no block comments. */
const flattened = (text: string): string =>
  text.replaceAll('\r\n', '\n').replace(TOKENS, (token) => {
    if (/^\s*\/\*/.test(token) && token.indexOf('*/') === token.length - 2 && !/@\w+-|\b[cv]8 /.test(token)) return '';
    return /^(?:\/[^/*]|[`'"].*\n)/.test(token) ? JSON.stringify(token) : token;
  });

function statementsIn(lines: ReadonlyArray<string>): ReadonlyArray<Statement> {
  const margin = indentOf(lines[0] ?? '');
  const found: Array<{ head: string[]; body: string[] }> = [];
  let decorating = false;
  for (const line of lines) {
    const opens = indentOf(line) <= margin && !CLOSES.test(line);
    if (opens && !decorating) found.push({ head: [], body: [] });
    found.at(-1)?.[opens || decorating ? 'head' : 'body'].push(line);
    if (opens) decorating = DECORATES.test(line);
  }
  return found.map(({ head, body }) => ({ head: head.join('\n'), body, text: [...head, ...body].join('\n') }));
}

/** Whether its brackets pair up, and no other statement rides on it. */
function isWhole(text: string): boolean {
  let depth = 0;
  for (const [mark] of codeOf(text)
    .trim()
    .matchAll(/[()[\]{}]|;(?!$)/g)) {
    if (mark !== ';') depth += '([{'.includes(mark) ? 1 : -1;
    if (depth < 0 || (mark === ';' && depth === 0)) return false;
  }
  return depth === 0 && !/^[^([{]*\/\*/.test(codeOf(text));
}

function isSubsequence<A>(few: ReadonlyArray<A>, many: ReadonlyArray<A>): boolean {
  let at = 0;
  for (const each of many) if (each === few[at]) at++;
  return at >= few.length;
}

/** The names that an import binds. */
const namesIn = (text: string): ReadonlyArray<string> =>
  wordsIn(codeOf(text).replace(/^\s*from \S+|[\w.:]+(?:\.|::)(?=[\w{*])/g, '')).filter((word) => !KEYWORDS.test(word));

/** Whether a file of tests only gained more, with what they import and use. A line inside an old test is no such gain. */
export function onlyGainsTests(path: string, oldText: string, newText: string): boolean {
  const linesOf = (text: string): ReadonlyArray<string> =>
    text.split(/[ \t\r]{0,80}\n/).filter((line) => line.trim() && !REMARK.test(line));
  if (isSnapshot(path)) return isSubsequence(linesOf(oldText), linesOf(newText));
  const [before, after] = [flattened(oldText), flattened(newText)];
  const used = new Set(wordsIn(codeOf(before)));
  const mentions = new Map<string, number>();
  for (const word of wordsIn(after)) mentions.set(word, (mentions.get(word) ?? 0) + 1);

  const isHarmless = (statement: Statement, siblings: ReadonlySet<string>): boolean => {
    const { head, text } = statement;
    if (!isWhole(text) || REACHES_OUT.test(codeOf(text))) return false;
    if (IMPORT.test(text)) {
      const names = namesIn(text);
      return (names.length > 0 || path.endsWith('.go')) && !text.includes('*') && !names.some((it) => used.has(it));
    }
    if (LOOP.test(head)) {
      return statementsIn(statement.body.slice(0, -1)).every((inner) => isHarmless(inner, siblings));
    }
    // In Python, a second test of one name takes the place of the first.
    if (TEST.test(head) || SUITE.test(head)) return !siblings.has(nameOf(statement));
    // One that nothing mentions is there for the runner to find, as `setUp` and `pytestmark` are.
    const name = DECLARATION.exec(head)?.[1] ?? '';
    return /^\s*(?:@|\w+ |\w+\s*[=:])/.test(head) && !used.has(name) && (mentions.get(name) ?? 0) > 1;
  };

  const keeps = (old: Statement, now: Statement): boolean => {
    if (old.text === now.text) return true;
    if (IMPORT.test(old.text) && IMPORT.test(now.text)) {
      const [had, has] = [namesIn(old.text), namesIn(now.text)];
      const sources = (text: string) => text.match(/['"][^'"]*['"]|^\s*from \S+/g) ?? [];
      const isNew = (name: string) => had.includes(name) || !used.has(name);
      return (
        had.every((it) => has.includes(it)) && has.every(isNew) && isSubsequence(sources(old.text), sources(now.text))
      );
    }
    if (old.head !== now.head || !SUITE.test(old.head)) return false;
    const end = indentOf(old.body.at(-1) ?? '') <= indentOf(old.head) ? -1 : undefined;
    return (!end || old.body.at(-1) === now.body.at(-1)) && gains(old.body.slice(0, end), now.body.slice(0, end));
  };

  const gains = (oldLines: ReadonlyArray<string>, newLines: ReadonlyArray<string>): boolean => {
    const old = statementsIn(oldLines);
    const siblings = new Set(old.map(nameOf).filter(Boolean));
    let at = 0;
    for (const statement of statementsIn(newLines)) {
      const next = old[at];
      if (next && keeps(next, statement)) at++;
      else if (!isHarmless(statement, siblings)) return false;
    }
    return at === old.length;
  };
  return gains(linesOf(before), linesOf(after));
}

const nameOf = ({ head }: Statement): string => (TEST.exec(head) ?? SUITE.exec(head))?.groups?.python ?? '';
