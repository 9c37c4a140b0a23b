import type { TestOutcome } from '../census.ts';
import { cutShort, type Format, figure, gist, test } from '../format.ts';

const HEADER = /^ +Starting \d+ tests? across \d+ binar/;
const SUMMARY = /^ +Summary \[ *[\d.]+s\] [\d/]+ tests? run: /;
const RESULT = /^ *(?:TRY \d+ )?([A-Z][A-Z\d +/-]*) \[ *[\d.]*s?\] (?:\([^)]*\) )?(\S+) +(\S.*)/;
const PASSES = /^(?:PASS|LEAK|FLAKY.*|TMPASS|SLOW)$/;
const NO_VERDICT = /^(?:START|RETRY|DELAY|SETUP|TERMINATING)/;

function outcomeOf(word: string, printed: ReadonlyArray<string>): TestOutcome['outcome'] {
  if (!PASSES.test(word)) return word === 'SKIP' ? 'skipped' : 'failed';
  // Each test is a process, so one that exits 0 halfway passes. It has proved nothing.
  const left = printed.includes('running 1 test') && !printed.some((line) => line.includes('test result: '));
  return left ? 'skipped' : 'passed';
}

/** `cargo nextest`. What a test printed follows its line, and looks like a run of `cargo test`. */
export const nextest: Format = {
  opens: (text, at) => HEADER.test(text.line(at)) || SUMMARY.test(text.line(at)),

  read({ text, at: start }) {
    const summaryAt = text.find(SUMMARY, start);
    // Failures are listed again after the summary, with their output if the settings put it there.
    let end = summaryAt + 1;
    for (let at = end; RESULT.test(text.line(end)) && at < text.length && !HEADER.test(text.line(at)); at++) {
      if (text.line(at) === 'error: test run failed') end = at;
    }
    const results = new Map<string, { word: string; file: string; name: string; printed: string[] }>();
    let printed: string[] = [];
    for (const [at, line] of text.slice(start, end).entries()) {
      const [, word = '', file = '', name = ''] = RESULT.exec(line) ?? [];
      if (!word || NO_VERDICT.test(word)) printed.push(line.trim());
      else {
        const known = start + at > summaryAt && results.get(`${file} ${name}`);
        printed = known ? known.printed : [];
        if (!known) results.set(`${file} ${name}`, { word, file, name, printed });
      }
    }
    const tests = [...results.values()].map((it) => {
      const panicAt = it.printed.findIndex((line) => /^thread '.*panicked at /.test(line));
      const told = it.printed
        .slice(Math.max(panicAt, 0))
        .filter((line) => !/^note: run with|^─|^error: test/.test(line));
      return test(it.name, it.file, outcomeOf(it.word, it.printed), gist(told).replace(/ \(\d+\)/, ''));
    });
    if (summaryAt === text.length) {
      return { end, reading: { source: 'nextest', tests: [...tests, cutShort(null)], barren: [] } };
    }
    const summary = text.line(summaryAt);
    const stated = {
      passed: figure(summary, 'passed'),
      failed: figure(summary, 'failed', 'timed', 'exec'),
      skipped: figure(summary, 'skipped'),
    };
    const listedSkips = [...results.values()].filter(({ word }) => word === 'SKIP').length;
    const named = results.size - listedSkips === stated.passed + stated.failed;
    const skips = Array.from({ length: Math.min(stated.skipped - listedSkips, text.length) }, () =>
      test('(skipped)', null, 'skipped'),
    );
    return { end, reading: { source: 'nextest', tests: [...tests, ...skips], barren: [], stated, named } };
  },
};
