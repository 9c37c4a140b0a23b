import type { BarrenFile, TestOutcome, Totals } from './census.ts';
import {
  broken,
  causeIn,
  cutShort,
  empty,
  explained,
  type Format,
  figure,
  gist,
  type TestState,
  type Transcript,
  test,
  totalsOf,
} from './format.ts';

const HEADER = /^=+ test session starts =+$/;
const SECTION = /^=+ (\S.*?) =+$/;
const SUMMARY = /^(=+ )?(?:no tests ran|\d+ [a-z ]+(?:, \d+ [a-z ]+){0,12}) in [\d.]+s(?: \([\d:]+\))?(?: =+)?$/;
const QUIET_OPENER =
  /^(?:[.FEsxX]+ +\[ *\d+%\]|=+ (?:ERRORS|FAILURES) =+|(?:no tests ran|\d+ (?:passed|failed|skipped|deselected|x[a-z]+|errors?|warnings?)\b.*) in [\d.]+s.*)$/;
const CONFTEST = /^ImportError while loading conftest '(.+)'\.$/;
const WORD = '(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)';
const VERDICT = new RegExp(`(?:^| )${WORD}(?: \\(|$| +\\[ *[\\d%/]+\\]$)`);
const WORKER_VERDICT = new RegExp(`^\\[gw\\d+\\] (?:\\[ *[\\d%/]+\\] )?${WORD} (.+)`);
const NODE_ID = /^[^\s:][^:]*\.\w+::\S/;

const OUTCOMES: Readonly<Record<string, TestState>> = { PASSED: 'passed', FAILED: 'failed', ERROR: 'failed' };

/** Splits a line into the test's ID, whose parameters may hold anything, and what follows. */
function splitId(line: string): readonly [string, string] {
  const nameAt = line.indexOf('::');
  const gap = line.indexOf(' ', nameAt);
  if (gap < 0) return [line, ''];
  if (!line.slice(nameAt, gap).includes('[')) return [line.slice(0, gap), line.slice(gap)];
  const closed = line.search(/\] (?:PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|<- |- )/);
  const end = closed >= 0 ? closed + 1 : line.indexOf('] ', nameAt) + 1 || line.length;
  return [line.slice(0, end), line.slice(end)];
}

function testOf(id: string, outcome: TestState, message = ''): TestOutcome {
  const at = id.indexOf('::');
  return test(id.slice(at + 2), id.slice(0, at), outcome, message);
}

/** A failing test's captured output can hold whole sessions, which are left out. */
function sectionsAt(text: Transcript, start: number) {
  const framed = HEADER.test(text.line(start));
  const progress: string[] = [];
  const sections = new Map<string, string[]>();
  let [current, depth] = [progress, 0];
  for (let at = framed ? start + 1 : start; at < text.length; at++) {
    const line = text.line(at);
    const summary = SUMMARY.exec(line);
    if (HEADER.test(line)) {
      if (current === progress) return { progress, sections, summary: null, end: at };
      depth++;
    } else if (depth) depth -= summary?.[1] ? 1 : 0;
    else if (summary && (summary[1] || !framed)) return { progress, sections, summary: line, end: at + 1 };
    else if (SECTION.test(line)) {
      const title = SECTION.exec(line)?.[1] ?? '';
      if (!/^(?:ERRORS|FAILURES|X?PASSES|XFAILURES|warnings summary|short test summary info)/.test(title)) continue;
      current = sections.get(title) ?? [];
      sections.set(title, current);
    } else current.push(line);
  }
  return { progress, sections, summary: null, end: text.length };
}

