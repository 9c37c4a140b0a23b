// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the terminal's own codes.
const TERMINAL_CODES = /\u001b(?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b\n]*(?:\u0007|\u001b\\)|\(B)|^\ufeff/g;

export const withoutColour = (text: string): string => text.replace(TERMINAL_CODES, '');

/** A command's output, as lines without colour or trailing space. */
export interface Transcript {
  readonly length: number;
  /** Empty beyond either end. */
  readonly line: (at: number) => string;
  readonly slice: (from: number, to: number) => ReadonlyArray<string>;
  /** The first line from here on that matches, or `length`. Pass a constant: answers are kept, so scans stay linear. */
  readonly find: (pattern: RegExp, from: number) => number;
}

export function transcriptOf(output: string): Transcript {
  const lines = withoutColour(output)
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd());
  const answers = new Map<RegExp, { readonly from: number; readonly at: number }>();
  return {
    length: lines.length,
    line: (at) => lines[at] ?? '',
    slice: (from, to) => lines.slice(from, to),
    find(pattern, from) {
      const known = answers.get(pattern);
      if (known && known.from <= from && from <= known.at) return known.at;
      let at = Math.min(from, lines.length);
      while (at < lines.length && !pattern.test(lines[at] ?? '')) at++;
      answers.set(pattern, { from, at });
      return at;
    },
  };
}

export const indentOf = (line: string): number => line.length - line.trimStart().length;

const PACKAGE_PREFIX = /^[\w@./-]{1,200}[ :]test[\w:-]{0,40}:(?: |$)/;

/** Pnpm interleaves its packages' lines, each after a prefix. This gives one package after another, without it. */
export function byPackage(output: string): string {
  const packages = new Map<string, string[]>();
  for (const line of withoutColour(output).split('\n')) {
    const prefix = PACKAGE_PREFIX.exec(line)?.[0];
    if (!prefix) continue;
    const lines = packages.get(prefix.trim()) ?? [];
    packages.set(prefix.trim(), lines);
    lines.push(line.slice(prefix.length));
  }
  return [...packages.values()].flat().join('\n');
}
