import type { TestOutcome } from './census.ts';
import {
  broken,
  cutShort,
  explained,
  type Format,
  fromFirst,
  gist,
  type Transcript,
  test,
  totalsIn,
} from './format.ts';

const HEADER = /^running \d+ tests?$/;
const SUMMARY = /^test result: (?:ok|FAILED)\. \d+ passed; /;
const RESULT = /^test (.+?) \.\.\. (ok|FAILED|ignored)(?:$|, | <)/;
const UNCOMPILED = /^error: could not compile `([^`]+)`/;
const PANIC = /^thread '.*panicked at /;
const SECTION = /^(?:failures|successes):$/;

/** A doc test's line number changes with any edit above it. */
const nameOf = (title: string): string => title.replace(/ - (?:should panic|compile(?: fail)?)$| \(line \d+\)/g, '');

/** What each test printed, under its name. The list of failures comes last. */
function sectionsIn(lines: ReadonlyArray<string>) {
  const printed = new Map<string, string[]>();
  let current: string[] = [];
  for (const line of lines) {
    const title = /^---- (.+) stdout ----$/.exec(line)?.[1];
    if (title || SECTION.test(line)) current = [];
    else if (PANIC.test(line)) current.splice(0, current.length, line.replace(/ \(\d+\)/, ''));
    else if (!line.startsWith('note: run with')) current.push(line);
    if (title) printed.set(nameOf(title), current);
  }
  const listAt = lines.lastIndexOf('failures:');
  const failed = listAt < 0 ? [] : lines.slice(listAt).filter((line) => /^ {4}\S/.test(line));
  return { printed, failed: failed.map((line) => nameOf(line.trim())) };
}

/** Tests get no file: cargo names each binary on the other pipe, which may arrive out of step. */
function readBinary(text: Transcript, start: number) {
  const [summaryAt, nextAt] = [text.find(SUMMARY, start), text.find(HEADER, start + 1)];
  const sectionAt = Math.min(text.find(SECTION, start), summaryAt);
  const finished = summaryAt < text.length && sectionAt < nextAt;
  const listed = text.slice(start, Math.min(sectionAt, nextAt)).flatMap((line): TestOutcome[] => {
    const [, title, word] = RESULT.exec(line) ?? [];
    return title
      ? [test(nameOf(title), null, word === 'ok' ? 'passed' : word === 'FAILED' ? 'failed' : 'skipped')]
      : [];
  });
  if (!finished) {
    const named = listed.length > 0;
    return { end: nextAt, reading: { source: 'cargo test', tests: [...listed, cutShort(null)], barren: [], named } };
  }
  const { printed, failed } = sectionsIn(text.slice(sectionAt, summaryAt));
  const stated = totalsIn(text.line(summaryAt), 'passed', 'failed', 'ignored');
  const all = [...listed.filter((it) => it.outcome !== 'failed'), ...failed.map((name) => test(name, null, 'failed'))];
  const tests = explained(all, ({ name }) => gist(printed.get(name) ?? []));
  return { end: summaryAt + 1, reading: { source: 'cargo test', tests, barren: [], stated } };
}

export const cargo: Format = {
  piecewise: true,
  opens: (text, at) => HEADER.test(text.line(at)) || UNCOMPILED.test(text.line(at)),
  read({ text, at, since }) {
    const crate = UNCOMPILED.exec(text.line(at))?.[1];
    if (!crate) return readBinary(text, at);
    const errors = text.slice(since, at);
    const from = errors.findIndex((line) => line.startsWith('error'));
    const barren = [broken(crate, from < 0 ? '' : gist(errors.slice(from)))];
    return { end: at + 1, reading: { source: 'cargo test', tests: [], barren } };
  },
};

const NEXTEST_HEADER = /^ +Starting \d+ tests? across \d+ binar/;
const NEXTEST_SUMMARY = /^ +Summary \[ *[\d.]+s\] [\d/]+ tests? run: /;
const NEXTEST_RESULT = /^ *(?:TRY \d+ )?([A-Z][A-Z\d +/-]*) \[ *[\d.]*s?\] (?:\([^)]*\) )?(\S+) +(\S.*)/;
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
  opens: (text, at) => NEXTEST_HEADER.test(text.line(at)) || NEXTEST_SUMMARY.test(text.line(at)),

  read({ text, at: start }) {
    const summaryAt = text.find(NEXTEST_SUMMARY, start);
    // Failures are listed again after the summary, with their output if the settings put it there.
    let end = summaryAt + 1;
    for (
      let at = end;
      NEXTEST_RESULT.test(text.line(end)) && at < text.length && !NEXTEST_HEADER.test(text.line(at));
      at++
    ) {
      if (text.line(at) === 'error: test run failed') end = at;
    }
    const results = new Map<string, { word: string; file: string; name: string; printed: string[] }>();
    let printed: string[] = [];
    for (const [at, line] of text.slice(start, end).entries()) {
      const [, word = '', file = '', name = ''] = NEXTEST_RESULT.exec(line) ?? [];
      if (!word || NO_VERDICT.test(word)) printed.push(line.trim());
      else {
        const known = start + at > summaryAt && results.get(`${file} ${name}`);
        printed = known ? known.printed : [];
        if (!known) results.set(`${file} ${name}`, { word, file, name, printed });
      }
    }
    const tests = [...results.values()].map((it) => {
      const told = fromFirst(it.printed, PANIC).filter((line) => !/^note: run with|^─|^error: test/.test(line));
      return test(it.name, it.file, outcomeOf(it.word, it.printed), gist(told).replace(/ \(\d+\)/, ''));
    });
    if (summaryAt === text.length) {
      return { end, reading: { source: 'nextest', tests: [...tests, cutShort(null)], barren: [] } };
    }
    const stated = totalsIn(text.line(summaryAt), 'passed', 'failed timed exec', 'skipped');
    const listedSkips = [...results.values()].filter(({ word }) => word === 'SKIP').length;
    const named = results.size - listedSkips === stated.passed + stated.failed;
    const skips = Array.from({ length: Math.min(stated.skipped - listedSkips, text.length) }, () =>
      test('(skipped)', null, 'skipped'),
    );
    return { end, reading: { source: 'nextest', tests: [...tests, ...skips], barren: [], stated, named } };
  },
};
