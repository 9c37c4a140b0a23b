import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { BarrenFile, TestOutcome } from './census.ts';
import { broken, cutShort, empty, type Format, gist, type TestState, type Transcript, test } from './format.ts';

const PACKAGE = /^(ok {2}|FAIL|\? {3})\t(\S+)(.*)/;
const RUNNING = /^=== (RUN|CONT|NAME) +(\S+)$/;
const VERDICT = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/;
const OUTCOMES: Readonly<Record<string, TestState>> = { PASS: 'passed', FAIL: 'failed', SKIP: 'skipped' };

const opensCompilerErrors = (text: Transcript, at: number): boolean =>
  /^# \S+(?: \[\S+\])?$/.test(text.line(at)) && /^(?:vet: )?\S+\.go:\d|^# \[/.test(text.line(at + 1));

interface Case {
  /** `null` while it runs. */
  outcome: TestState | null;
  readonly log: string[];
}

/** The leaves among one package's tests. A parent counts only where it failed for a reason of its own. */
function testsIn(file: string, lines: ReadonlyArray<string>): TestOutcome[] {
  const verbose = lines.some((line) => RUNNING.test(line));
  const cases = new Map<string, Case>();
  let current: Case | undefined;
  for (const line of lines) {
    const [, step, running] = RUNNING.exec(line) ?? [];
    const [, word = '', ended] = VERDICT.exec(line) ?? [];
    if (running) {
      if (step === 'RUN' && !cases.has(running)) cases.set(running, { outcome: null, log: [] });
      current = cases.get(running);
    } else if (ended && (cases.has(ended) || (!verbose && word === 'FAIL'))) {
      current = cases.get(ended) ?? { outcome: null, log: [] };
      cases.set(ended, current);
      if (current.outcome !== 'failed') current.outcome = OUTCOMES[word] ?? null;
    } else if (!/^(?:=== |(?:FAIL|PASS)$|exit status )/.test(line)) current?.log.push(line);
  }
  const panic = gist(lines.filter((line) => line.startsWith('panic: ')));
  const parents = new Set<string>();
  const withFailedChild = new Set<string>();
  for (const [name, { outcome }] of cases) {
    // A subtest's own name may hold slashes.
    const parts = name.split('/', 16);
    for (let depth = 1; depth < parts.length; depth++) {
      const parent = parts.slice(0, depth).join('/');
      parents.add(parent);
      if (outcome === 'failed' || !outcome) withFailedChild.add(parent);
    }
  }
  return [...cases]
    .filter(
      ([name, { outcome }]) => !parents.has(name) || ((outcome ?? 'failed') === 'failed' && !withFailedChild.has(name)),
    )
    .map(([name, { outcome, log }]) =>
      outcome ? test(name, file, outcome, gist(log) || panic) : cutShort(file, name, gist(log) || undefined),
    );
}

/** Reads the text of `go test`, in which each package's output ends with a line of its own. */
function readPackages(lines: ReadonlyArray<string>) {
  const tests: TestOutcome[] = [];
  const barren: BarrenFile[] = [];
  const silent: BarrenFile[] = [];
  const complaints = gist(lines.filter((line) => /^(?:vet: )?\S+\.go:\d+:\d+: /.test(line)));
  let from = 0;
  for (const [at, line] of lines.entries()) {
    const [, verdict, file = '', remark = ''] = PACKAGE.exec(line) ?? [];
    if (!verdict) continue;
    const own = lines.slice(from, at);
    from = at + 1;
    const found = testsIn(file, own);
    for (const it of found) tests.push(it);
    if (verdict === 'FAIL' && !found.length) {
      barren.push(broken(file, (remark.includes('failed]') && complaints) || gist(own)));
    } else if (verdict === 'FAIL' && found.every(({ outcome }) => outcome !== 'failed')) {
      tests.push(cutShort(file, undefined, gist(own.slice(-6))));
    } else if (verdict.startsWith('ok') && !found.length && !remark.includes('[no tests to run]')) {
      silent.push(empty(file));
    }
  }
  const verbose = lines.some((line) => RUNNING.test(line));
  // Without -v, a package that passed looks the same as one that exited before its tests.
  if (!verbose && silent.length && !tests.length && !barren.length) return null;
  const named = verbose || !(silent.length || tests.length);
  return { source: 'go test', tests, barren: verbose ? [...barren, ...silent] : barren, named, failuresOnly: !named };
}

const opens = (text: Transcript, at: number): boolean =>
  PACKAGE.test(text.line(at)) ||
  ((/^(?:=== RUN |--- FAIL: |panic: |testing: warning: )/.test(text.line(at)) || opensCompilerErrors(text, at)) &&
    text.find(PACKAGE, at) < text.length);

export const go: Format = {
  piecewise: true,
  opensLate: true,
  opens,
  read({ text, at, opensAnother }) {
    let end = text.find(PACKAGE, at) + 1;
    // A package may print before its first test, so carry on unless another runner comes first.
    for (let next = end; next < text.length && (opens(text, next) || !opensAnother(next)); next++) {
      if (text.find(PACKAGE, next) === text.length) break;
      if (opens(text, next)) next = text.find(PACKAGE, next);
      if (PACKAGE.test(text.line(next))) end = next + 1;
    }
    return { end, reading: readPackages(text.slice(at, end)) };
  },
};

const EVENT = /^\{"(?:Time|Action|ImportPath)":".*"(?:Package|Action)":"/;

const Event = Schema.Struct({ Package: Schema.optional(Schema.String), Output: Schema.optional(Schema.String) });
const decode = Schema.decodeUnknownOption(Schema.parseJson(Event));

/** `go test -json` wraps the text of `-v`, with the packages interleaved. */
export const goJson: Format = {
  piecewise: true,
  opens: (text, at) => EVENT.test(text.line(at)),
  read({ text, at: start, since }) {
    // Before Go 1.24, build failures stay outside the events.
    const outputs = new Map([['', text.slice(since, start).map((line) => `${line}\n`)]]);
    let at = start;
    for (; EVENT.test(text.line(at)) || /^(?:# |FAIL\t|\S+\.go:\d|\t)/.test(text.line(at)); at++) {
      const line = text.line(at);
      const { Package = '', Output = '' } = EVENT.test(line)
        ? Option.getOrElse(decode(line), (): typeof Event.Type => ({}))
        : { Output: `${line}\n` };
      const output = outputs.get(Package) ?? [];
      outputs.set(Package, output);
      output.push(Output);
    }
    return { end: at, reading: readPackages([...outputs.values()].flat().join('').split('\n')) };
  },
};
