import { parseXml, XmlElement } from '@rgrove/parse-xml';
import * as Either from 'effect/Either';
import type { BarrenFile, TestOutcome } from './census.ts';
import {
  broken,
  causeIn,
  cutShort,
  empty,
  type Format,
  gist,
  type RunReport,
  test,
  within,
  withoutColour,
} from './format.ts';
import { isTestFile } from './node-test.ts';

const childrenOf = ({ children }: XmlElement): ReadonlyArray<XmlElement> =>
  children.filter((child) => child instanceof XmlElement);

const linesOf = ({ attributes, text }: XmlElement): ReadonlyArray<string> =>
  (text.trim() || (attributes.message ?? '')).split('\n');

function readCase(element: XmlElement, suites: string, suiteFile: string | null): TestOutcome | BarrenFile {
  const { name = '', classname = '', file = suiteFile, status } = element.attributes;
  const marks = childrenOf(element);
  const failure = marks.find((it) => it.name === 'failure' || it.name === 'error');
  const skip = marks.find((it) => it.name === 'skipped');
  const { message = '' } = (failure ?? skip)?.attributes ?? {};
  if (message === 'collection skipped') return empty(file ?? name, gist(skip ? linesOf(skip) : []));
  // Pytest, Node and vitest each report a file that gave no test as a case.
  if (
    message === 'collection failure' ||
    (isTestFile(name) && (classname === name || (classname === 'test' && !suites)))
  ) {
    return failure ? broken(file ?? name, causeIn(linesOf(failure).map((it) => it.replace(/^E /, '')))) : empty(name);
  }
  const classIsFile = /\.[cm]?[jt]sx?$/.test(classname);
  // Node gives every case the class `test`, and nests suites instead.
  const owner = classIsFile ? '' : classname && classname !== 'test' ? classname : suites;
  const skipped = skip || /^(?:skipped|disabled|notrun)$/.test(status ?? '');
  const outcome = skipped && (!failure || skip?.attributes.type === 'todo') ? 'skipped' : failure ? 'failed' : 'passed';
  const told = failure ? gist(message ? message.split('\n') : linesOf(failure)) : '';
  return test(owner === name ? name : within(owner, name), classIsFile ? classname : file, outcome, told);
}

function* casesIn(parent: XmlElement, suites: string, file: string | null): Generator<TestOutcome | BarrenFile> {
  const isSuite = parent.name === 'testsuite';
  const name = isSuite ? within(suites, parent.attributes.name ?? '') : suites;
  const own = parent.attributes.file ?? file;
  for (const child of childrenOf(parent)) {
    if (child.name === 'testcase') yield readCase(child, name, own);
    else if (/^testsuites?$/.test(child.name)) yield* casesIn(child, name, own);
  }
}

/** `null` unless the text is a well-formed JUnit report. */
export function readJunit(xml: string): RunReport | null {
  const found = Either.try(() => {
    const { root } = parseXml(withoutColour(xml).trimStart());
    return root && /^testsuites?$/.test(root.name) ? [...casesIn(root, '', null)] : null;
  }).pipe(Either.getOrNull);
  if (!found) return null;
  return {
    source: 'JUnit XML',
    tests: found.filter((it) => 'outcome' in it),
    barren: found.filter((it) => 'state' in it),
  };
}

const HEADER = /^(?:\[INFO\] )? T E S T S$/;
/** The lines for single classes go on to give the time. */
const SUMMARY = /^(?:\[\w+\] )?Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?$/;
const NOTHING = /^\[INFO\] (?:No tests to run|Tests are skipped)\.$/;
const UNCOMPILED = /^\[ERROR\] COMPILATION ERROR/;
const FAILURE = /^(?:\[ERROR\] )?(?!Tests run:)(\S.*?) (?:-- | )Time elapsed: [^<]{1,30}<<< (?:FAILURE|ERROR)!$/;

/** Surefire 2 writes `method(Class)`, and Surefire 3 `Class.method`. */
function nameOf(title: string): string {
  const [, method, owner] = /^([^.(]+)\(([\w.$]+)\)$/.exec(title) ?? [];
  return method && owner ? within(owner, method) : title.replace(/^([\w.$]+)\./, '$1 > ');
}

/** Maven's own output, which has totals and failures. The names of the rest are in its reports. */
export const surefire: Format = {
  piecewise: true,
  opens: (text, at) => [HEADER, SUMMARY, NOTHING, UNCOMPILED].some((it) => it.test(text.line(at))),

  read({ text, at }) {
    const source = 'Surefire';
    if (NOTHING.test(text.line(at))) return { end: at + 1, reading: { source, tests: [], barren: [] } };
    if (UNCOMPILED.test(text.line(at))) {
      const [, file = '(sources)', cause = ''] = /^\[ERROR\] ([^:]+):\[[\d,]+\] (.*)/.exec(text.line(at + 2)) ?? [];
      return { end: at + 1, reading: { source, tests: [], barren: [broken(file, gist([cause]))] } };
    }
    const [summaryAt, nextAt] = [text.find(SUMMARY, at), text.find(HEADER, at + 1)];
    if (summaryAt >= nextAt)
      return { end: nextAt, reading: { source, tests: [cutShort(null)], barren: [], named: false } };
    const tests = text.slice(at, summaryAt).flatMap((line, n, lines) => {
      const title = FAILURE.exec(line)?.[1];
      return title ? [test(nameOf(title), null, 'failed', gist(lines.slice(n + 1, n + 2)))] : [];
    });
    const [, ran = 0, failures = 0, errors = 0, skipped = 0] = (SUMMARY.exec(text.line(summaryAt)) ?? []).map(Number);
    const failed = failures + errors;
    const stated = { passed: Math.max(0, ran - failed - skipped), failed, skipped };
    return { end: summaryAt + 1, reading: { source, tests, barren: [], stated } };
  },
};
