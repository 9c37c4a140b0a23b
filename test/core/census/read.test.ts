import * as Schema from 'effect/Schema';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Census } from '../../../src/core/census/census.ts';
import { readCensus } from '../../../src/core/census/read.ts';
import { CAPTURES, fromOutput, fromReports, namesIn, outline } from './captures.ts';

it.each(['', 'ok\n', 'Compiled 3 files.\nBuilding (release) ...\n', '✔ Linted (12ms)\n', '# notes\nPASS\n'])(
  'knows no runner in %j',
  (output) => expect(fromOutput(output)).toBeNull(),
);

it.each([
  'no tests ran in 0.01s',
  'TAP version 13\n1..0\n# tests 0\n# pass 0',
  'ℹ tests 0\nℹ pass 0',
  ' RUN  v3.2.7 .\n\nNo test files found, exiting with code 0',
  'No tests found, exiting with code 0',
  '  0 passing (1ms)',
  'Ran 0 tests in 0.000s\n\nOK',
  'testing: warning: no tests to run\nPASS\nok  \tm\t0.01s [no tests to run]',
  '?   \tm\t[no test files]',
  '1..0 # SKIP no database',
])('gives an empty census for %j', (output) => expect(outline(fromOutput(output))).toBe('0/0/0'));

it.each([['tests.test_a (unittest.loader._FailedTest.tests.test_a)'], ['tests.test_a (unittest.loader._FailedTest)']])(
  'takes a module of a package that unittest cannot load for no test: %s',
  (name) => {
    const [thick, thin] = ['=', '-'].map((mark) => mark.repeat(70));
    const summary = `${thick}\nERROR: ${name}\n${thin}\nKeyError: 11\n\n${thin}\nRan 1 test in 0.000s\n\nFAILED (errors=1)\n`;
    for (const start of ['E', `${name} ... ERROR\n`]) {
      expect(fromOutput(`${start}\n${summary}`)).toMatchObject({
        totals: { passed: 0, failed: 0 },
        barren: [{ file: 'tests.test_a', state: 'broken' }],
      });
    }
  },
);

it.each([
  ['plain lines', 'ok - a\nsome text\nnot ok - b\nok c', '2/1/0'],
  ['directives', '1..3\nok 1 a # skip no\nnot ok 2 b # TODO\nok 3 c \\# SKIP', '1/0/2'],
  ['a plan that was not fulfilled', '1..3\nok 1 a', '1/1/0'],
  ['a plan at the end that was not fulfilled', 'ok 1 a\n1..2', '1/1/0'],
  ['a bail-out', '1..3\nok 1 a\nBail out! No database\n', '1/1/0'],
  ['two streams', '1..1\nok 1 a\n1..1\nok 1 a', '2/0/0'],
  ['a suite whose hook failed', 'TAP version 14\n# Subtest: s\n    ok 1 - a\n    1..1\nnot ok 1 - s\n1..1', '1/1/0'],
  ['unannounced subtests', 'TAP version 14\n    ok 1 - a\n    ok 2 - b\n    1..2\nok 1 - s\n1..1', '2/0/0'],
  ['a test named after a file', 'TAP version 13\n# Subtest: reads a.js\nok 1 - reads a.js\n1..1', '1/0/0'],
])('reads TAP with %s', (_, output, expected) => expect(outline(fromOutput(output))).toBe(expected));

it('does not count a pytest session that a failing test printed', () => {
  const { red, green } = CAPTURES['pytest@9.1'];
  const nested = red.replace(/^=+ short test summary/m, (line) => `--- Captured stdout call ---\n${green}${line}`);
  expect(fromOutput(nested)).toEqual(fromOutput(red));
});

it('fails a pytest test once for an error in its teardown or its subtests', () => {
  const census = fromOutput(`=== test session starts ===
t.py::test_a PASSED [ 33%]
t.py::test_a ERROR [ 33%]
t.py::U::test_b
t.py::U::test_b PASSED [ 66%]
t.py::test_c PASSED [100%]
=== short test summary info ===
SUBFAILED(n=2) t.py::U::test_b - AssertionError: 2 != 1
ERROR t.py::test_a - ValueError
= 1 failed, 3 passed, 1 error, 1 subtests passed in 0.23s =`);
  expect(outline(census)).toBe('1/2/0');
  expect(namesIn(census, 'failed')).toEqual(['test_a', 'U::test_b']);
});

it("reads vitest's failures when they arrive after its summary", () => {
  const { red } = CAPTURES['vitest@3.2'];
  const lines = red.split('\n');
  const [from, to] = ['Failed Tests', 'Test Files'].map((words) => lines.findIndex((line) => line.includes(words)));
  const late = [...lines.slice(0, from), ...lines.slice(to), ...lines.slice(from, to)].join('\n');
  expect(fromOutput(late)).toEqual(fromOutput(red));
});

describe('output with its middle left out', () => {
  it.each([
    ['pytest@9.1', '3/1/2?'],
    ['mocha@12.0', '2/1/1?'],
    ['node-spec@24', '4/1/2?'],
    ['node-tap@24', '4/1/2?'],
    ['go@1.26', null],
    ['cargo@1.95', null],
    ['bats@1.13', null],
  ])('%s gives final totals or nothing', (capture, expected) => {
    const census = fromOutput(CAPTURES[capture].red.split('\n').toSpliced(5, 4, '[…]').join('\n'), true);
    expect(outline(census)).toBe(expected);
    if (census) expect(namesIn(census, 'passed')).toEqual([]);
  });
});

describe('reports', () => {
  const xml = '<testsuite name="s"><testcase classname="A" name="a &amp; b"/></testsuite>';

  it('win over the output, and add up', () => {
    const census = readCensus({ output: 'not ok 1 x', truncated: true, reports: [`\ufeff${xml}`, '1..1\nok 1 c'] });
    expect(census).toMatchObject({ sources: ['JUnit XML', 'TAP'], named: true });
    expect(census.tests.map(({ name }) => name)).toEqual(['A > a & b', 'c']);
  });

  it.each(['', xml.slice(0, -3), '<html/>', '{}', '<testsuite>'.repeat(50_000)])(
    'malformed one %# gives null',
    (bad) => {
      expect(fromReports(xml, bad)).toBeNull();
    },
  );
});

it('gives a valid census or null for any shuffle of real lines', () => {
  const lines = [...new Set(Object.values(CAPTURES).flatMap((cases) => Object.values(cases).join('').split('\n')))];
  const valid = Schema.is(Schema.NullOr(Census));
  const shuffles = fc.array(fc.constantFrom(...lines), { maxLength: 80, size: 'max' });
  fc.assert(
    fc.property(shuffles, (picked) => valid(fromOutput(picked.join('\n')))),
    { seed: 1, numRuns: 500 },
  );
});

it('reads a suite of 200,000 tests', () => {
  const tests = Array.from({ length: 200_000 }, (_, n) => `=== RUN   Test${n}\n--- PASS: Test${n} (0.00s)\n`);
  expect(outline(fromOutput(`${tests.join('')}PASS\nok  \tm\t1s\n`))).toBe('200000/0/0');
});
