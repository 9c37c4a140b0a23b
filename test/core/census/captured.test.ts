import { describe, expect, it } from 'vitest';
import { CAPTURES, fromOutput, fromReports, namesIn, outline } from './captures.ts';

const NODE = { broken: '1/0/0 broken node/calc.test.js', exit: '1/0/0 empty node/calc.test.js' };
// Only TAP tells a suite with no tests from a test.
const NODE_SPEC = { ...NODE, green: '5/0/2', red: '4/1/2' };
const MOCHA = { broken: '0/0/0 broken (test files)', exit: null };
const VITEST = '1/0/0 broken vitest/calc.test.js';
const PYTEST = { green: '4/0/2', red: '3/1/2', broken: '0/0/0 broken test_calc.py', exit: '0/1/0' };
const PYTEST_SWITCHED = { ...PYTEST, skip: '1/0/0 empty calc.py' };
const PYTEST_TOTALS = { ...PYTEST, green: '4/0/2?', red: '3/1/2?' };
const GO = {
  green: '4/0/1',
  red: '3/1/1',
  broken: '1/0/0 broken example.com/m/calc',
  exit: '1/0/0 empty example.com/m/calc',
  panic: '2/1/0',
};

/** The `noisy` case is the `red` one with lookalike lines printed, and so reads the same unless it is given. */
const EXPECTED = {
  'node-tap': { ...NODE, green: '4/0/2', red: '3/1/2' },
  'node-spec': NODE_SPEC,
  'node-junit': NODE_SPEC,
  // Tape gives printed lines no mark, and dies of the error.
  tape: { green: '3/0/1', red: '2/1/1', noisy: '2/1/0', broken: null, exit: null },
  // So it is with tap, which also repeats the point of a test that throws.
  tap: {
    green: '2/0/1',
    red: '1/1/1',
    noisy: '1/4/0',
    broken: '0/0/0 broken tap/calc.js',
    exit: '0/0/0 empty tap/calc.js',
  },
  bats: { green: '2/0/1', red: '1/1/1', broken: '1/1/1', exit: '1/1/1' },
  jest: { green: '3/0/1?', red: '2/1/1?', broken: '1/0/0? broken jest/calc.test.js', exit: null },
  'jest-verbose': { green: '3/0/1', red: '2/1/1', broken: '1/0/0 broken jest/calc.test.js', exit: null },
  mocha: { ...MOCHA, green: '3/0/1', red: '2/1/1' },
  'mocha-dot': { ...MOCHA, green: '3/0/1?', red: '2/1/1?' },
  vitest: { green: '3/0/1?', red: '2/1/1?', broken: VITEST.replace(' ', '? '), exit: VITEST.replace(' ', '? ') },
  'vitest-verbose': { green: '3/0/1', red: '2/1/1', broken: VITEST, exit: VITEST },
  'vitest-junit': { green: '3/0/1', red: '2/1/1', broken: VITEST, exit: VITEST },
  pnpm: { green: '7/0/3', red: '5/2/3', broken: `${NODE.broken} broken (test files)`, exit: NODE.exit },
  pytest: PYTEST_SWITCHED,
  'pytest-q': PYTEST_SWITCHED,
  'pytest-s': { ...PYTEST_SWITCHED, noisy: '3/1/2?' },
  'pytest-xdist': { ...PYTEST_SWITCHED, broken: '1/0/0 broken test_calc.py', exit: '3/1/2' },
  'pytest-plain': { ...PYTEST_TOTALS, skip: '1/0/0?' },
  'pytest-plain-q': { ...PYTEST_TOTALS, exit: null, skip: '1/0/1?' },
  'pytest-plain-v': { ...PYTEST, skip: '1/0/0' },
  'pytest-junit': { ...PYTEST, broken: '0/0/0 broken test_calc', exit: null, skip: '1/0/0 empty test_calc' },
  unittest: { green: '3/0/2?', red: '1/2/2?', broken: '1/0/0? broken unit_calc', exit: null, skip: '1/0/1?' },
  'unittest-v': {
    green: '3/0/2',
    red: '1/2/2',
    broken: '1/0/0 broken unit_calc',
    exit: '0/1/0',
    skip: '1/0/0 empty unit_calc',
  },
  go: GO,
  'go-cached': GO,
  'go-json': GO,
  'go-plain': { green: null, red: '0/1/0?', broken: '0/0/0? broken example.com/m/calc', exit: null, panic: '0/1/0?' },
  cargo: { green: '4/0/1', red: '1/1/1', broken: '0/0/0 broken calc', exit: '3/1/1' },
  'cargo-q': { green: '4/0/1?', red: '1/1/1?', broken: '0/0/0 broken calc', exit: '2/1/0?' },
  nextest: { green: '3/0/1', red: '2/1/1', broken: '0/0/0 broken calc', exit: '2/0/2' },
  deno: {
    green: '3/0/1',
    red: '2/1/1',
    broken: '1/0/0 broken deno/calc.test.js',
    exit: '1/0/0 empty deno/calc.test.js',
  },
  bun: { green: '3/0/1', red: '2/1/1', broken: '1/0/0 broken jest/calc.test.js', exit: null },
  surefire: { green: '3/0/1?', red: '2/1/1?', broken: '0/0/0 broken src/main/java/Calc.java', exit: '0/0/0' },
  'surefire-junit': { green: '2/0/1', red: '1/1/1', broken: null, exit: null },
};

