/** A test inside a source file, or something on which such tests depend. */
export interface Unit {
  readonly path: string;
  readonly name: string;
  /** A `module` is the line that brings in a file of tests. A `shadow` redefines an assertion. */
  readonly role: 'test' | 'doctest' | 'helper' | 'module' | 'shadow';
  /** What decides whether and how it runs, such as `#[ignore]`. */
  readonly switches: ReadonlyArray<string>;
  /** What makes it run, such as `#[test]` or one case of a table. */
  readonly cases: ReadonlyArray<string>;
  /** Its content, free of layout and comments. */
  readonly tokens: ReadonlyArray<string>;
  readonly text: string;
}

export interface Token {
  readonly text: string;
  readonly start: number;
}

const CLOSING = new Set([')', ']', '}']);

export const lex = (text: string, pattern: RegExp): ReadonlyArray<Token> =>
  [...text.matchAll(pattern)]
    .map((match) => ({ text: match[0], start: match.index }))
    .filter((token) => !/^\/[/*]/.test(token.text));

/** The tokens' texts, without the commas that a formatter adds before a closing bracket. */
export const plain = (tokens: ReadonlyArray<Token>): ReadonlyArray<string> =>
  tokens.map(({ text }) => text).filter((text, at) => text !== ',' || !CLOSING.has(tokens[at + 1]?.text ?? ''));

/** The index of the bracket that closes the one at `open`. */
export function closing(tokens: ReadonlyArray<Token>, open: number): number {
  let depth = 0;
  for (let at = open; at < tokens.length; at++) {
    const text = tokens[at]?.text ?? '';
    depth += CLOSING.has(text) ? -1 : /^[([{]$/.test(text) ? 1 : 0;
    if (depth <= 0) return at;
  }
  return tokens.length - 1;
}

export const sourceOf = (text: string, tokens: ReadonlyArray<Token>, from: number, to: number): string =>
  text.slice(tokens[from]?.start, (tokens[to]?.start ?? 0) + (tokens[to]?.text.length ?? 0));