/** With `-s` or live logs, the verdict comes some lines after the name. An error in teardown is a second verdict. */
function verdictsIn(progress: ReadonlyArray<string>) {
  const tests: TestOutcome[] = [];
  const places = new Map<string, number>();
  let [pending, teardowns] = ['', { passed: 0, failed: 0, skipped: 0 }];
  const record = (id: string, word: string): void => {
    const earlier = word === 'ERROR' ? places.get(id) : undefined;
    const replaced = earlier === undefined ? undefined : tests[earlier];
    if (replaced) teardowns = { ...teardowns, [replaced.outcome]: teardowns[replaced.outcome] + 1 };
    places.set(id, earlier ?? tests.length);
    tests[earlier ?? tests.length] = testOf(id, OUTCOMES[word] ?? 'skipped');
    pending = '';
  };
  for (const line of progress) {
    const [, workerWord, workerId] = WORKER_VERDICT.exec(line) ?? [];
    if (workerWord && workerId) {
      record(splitId(workerId)[0], workerWord);
      continue;
    }
    const [id, rest] = NODE_ID.test(line) ? splitId(line) : [pending, line];
    const word = VERDICT.exec(rest)?.[1];
    if (id && word) record(id, word);
    else pending = id;
  }
  return { tests, pending, teardowns };
}

/** The `E` lines under each `___ title ___`. */
function errorsIn(lines: ReadonlyArray<string>): Map<string, string[]> {
  const errors = new Map<string, string[]>();
  let current: string[] = [];
  for (const line of lines) {
    const title = /^_+ (\S.*?) _+$/.exec(line)?.[1];
    if (title && !title.startsWith('_ ')) {
      current = [];
      errors.set(title.replace(/^ERROR at \w+ of /, ''), current);
    } else if (line.startsWith('E ')) current.push(line.slice(1));
  }
  return errors;
}

/** Skips during collection are listed by where they were raised, among those of single tests. */
function skippedModules(short: ReadonlyArray<string>, count: number, tests: ReadonlyArray<TestOutcome>): BarrenFile[] {
  const ran = new Set(tests.map(({ file }) => file));
  return short
    .map((line) => /^SKIPPED \[\d+\] ([^:]+)(?::\d+)?: (.*)/.exec(line) ?? [])
    .flatMap(([, file, why = '']) => (file && !ran.has(file) ? [empty(file, gist([`Skipped: ${why}`]))] : []))
    .slice(0, count);
}

/** Pytest 9 says that a unittest method passed even if its subtests failed. */
function withSubtests(tests: ReadonlyArray<TestOutcome>, short: ReadonlyArray<string>): ReadonlyArray<TestOutcome> {
  const failures = new Map<string, string>();
  for (const line of short.filter((it) => it.startsWith('SUBFAIL') && it.includes('::'))) {
    const [id, rest] = splitId(line.slice(line.lastIndexOf(' ', line.indexOf('::')) + 1));
    failures.set(id, gist([rest.replace(/^ - /, '')]));
  }
  return tests.map((it) => {
    const message = failures.get(`${it.file}::${it.name}`);
    return message === undefined ? it : { ...it, outcome: 'failed', message };
  });
}

