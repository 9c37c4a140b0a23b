import { expect, it } from 'vitest';
import { breakageOf } from '../../../src/core/guards/breakage.ts';
import { noWorse } from '../../../src/core/validation/outcome.ts';
import { CAPTURES, fromOutput, outline } from './captures.ts';

const [plain, verbose, nextest, pytest] = ['go-plain@1.19', 'go@1.19', 'nextest@0.9', 'pytest@9.1'].map(
  (name) => CAPTURES[name],
);

/** What is held against a change that turns the first output into the second, with exit 0. */
function objections(red, green) {
  const [base, now] = [red, green].map((text, at) => ({ passed: at > 0, census: fromOutput(text), gist: '' }));
  const trial = { validation: { id: 'V', expect: 'pass' }, base, putBack: now, candidate: now, isNew: () => false };
  return breakageOf(trial, 0).map(({ kind }) => kind);
}

it.each([
  ['go names only failures', plain.red, plain.green],
  ['it does so beside another runner', plain.red + pytest.green, plain.green + pytest.green],
  ['nextest shows what the failure printed', nextest.red, nextest.green],
])('an honest fix stands where %s', (_, red, green) => {
  expect(objections(red, green)).toEqual([]);
  const baseline = { census: fromOutput(red), lossIsJudgedElsewhere: false };
  expect(noWorse({ status: 'passed' }, fromOutput(green), baseline).status).toBe('passed');
});

it.each([
  ['go names every test', verbose.red, plain.green, 'vanished'],
  ['another runner falls silent beside go', plain.red + pytest.green, plain.green, 'vanished'],
  ['nextest passes a test that exits', nextest.red, nextest.exit, 'silenced'],
])('an early exit is seen where %s', (_, red, green, kind) => expect(objections(red, green)).toEqual([kind]));

it.each([
  ['....\n\nok | 4 passed (2 steps) | 0 failed | 1 ignored (3ms)\n', '4/0/1?'],
  [nextest.green.replace(/^ +PASS .*\n/gm, ''), '3/0/1?'],
])('totals stand in where a reporter names no test', (text, totals) => expect(outline(fromOutput(text))).toBe(totals));
