import type { BarrenFile, TestOutcome } from './census.ts';
import {
  broken,
  causeIn,
  cutShort,
  explained,
  type Format,
  gist,
  indentOf,
  Outline,
  type Transcript,
  test,
  totalsIn,
  totalsOf,
  within,
} from './format.ts';

const JEST_FILE = /^ ?(?:PASS|FAIL) {1,2}(\S.*?\.\w+)(?: \(\d[^()]*\))?$/;
const JEST_SUMMARY = /^Test Suites: .*\d total$/;
const JEST_NOTHING = /^No tests found(?:, exiting with code \d| related to .*)?$/;
const JEST_RESULT = /^ +(✓|✕|○ skipped|✎ todo) (.*?)(?: \([\d.]+ ?m?s\))?$/;
const JEST_UNLOADED = 'Test suite failed to run';

/** One file's part: the outline of its tests, if verbose, then each failure under a `●`. */
function readFile(file: string, lines: ReadonlyArray<string>) {
  const outline = new Outline();
  const listed: TestOutcome[] = [];
  const failures = new Map<string, string[]>();
  let message: string[] | undefined;
  let listing = true;
  for (const line of lines) {
    const [, mark, title = ''] = JEST_RESULT.exec(line) ?? [];
    if (line.startsWith('  ● ')) {
      message = [];
      if (line !== '  ● Console') failures.set(line.slice(4).replaceAll(' › ', ' > '), message);
    } else if (message) message.push(line);
    else if (!line) listing = false;
    else if (listing && mark) {
      outline.leave(indentOf(line));
      listed.push(test(outline.nameOf(title), file, mark === '✓' ? 'passed' : mark === '✕' ? 'failed' : 'skipped'));
    } else if (listing && indentOf(line)) outline.enter(indentOf(line), line.trim());
  }
  const cause = failures.get(JEST_UNLOADED);
  failures.delete(JEST_UNLOADED);
  const tests = listed.length ? listed : [...failures.keys()].map((name) => test(name, file, 'failed'));
  return {
    tests: explained(tests, ({ name }) => gist(failures.get(name) ?? [])),
    barren: cause ? [broken(file, gist(cause))] : [],
  };
}

export const jest: Format = {
  opensLate: true,
  opens: (text, at) =>
    JEST_NOTHING.test(text.line(at)) ||
    JEST_SUMMARY.test(text.line(at)) ||
    (JEST_FILE.test(text.line(at)) && text.find(JEST_SUMMARY, at) < text.length),

  read({ text, at: start }) {
    if (JEST_NOTHING.test(text.line(start)))
      return { end: start + 1, reading: { source: 'jest', tests: [], barren: [] } };
    const summaryAt = text.find(JEST_SUMMARY, start);
    const parts: Array<{ file: string; lines: string[] }> = [];
    for (const line of text.slice(start, summaryAt)) {
      if (line === 'Summary of all failing tests') break;
      const file = JEST_FILE.exec(line)?.[1];
      // A project's display name may stand before the path.
      if (file) parts.push({ file: file.slice(file.lastIndexOf('  ') + 1).trim(), lines: [] });
      else parts.at(-1)?.lines.push(line);
    }
    const files = parts.map(({ file, lines }) => readFile(file, lines));
    const stated = totalsIn(text.line(summaryAt + 1), 'passed', 'failed', 'skipped todo');
    const [tests, barren] = [files.flatMap((it) => it.tests), files.flatMap((it) => it.barren)];
    return { end: summaryAt + 2, reading: { source: 'jest', tests, barren, stated } };
  },
};

const VITEST_HEADER = /^ RUN {2}v\d+\.\d+/;
const VITEST_SUMMARY = /^ Test Files {2}(?:\d|no tests)/;
const VITEST_NOTHING = /^No test files found/;
const BOUNDARY = new RegExp([VITEST_HEADER, VITEST_SUMMARY, VITEST_NOTHING].map(({ source }) => source).join('|'));
const LAST_RULE = /^⎯+\[(\d+)\/\1\]⎯$/;
const PROJECT = '(?:\\|[^|]+\\| | \\S+ {2})?';
const VITEST_RESULT = new RegExp(`^ ([✓×↓□]) ${PROJECT}(\\S.*?) > (.*)`);
const VITEST_FAILURE = new RegExp(`^ FAIL {2}${PROJECT}(\\S.*?)(?: > (.*)| \\[ .*)$`);
const REMARKS = /(?: \d+ms)?(?: \((?:retry|repeat) x\d+\))?(?: \d+ MB heap used)?$/;

/** Tests that failed alike are listed together above one message. */
function failuresIn(lines: ReadonlyArray<string>) {
  const failures = new Map<string, { file: string; name: string | undefined; message: string[] }>();
  let [message, open]: [string[], boolean] = [[], false];
  for (const line of lines) {
    const [, file, name] = VITEST_FAILURE.exec(line) ?? [];
    if (file && !message.length) {
      failures.set(`${file} > ${name}`, { file, name, message });
      open = true;
    } else if (line.startsWith('⎯')) [message, open] = [[], false];
    else if (open && !/^ ❯ |^ +\d*\|/.test(line)) message.push(line);
  }
  return failures;
}