export const pytest: Format = {
  opens: (text, at) =>
    HEADER.test(text.line(at)) ||
    CONFTEST.test(text.line(at)) ||
    (QUIET_OPENER.test(text.line(at)) && text.find(SUMMARY, at) < text.length),

  read({ text, at }) {
    const conftest = CONFTEST.exec(text.line(at))?.[1];
    if (conftest) {
      const cause = gist(text.slice(at, at + 100).flatMap((line) => (line.startsWith('E ') ? [line.slice(1)] : [])));
      return { end: at + 1, reading: { source: 'pytest', tests: [], barren: [broken(conftest, cause)] } };
    }
    const { progress, sections, summary, end } = sectionsAt(text, at);
    const { tests, pending, teardowns } = verdictsIn(progress);
    if (summary === null) {
      const last = pending ? testOf(pending, 'failed') : undefined;
      const all = [...tests, cutShort(last?.file ?? null, last?.name)];
      return { end, reading: { source: 'pytest', tests: all, barren: [] } };
    }

    const errors = errorsIn([...(sections.get('ERRORS') ?? []), ...(sections.get('FAILURES') ?? [])]);
    const short = sections.get('short test summary info') ?? [];
    const unloaded = [...errors].flatMap(([title, lines]) =>
      title.startsWith('ERROR collecting ') ? [broken(title.slice('ERROR collecting '.length), gist(lines))] : [],
    );
    const listed = short.flatMap((line) => {
      const [, word = '', id = ''] = /^(PASSED|FAILED|ERROR) (.+)/.exec(line) ?? [];
      return NODE_ID.test(id) ? [testOf(splitId(id)[0], OUTCOMES[word] ?? 'failed')] : [];
    });
    const skippedWhole = figure(progress.find((line) => /collected \d+ items? \//.test(line)) ?? '', 'skipped');
    const less = (count: number, twice: number): number => Math.max(0, count - twice);
    const stated: Totals = {
      passed: less(figure(summary, 'passed'), teardowns.passed),
      failed: less(figure(summary, 'failed', 'error', 'errors'), unloaded.length + teardowns.failed),
      skipped: less(figure(summary, 'skipped', 'xfailed', 'xpassed'), skippedWhole + teardowns.skipped),
    };
    const all = withSubtests(tests, short);
    const counted = totalsOf(all);
    // Skips and failures are not compared one by one: xdist and subtests add some that belong to no test.
    const named = tests.length > 0 && totalsOf(tests).passed === stated.passed && !counted.failed === !stated.failed;
    const unseenSkips = named ? less(stated.skipped + skippedWhole, counted.skipped) : skippedWhole;
    const barren = [...unloaded, ...skippedModules(short, unseenSkips, tests)];
    const told = explained(named || !listed.length ? all : listed, ({ name }) =>
      gist(errors.get(name.replace(/::(?=\w+(?:\[|$))/, '.')) ?? []),
    );
    return { end, reading: { source: 'pytest', tests: told, barren, stated, ...(named && { named }) } };
  },
};

const UNITTEST_SUMMARY = /^Ran (\d+) tests? in [\d.]+s$/;
const CASE = /^([\w.]+) \(([\w.]+)\)(?: \.\.\.|$)/;
const FIRST_CASE = /^(?:test\w*|setUp\w+|[\w.]+(?= \(unittest\.)) \([\w.]+\)/;
const RULE = /^={70}$/;
const FAILURE = /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): ([\w.]+) \(([\w.]+)\)/;
const FIXTURE = /\.(?:setUp|tearDown)(?:Class|Module)$/;
const LOADER_CASE = /^unittest\.loader\.(?:_FailedTest|ModuleSkipped)\./;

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
    UNITTEST_SUMMARY.test(text.line(at)) ||
    (FIRST_CASE.test(text.line(at)) && `${text.line(at)}${text.line(at + 1)}`.includes(' ...')) ||
    (RULE.test(text.line(at)) && FAILURE.test(text.line(at + 1))),

  read({ text, at }) {
    const summaryAt = text.find(UNITTEST_SUMMARY, at);
    const lines = text.slice(at, summaryAt);
    const [started, failures] = [startedIn(lines), failuresIn(lines)];
    const finished = summaryAt < text.length;
    const ids = [...new Set([...started.keys(), ...failures.keys()])];
    const tests: TestOutcome[] = [];
    const barren: BarrenFile[] = [];
    for (const id of ids) {
      const [traceback, skip] = [failures.get(id), started.get(id)];
      const module = id.replace(LOADER_CASE, '');
      if (module !== id)
        barren.push(traceback ? broken(module, causeIn(traceback)) : empty(module, gist([skip ?? ''])));
      else if (!finished && id === ids.at(-1)) tests.push(cutShort(null, id));
      else tests.push(test(id, null, traceback ? 'failed' : skip ? 'skipped' : 'passed', causeIn(traceback ?? [])));
    }
    if (!finished) return { end: summaryAt, reading: { source: 'unittest', tests, barren } };

    const ran = Number(UNITTEST_SUMMARY.exec(text.line(summaryAt))?.[1]);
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
