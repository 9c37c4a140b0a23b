import type { BarrenFile, TestOutcome } from '../census.ts';
import { broken, causeIn, cutShort, empty, type Format, gist, test } from '../format.ts';

const SUMMARY = /^Ran (\d+) tests? in [\d.]+s$/;
const CASE = /^(\w+) \(([\w.]+)\)(?: \.\.\.|$)/;
const FIRST_CASE = /^(?:test\w*|setUp\w+|\w+(?= \(unittest\.)) \([\w.]+\)/;
const RULE = /^={70}$/;
const FAILURE = /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+) \(([\w.]+)\)/;
const FIXTURE = /\.(?:setUp|tearDown)(?:Class|Module)$/;
const STAND_IN = /^unittest\.loader\.(?:_FailedTest|ModuleSkipped)\./;

/** From Python 3.11 on, the part in brackets ends with the method too. */
const idOf = (method: string, owner: string): string => (owner.endsWith(`.${method}`) ? owner : `${owner}.${method}`);

/** A test's failing subtests are one failure. */
function failuresIn(lines: ReadonlyArray<string>): Map<string, string[]> {
  const failures = new Map<string, string[]>();
  let traceback: string[] = [];
  for (const [at, line] of lines.entries()) {
    const [, method, owner = ''] = (RULE.test(lines[at - 1] ?? '') && FAILURE.exec(line)) || [];
    if (method) {
      traceback = [];
      failures.set(idOf(method, owner), traceback);
    } else if (!/^[-=]{70}$/.test(line)) traceback.push(line);
  }
  return failures;
}

/** Each test that `-v` started, with the reason if it was skipped. What it prints may come before its verdict. */
function startedIn(lines: ReadonlyArray<string>): Map<string, string | null> {
  const started = new Map<string, string | null>();
  let current = '';
  for (const line of lines) {
    if (RULE.test(line)) break;
    const [, method, owner = ''] = CASE.exec(line) ?? [];
    if (method) current = idOf(method, owner);
    const skip = /(?:^| \.\.\. )(skipped ['"].*|expected failure$)/.exec(line)?.[1];
    if (method || (current && skip)) started.set(current, skip ?? null);
  }
  return started;
}

export const unittest: Format = {
  opensLate: true,
  endsEarly: true,
  opens: (text, at) =>
    SUMMARY.test(text.line(at)) ||
    (FIRST_CASE.test(text.line(at)) && `${text.line(at)}${text.line(at + 1)}`.includes(' ...')) ||
    (RULE.test(text.line(at)) && FAILURE.test(text.line(at + 1))),

  read({ text, at }) {
    const summaryAt = text.find(SUMMARY, at);
    const lines = text.slice(at, summaryAt);
    const [started, failures] = [startedIn(lines), failuresIn(lines)];
    const finished = summaryAt < text.length;
    const ids = [...new Set([...started.keys(), ...failures.keys()])];
    const tests: TestOutcome[] = [];
    const barren: BarrenFile[] = [];
    for (const id of ids) {
      const [traceback, skip] = [failures.get(id), started.get(id)];
      const module = id.replace(STAND_IN, '');
      if (module !== id)
        barren.push(traceback ? broken(module, causeIn(traceback)) : empty(module, gist([skip ?? ''])));
      else if (!finished && id === ids.at(-1)) tests.push(cutShort(null, id));
      else tests.push(test(id, null, traceback ? 'failed' : skip ? 'skipped' : 'passed', causeIn(traceback ?? [])));
    }
    if (!finished) return { end: summaryAt, reading: { source: 'unittest', tests, barren } };

    const ran = Number(SUMMARY.exec(text.line(summaryAt))?.[1]);
    const skips = [...text.line(summaryAt + 2).matchAll(/(?:skipped|expected failures)=(\d{1,9})/g)];
    const skipped = skips.reduce((sum, [, count]) => sum + Number(count), 0);
    // Fixtures can fail or skip, but are not among the tests that ran.
    const cases = (names: Iterable<string>): number => [...names].filter((id) => !FIXTURE.test(id)).length;
    const stated = {
      passed: Math.max(0, ran - skipped - cases(failures.keys())),
      failed: tests.filter(({ outcome }) => outcome === 'failed').length,
      skipped,
    };
    return { end: summaryAt + 3, reading: { source: 'unittest', tests, barren, stated, named: cases(ids) === ran } };
  },
};
