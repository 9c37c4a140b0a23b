import { parseXml, XmlElement } from '@rgrove/parse-xml';
import * as Either from 'effect/Either';
import type { BarrenFile, TestOutcome } from '../census.ts';
import { broken, causeIn, empty, gist, type Reading, test } from '../format.ts';
import { within } from '../outline.ts';
import { withoutColour } from '../transcript.ts';
import { isTestFile } from './node-summary.ts';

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
export function readJunit(xml: string): Reading | null {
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
