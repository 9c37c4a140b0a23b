import type { BarrenFile, TestOutcome } from '../census.ts';
import { broken, cutShort, explained, type Format, figure, gist, test } from '../format.ts';

const HEADER = /^ RUN {2}v\d+\.\d+/;
const SUMMARY = /^ Test Files {2}(?:\d|no tests)/;
const NOTHING = /^No test files found/;
const BOUNDARY = new RegExp([HEADER, SUMMARY, NOTHING].map(({ source }) => source).join('|'));
const LAST_RULE = /^⎯+\[(\d+)\/\1\]⎯$/;
const PROJECT = '(?:\\|[^|]+\\| | \\S+ {2})?';
const RESULT = new RegExp(`^ ([✓×↓□]) ${PROJECT}(\\S.*?) > (.*)`);
const FAILURE = new RegExp(`^ FAIL {2}${PROJECT}(\\S.*?)(?: > (.*)| \\[ .*)$`);
const REMARKS = /(?: \d+ms)?(?: \((?:retry|repeat) x\d+\))?(?: \d+ MB heap used)?$/;

/** Tests that failed alike are listed together above one message. */
function failuresIn(lines: ReadonlyArray<string>) {
  const failures = new Map<string, { file: string; name: string | undefined; message: string[] }>();
  let [message, open]: [string[], boolean] = [[], false];
  for (const line of lines) {
    const [, file, name] = FAILURE.exec(line) ?? [];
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
    const summaryAt = text.find(BOUNDARY, HEADER.test(text.line(start)) ? start + 1 : start);
    if (!SUMMARY.test(text.line(summaryAt))) {
      const nothing = NOTHING.test(text.line(summaryAt));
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
      const [, mark, file = '', name = ''] = (!printing && RESULT.exec(line)) || [];
      const outcome = mark === '✓' ? 'passed' : mark === '×' ? 'failed' : 'skipped';
      if (mark) listed.push(test(name.slice(0, -60) + name.slice(-60).replace(REMARKS, ''), file, outcome));
    }
    const failed: TestOutcome[] = [];
    const barren: BarrenFile[] = [];
    for (const { file, name, message } of failures.values()) {
      if (name === undefined) barren.push(broken(file, gist(message)));
      else failed.push(test(name, file, 'failed'));
    }
    const summary = text.line(summaryAt + 1);
    const stated = {
      passed: figure(summary, 'passed'),
      failed: figure(summary, 'failed'),
      skipped: figure(summary, 'skipped', 'todo', 'expected'),
    };
    const tests = explained(listed.length ? listed : failed, ({ file, name }) =>
      gist(failures.get(`${file} > ${name}`)?.message ?? []),
    );
    return { end, reading: { source: 'vitest', tests, barren, stated } };
  },
};