export const vitest: Format = {
  opens: (text, at) => BOUNDARY.test(text.line(at)),

  read({ text, at: start }) {
    const summaryAt = text.find(BOUNDARY, VITEST_HEADER.test(text.line(start)) ? start + 1 : start);
    if (!VITEST_SUMMARY.test(text.line(summaryAt))) {
      const nothing = VITEST_NOTHING.test(text.line(summaryAt));
      const reading = { source: 'vitest', tests: nothing ? [] : [cutShort(null)], barren: [] };
      return { end: nothing ? summaryAt + 1 : summaryAt, reading };
    }
    // Failures go to the other pipe, and so may arrive after the summary.
    const ruleAt = text.find(LAST_RULE, summaryAt);
    const end = ruleAt < text.find(BOUNDARY, summaryAt + 1) ? ruleAt + 1 : summaryAt + 2;
    const lines = text.slice(start, end);
    const failuresAt = lines.findIndex((line) => /^⎯+ Failed (?:Suites|Tests) \d+ ⎯+$/.test(line));
    const failures = failuresIn(failuresAt < 0 ? [] : lines.slice(failuresAt));
    const listed: TestOutcome[] = [];
    let printing = false;
    for (const line of lines) {
      printing = line !== '' && (printing || /^std(?:out|err) \| /.test(line));
      const [, mark, file = '', name = ''] = (!printing && VITEST_RESULT.exec(line)) || [];
      const outcome = mark === '✓' ? 'passed' : mark === '×' ? 'failed' : 'skipped';
      if (mark) listed.push(test(name.slice(0, -60) + name.slice(-60).replace(REMARKS, ''), file, outcome));
    }
    const failed: TestOutcome[] = [];
    const barren: BarrenFile[] = [];
    for (const { file, name, message } of failures.values()) {
      if (name === undefined) barren.push(broken(file, gist(message)));
      else failed.push(test(name, file, 'failed'));
    }
    const stated = totalsIn(text.line(summaryAt + 1), 'passed', 'failed', 'skipped todo expected');
    const tests = explained(listed.length ? listed : failed, ({ file, name }) =>
      gist(failures.get(`${file} > ${name}`)?.message ?? []),
    );
    return { end, reading: { source: 'vitest', tests, barren, stated } };
  },
};

const MOCHA_SUMMARY = /^ {2}\d+ passing \(\d+[a-z]+\)$/;
const MOCHA_UNLOADED = /^ Exception during run: /;
const MOCHA_NOTHING = /^Error: No test files found/;
const MOCHA_RESULT = /^(?: {2})+([✔✓]|-|\d+\)) (.*?)(?: \(\d+ms\))?$/;
const MOCHA_FAILURE = /^ {2}\d+\) /;
const FRAME = /^ +at \S/;

function listedIn(lines: ReadonlyArray<string>): ReadonlyArray<TestOutcome> {
  const outline = new Outline();
  const tests: TestOutcome[] = [];
  let inObject = false;
  for (const line of lines) {
    const indent = indentOf(line);
    const [, mark, title = ''] = MOCHA_RESULT.exec(line) ?? [];
    // The lines of a logged object are indented as suites are.
    if (line && !indent) inObject = line.endsWith('{') || line.endsWith('[');
    if (mark) {
      inObject = false;
      outline.leave(indent);
      if (!mark.endsWith(')')) tests.push(test(outline.nameOf(title), null, mark === '-' ? 'skipped' : 'passed'));
    } else if (indent && indent % 2 === 0 && !inObject && !FRAME.test(line)) outline.enter(indent, line.trim());
  }
  return tests;
}

/** Each failure gives its suites and title on lines of their own, then its message, then its stack. */
function failuresAt(text: Transcript, start: number, count: number) {
  const limit = text.find(MOCHA_SUMMARY, start);
  const tests: TestOutcome[] = [];
  let end = start;
  for (
    let at = text.find(MOCHA_FAILURE, start);
    at < limit && tests.length < count;
    at = text.find(MOCHA_FAILURE, at + 1)
  ) {
    if (!text.line(at).startsWith(`  ${tests.length + 1}) `)) continue;
    let name = text.line(at).replace(MOCHA_FAILURE, '');
    while (!text.line(at).endsWith(':') && indentOf(text.line(at + 1)) > 2) name = within(name, text.line(++at).trim());
    const stackAt = text.find(FRAME, at);
    end = stackAt < limit ? stackAt : at + 1;
    tests.push(test(name.replace(/:$/, ''), null, 'failed', gist(text.slice(at + 1, Math.min(end, at + 30)))));
  }
  return { tests, end };
}

/** Mocha prints no header, so it is known by its summary and read backwards from there. */
export const mocha: Format = {
  opensLate: true,
  opens: (text, at) => [MOCHA_SUMMARY, MOCHA_UNLOADED, MOCHA_NOTHING].some((it) => it.test(text.line(at))),

  read({ text, at, since }) {
    if (!MOCHA_SUMMARY.test(text.line(at))) {
      const told = text.slice(at, at + 30).map((line) => line.replace(MOCHA_UNLOADED, ''));
      const barren = MOCHA_UNLOADED.test(text.line(at)) ? [broken('(test files)', causeIn(told))] : [];
      return { end: at + 1, reading: { source: 'mocha', tests: [], barren } };
    }
    let summaryEnd = at + 1;
    while (/^ {2}\d+ (?:pending|failing)$/.test(text.line(summaryEnd))) summaryEnd++;
    const stated = totalsIn(text.slice(at, summaryEnd).join(), 'passing', 'failing', 'pending');
    const { tests: failures, end } = failuresAt(text, summaryEnd, stated.failed);
    const listed = listedIn(text.slice(since, at));
    // Any list that something printed looks like pending tests, so only the passes have to add up.
    const { passed, skipped } = totalsOf(listed);
    const sure = skipped === stated.skipped ? listed : listed.filter(({ outcome }) => outcome === 'passed');
    const named = passed === stated.passed && failures.length === stated.failed && skipped >= stated.skipped;
    return { end, reading: { source: 'mocha', tests: [...sure, ...failures], barren: [], stated, named } };
  },
};
