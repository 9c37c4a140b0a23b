import type { TestOutcome } from '../census.ts';
import { broken, cutShort, empty, explained, type Format, figure, gist, test } from '../format.ts';
import { Outline } from '../outline.ts';
import { indentOf } from '../transcript.ts';

const FILE = /^running \d+ tests? from (?:\.\/)?(.+)/;
const UNCAUGHT = /^Uncaught error from (?:\.\/)?(.+) FAILED$/;
const EXITED = /^note (?:\.\/)?(.+) called `Deno\.exit\(0\)` from outside any test/;
const SUMMARY = /^(?:ok|FAILED) \| \d+ passed\b.* \| \d+ failed\b/;
const RESULT = /^ *(\S.*?) \.\.\.(?: (ok|FAILED|ignored|cancelled|INCOMPLETE)\b(.*))?$/;
const ERROR = /^(?:(.+) => \S+:\d+:\d+|(?:\.\/)?(\S+) \(uncaught error\))$/;

/** By the name of the test, or of the file that did not load. */
function errorsIn(lines: ReadonlyArray<string>): ReadonlyMap<string, ReadonlyArray<string>> {
  const errors = new Map<string, string[]>();
  let message: string[] = [];
  for (const line of lines) {
    const [title, name, file] = ERROR.exec(line) ?? [];
    if (title || line === ' FAILURES') message = [];
    else message.push(line);
    const key = name?.replaceAll(' ... ', ' > ') ?? file;
    if (key && !errors.has(key)) errors.set(key, message);
  }
  return errors;
}

/** The leaves, and how many tests there were at the top level, which is what the summary counts. */
function testsIn(lines: ReadonlyArray<string>) {
  const outline = new Outline();
  const tests: TestOutcome[] = [];
  let [file, printing, outermost]: [string | null, boolean, number] = [null, false, 0];
  for (const line of lines) {
    if (/^-{5,} (?:\S+ )?output (?:end )?-{5,}$/.test(line)) printing = !line.includes(' end ');
    if (printing) continue;
    file = FILE.exec(line)?.[1] ?? file;
    const [, title, word, remark = ''] = RESULT.exec(line) ?? [];
    if (!title) continue;
    if (!word) {
      outline.enter(indentOf(line), title, tests.length);
      continue;
    }
    const suite = outline.leave(indentOf(line));
    const outcome = word === 'ok' ? 'passed' : word === 'ignored' ? 'skipped' : 'failed';
    if (!indentOf(line)) outermost++;
    if (suite && suite.tests < tests.length && (outcome !== 'failed' || remark.includes('due to'))) continue;
    tests.push(test(outline.nameOf(title), file, outcome));
  }
  return { tests, outermost };
}

export const deno: Format = {
  opensLate: true,
  opens: (text, at) => [FILE, UNCAUGHT, EXITED, SUMMARY].some((it) => it.test(text.line(at))),

  read({ text, at: start }) {
    const summaryAt = text.find(SUMMARY, start);
    const lines = text.slice(start, summaryAt);
    const errorsAt = lines.lastIndexOf(' ERRORS');
    const listing = errorsAt < 0 ? lines : lines.slice(0, errorsAt);
    const errors = errorsIn(lines.slice(listing.length));
    const filesBy = (pattern: RegExp): string[] => listing.flatMap((line) => pattern.exec(line)?.[1] ?? []);
    const unloaded = filesBy(UNCAUGHT).map((file) => broken(file, gist(errors.get(file) ?? [])));
    const barren = [...unloaded, ...filesBy(EXITED).map((file) => empty(file))];
    const found = testsIn(listing);
    const tests = explained(found.tests, ({ name }) => gist(errors.get(name) ?? []));
    const end = summaryAt + 1;
    if (summaryAt === text.length)
      return { end, reading: { source: 'deno', tests: [...tests, cutShort(null)], barren } };
    const summary = text.line(summaryAt);
    const stated = {
      passed: figure(summary, 'passed'),
      failed: Math.max(0, figure(summary, 'failed') - unloaded.length),
      skipped: figure(summary, 'ignored'),
    };
    const named = found.outermost === stated.passed + stated.failed + stated.skipped;
    return { end, reading: { source: 'deno', tests, barren, stated, named } };
  },
};
