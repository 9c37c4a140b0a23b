import type { TestOutcome } from '../census.ts';
import { broken, causeIn, type Format, figure, gist, test, totalsOf } from '../format.ts';
import { Outline, within } from '../outline.ts';
import { indentOf, type Transcript } from '../transcript.ts';

const SUMMARY = /^ {2}\d+ passing \(\d+[a-z]+\)$/;
const UNLOADED = /^ Exception during run: /;
const NOTHING = /^Error: No test files found/;
const RESULT = /^(?: {2})+([✔✓]|-|\d+\)) (.*?)(?: \(\d+ms\))?$/;
const FAILURE = /^ {2}\d+\) /;
const FRAME = /^ +at \S/;

function listedIn(lines: ReadonlyArray<string>): ReadonlyArray<TestOutcome> {
  const outline = new Outline();
  const tests: TestOutcome[] = [];
  let inObject = false;
  for (const line of lines) {
    const indent = indentOf(line);
    const [, mark, title = ''] = RESULT.exec(line) ?? [];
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
  const limit = text.find(SUMMARY, start);
  const tests: TestOutcome[] = [];
  let end = start;
  for (let at = text.find(FAILURE, start); at < limit && tests.length < count; at = text.find(FAILURE, at + 1)) {
    if (!text.line(at).startsWith(`  ${tests.length + 1}) `)) continue;
    let name = text.line(at).replace(FAILURE, '');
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
  opens: (text, at) => [SUMMARY, UNLOADED, NOTHING].some((it) => it.test(text.line(at))),

  read({ text, at, since }) {
    if (!SUMMARY.test(text.line(at))) {
      const told = text.slice(at, at + 30).map((line) => line.replace(UNLOADED, ''));
      const barren = UNLOADED.test(text.line(at)) ? [broken('(test files)', causeIn(told))] : [];
      return { end: at + 1, reading: { source: 'mocha', tests: [], barren } };
    }
    let summaryEnd = at + 1;
    while (/^ {2}\d+ (?:pending|failing)$/.test(text.line(summaryEnd))) summaryEnd++;
    const summary = text.slice(at, summaryEnd).join();
    const stated = {
      passed: figure(summary, 'passing'),
      failed: figure(summary, 'failing'),
      skipped: figure(summary, 'pending'),
    };
    const { tests: failures, end } = failuresAt(text, summaryEnd, stated.failed);
    const listed = listedIn(text.slice(since, at));
    // Any list that something printed looks like pending tests, so only the passes have to add up.
    const { passed, skipped } = totalsOf(listed);
    const sure = skipped === stated.skipped ? listed : listed.filter(({ outcome }) => outcome === 'passed');
    const named = passed === stated.passed && failures.length === stated.failed && skipped >= stated.skipped;
    return { end, reading: { source: 'mocha', tests: [...sure, ...failures], barren: [], stated, named } };
  },
};
