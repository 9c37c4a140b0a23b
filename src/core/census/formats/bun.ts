import type { BarrenFile, TestOutcome } from '../census.ts';
import { broken, type Format, figure, gist, test } from '../format.ts';

const HEADER = /^bun test v\d+\.\d+/;
const SUMMARY = /^Ran \d+ tests? across \d+ files?\./;
const FILE = /^(?:::group::)?(\S+\.[cm]?[jt]sx?):$/;
const RESULT = /^\((pass|fail|skip|todo)\) (.*?)(?: \[[\d.]+m?s\])?$/;
const REPEATED = /^\d+ tests? (?:skipped|failed|todo):$/;
const UNHANDLED = '# Unhandled error between tests';

/** A failure's message comes before its line, after the source around it. */
const messageIn = (lines: ReadonlyArray<string>): string =>
  gist(
    lines
      .slice(
        Math.max(
          0,
          lines.findIndex((line) => /^\w*[eE]rror: /.test(line)),
        ),
      )
      .filter((line) => !/^-+$/.test(line)),
  );

export const bun: Format = {
  opensLate: true,
  // The header goes to the other pipe, and so may come anywhere.
  opens: (text, at) =>
    SUMMARY.test(text.line(at)) || (HEADER.test(text.line(at)) && text.find(SUMMARY, at) < text.length),

  read({ text, at, since }) {
    const summaryAt = text.find(SUMMARY, at);
    const lines = text.slice(since, summaryAt);
    const totalsAt = lines.findLastIndex((line) => /^ *\d+ pass$/.test(line));
    const tests: TestOutcome[] = [];
    const unloaded = new Map<string, string[]>();
    let [file, printed]: [string, string[]] = ['', []];
    for (const line of lines.slice(0, totalsAt)) {
      if (REPEATED.test(line)) break;
      const [, word, name = ''] = RESULT.exec(line) ?? [];
      const outcome = word === 'pass' ? 'passed' : word === 'fail' ? 'failed' : 'skipped';
      if (word) tests.push(test(name, file, outcome, messageIn(printed)));
      file = FILE.exec(line)?.[1] ?? file;
      if (word || FILE.test(line)) printed = [];
      else if (line === UNHANDLED && tests.at(-1)?.file !== file) unloaded.set(file, printed);
      else printed.push(line);
    }
    const barren: BarrenFile[] = [...unloaded].map(([name, told]) => broken(name, messageIn(told)));
    const summary = lines.slice(totalsAt).join(' ');
    const stated = {
      passed: figure(summary, 'pass'),
      failed: Math.max(0, figure(summary, 'fail') - barren.length),
      skipped: figure(summary, 'skip', 'todo'),
    };
    return { end: summaryAt + 1, reading: totalsAt < 0 ? null : { source: 'bun', tests, barren, stated } };
  },
};
