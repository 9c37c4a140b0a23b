import type { BarrenFile, Totals } from '../census.ts';

/** Node reports a file that gave no test as a test with the file's name. A test may be named `parses a.js`, too. */
export const isTestFile = (name: string): boolean =>
  /\.[cm]?[jt]sx?$/.test(name) && (/^[^\s/]+\//.test(name) || (!name.includes(' ') && /test|spec/i.test(name)));

/** The totals in the closing lines of node:test and tape, less the files that Node counts as tests. */
export function statedIn(lines: ReadonlyArray<string>, barren: ReadonlyArray<BarrenFile>): Totals | undefined {
  const figures = new Map(lines.map((line) => line.split(/ +/, 3)).map(([, word, count]) => [word, Number(count)]));
  const of = (word: string): number => figures.get(word) || 0;
  const crashed = barren.filter(({ state }) => state === 'broken').length;
  if (!figures.has('tests')) return undefined;
  return {
    passed: Math.max(0, of('pass') - (barren.length - crashed)),
    failed: Math.max(0, of('fail') + of('cancelled') - crashed),
    skipped: of('skipped') + of('todo'),
  };
}
