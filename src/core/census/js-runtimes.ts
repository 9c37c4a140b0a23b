import type { BarrenFile, TestOutcome } from './census.ts';
import {
  broken,
  cutShort,
  empty,
  explained,
  type Format,
  figure,
  fromFirst,
  gist,
  indentOf,
  Outline,
  test,
} from './format.ts';

const BUN_HEADER = /^bun test v\d+\.\d+/;
const BUN_SUMMARY = /^Ran \d+ tests? across \d+ files?\./;
const BUN_FILE = /^(?:::group::)?(\S+\.[cm]?[jt]sx?):$/;
const BUN_RESULT = /^\((pass|fail|skip|todo)\) (.*?)(?: \[[\d.]+m?s\])?$/;
const REPEATED = /^\d+ tests? (?:skipped|failed|todo):$/;
const UNHANDLED = '# Unhandled error between tests';

/** A failure's message comes before its line, after the source around it. */
const messageIn = (lines: ReadonlyArray<string>): string =>
  gist(fromFirst(lines, /^\w*[eE]rror: /).filter((line) => !/^-+$/.test(line)));

export const bun: Format = {
  opensLate: true,
  // The header goes to the other pipe, and so may come anywhere.
  opens: (text, at) =>
    BUN_SUMMARY.test(text.line(at)) || (BUN_HEADER.test(text.line(at)) && text.find(BUN_SUMMARY, at) < text.length),

  read({ text, at, since }) {
    const summaryAt = text.find(BUN_SUMMARY, at);
    const lines = text.slice(since, summaryAt);
    const totalsAt = lines.findLastIndex((line) => /^ *\d+ pass$/.test(line));
    const tests: TestOutcome[] = [];
    const unloaded = new Map<string, string[]>();
    let [file, printed]: [string, string[]] = ['', []];
    for (const line of lines.slice(0, totalsAt)) {
      if (REPEATED.test(line)) break;
      const [, word, name = ''] = BUN_RESULT.exec(line) ?? [];
      const outcome = word === 'pass' ? 'passed' : word === 'fail' ? 'failed' : 'skipped';
      if (word) tests.push(test(name, file, outcome, messageIn(printed)));
      file = BUN_FILE.exec(line)?.[1] ?? file;
      if (word || BUN_FILE.test(line)) printed = [];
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

const DENO_FILE = /^running \d+ tests? from (?:\.\/)?(.+)/;
const UNCAUGHT = /^Uncaught error from (?:\.\/)?(.+) FAILED$/;
const EXITED = /^note (?:\.\/)?(.+) called `Deno\.exit\(0\)` from outside any test/;
const DENO_SUMMARY = /^(?:ok|FAILED) \| \d+ passed\b.* \| \d+ failed\b/;
const DENO_RESULT = /^ *(\S.*?) \.\.\.(?: (ok|FAILED|ignored|cancelled|INCOMPLETE)\b(.*))?$/;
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
    file = DENO_FILE.exec(line)?.[1] ?? file;
    const [, title, word, remark = ''] = DENO_RESULT.exec(line) ?? [];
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
  opens: (text, at) => [DENO_FILE, UNCAUGHT, EXITED, DENO_SUMMARY].some((it) => it.test(text.line(at))),

  read({ text, at: start }) {
    const summaryAt = text.find(DENO_SUMMARY, start);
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
