import type { TestOutcome } from '../census.ts';
import { broken, explained, type Format, figure, gist, test } from '../format.ts';
import { Outline } from '../outline.ts';
import { indentOf } from '../transcript.ts';

const FILE = /^ ?(?:PASS|FAIL) {1,2}(\S.*?\.\w+)(?: \(\d[^()]*\))?$/;
const SUMMARY = /^Test Suites: .*\d total$/;
const NOTHING = /^No tests found(?:, exiting with code \d| related to .*)?$/;
const RESULT = /^ +(✓|✕|○ skipped|✎ todo) (.*?)(?: \([\d.]+ ?m?s\))?$/;
const UNLOADED = 'Test suite failed to run';

/** One file's part: the outline of its tests, if verbose, then each failure under a `●`. */
function readFile(file: string, lines: ReadonlyArray<string>) {
  const outline = new Outline();
  const listed: TestOutcome[] = [];
  const failures = new Map<string, string[]>();
  let message: string[] | undefined;
  let listing = true;
  for (const line of lines) {
    const [, mark, title = ''] = RESULT.exec(line) ?? [];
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
  const cause = failures.get(UNLOADED);
  failures.delete(UNLOADED);
  const tests = listed.length ? listed : [...failures.keys()].map((name) => test(name, file, 'failed'));
  return {
    tests: explained(tests, ({ name }) => gist(failures.get(name) ?? [])),
    barren: cause ? [broken(file, gist(cause))] : [],
  };
}

export const jest: Format = {
  opensLate: true,
  opens: (text, at) =>
    NOTHING.test(text.line(at)) ||
    SUMMARY.test(text.line(at)) ||
    (FILE.test(text.line(at)) && text.find(SUMMARY, at) < text.length),

  read({ text, at: start }) {
    if (NOTHING.test(text.line(start))) return { end: start + 1, reading: { source: 'jest', tests: [], barren: [] } };
    const summaryAt = text.find(SUMMARY, start);
    const parts: Array<{ file: string; lines: string[] }> = [];
    for (const line of text.slice(start, summaryAt)) {
      if (line === 'Summary of all failing tests') break;
      const file = FILE.exec(line)?.[1];
      // A project's display name may stand before the path.
      if (file) parts.push({ file: file.slice(file.lastIndexOf('  ') + 1).trim(), lines: [] });
      else parts.at(-1)?.lines.push(line);
    }
    const files = parts.map(({ file, lines }) => readFile(file, lines));
    const summary = text.line(summaryAt + 1);
    const stated = {
      passed: figure(summary, 'passed'),
      failed: figure(summary, 'failed'),
      skipped: figure(summary, 'skipped', 'todo'),
    };
    const [tests, barren] = [files.flatMap((it) => it.tests), files.flatMap((it) => it.barren)];
    return { end: summaryAt + 2, reading: { source: 'jest', tests, barren, stated } };
  },
};