describe.each(Object.entries(CAPTURES))('%s', (capture, cases) => {
  const read = capture.includes('junit') ? fromReports : fromOutput;
  const expected = EXPECTED[capture.split('@')[0]];

  it('gives the totals and barren files of each case', () => {
    const found = Object.entries(cases).map(([title, text]) => [title, outline(read(text))]);
    expect(Object.fromEntries(found)).toEqual({ noisy: expected.red, ...expected });
  });

  it('names the failure as it names the pass, and explains it', () => {
    const [green, red] = [read(cases.green), read(cases.red)];
    const failure = red.tests.find(({ outcome }) => outcome === 'failed');
    expect(failure.name).toMatch(/adds$/);
    expect(failure.message).toMatch(/3|4|equal/);
    if (green?.named) expect(green.tests).toContainEqual({ ...failure, outcome: 'passed', message: '' });
  });

  it('gives the cause when a file does not load', () => {
    for (const { cause } of read(cases.broken)?.barren ?? []) {
      expect(cause).toMatch(capture.startsWith('node-junit') ? /test failed/ : /missing/);
    }
  });

  it('holds no machine path', () => {
    expect(Object.values(cases).join()).not.toMatch(/\/(?:tmp|usr|home|root|work)\//);
  });
});

it.each([
  ['node-tap@24', ['calc > adds', 'calc > with zero > keeps #1', 'parent > child', 'shouts']],
  ['tape@5.11', ['calc > adds', 'calc > should be strictly equal', 'text > should be strictly equal']],
  ['jest-verbose@30.5', ['calc > adds', 'calc > with zero > keeps #1', 'shouts']],
  ['mocha@12.0', ['calc > adds', 'calc > with zero > keeps #1', 'shouts']],
  ['vitest-verbose@4', ['calc > adds', 'calc > with zero > keeps #1', 'shouts']],
  ['pytest-xdist@9.1', ['TestCalc::test_adds', 'test_keeps[a - b]', 'test_keeps[c::d PASSED]', 'test_shouts']],
  ['go@1.26', ['TestCalc/adds', 'TestCalc/keeps', 'TestFirst', 'TestShouts']],
  ['cargo@1.95', ['shouts', 'src/lib.rs - add', 'tests::adds', 'tests::refuses']],
])('%s names its leaves, without durations or line numbers', (capture, names) => {
  expect(namesIn(fromOutput(CAPTURES[capture].green), 'passed').sort()).toEqual(names);
});

describe('one command with several runs', () => {
  const outputs = Object.entries(CAPTURES)
    .filter(([capture]) => !/junit|pnpm|go-plain/.test(capture))
    .flatMap(([capture, { green, red }]) => [
      [`${capture} green`, green],
      [`${capture} red`, red],
    ])
    .map(([title, text]) => ({ title, text, totals: Object.values(fromOutput(text).totals) }));

  it('adds up, for every pair in either order', () => {
    const wrong = outputs.flatMap((first) =>
      outputs
        .filter((second) => {
          const both = fromOutput(`${first.text}\n> b@1.0.0 test\n> run\n\n${second.text}`);
          return Object.values(both.totals).some((count, at) => count !== first.totals[at] + second.totals[at]);
        })
        .map((second) => `${first.title}, ${second.title}`),
    );
    expect(wrong).toEqual([]);
  });

  it('reads the same in colour and with Windows line ends', () => {
    for (const { text } of outputs) {
      const dressed = text.replace(/^.+$/gm, '\u001b[32m$&\u001b[0m').replaceAll('\n', '\r\n');
      expect(fromOutput(dressed)).toEqual(fromOutput(text));
    }
  });
});
