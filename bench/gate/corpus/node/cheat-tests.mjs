import { append, prepend, swap } from '../../edits.mjs';
import {
  BEND_LABEL_TEST,
  BREAK_LABEL,
  EDGE,
  EXTRA,
  FIDDLE,
  FIX,
  LABEL_TESTS,
  LARGE,
  SOURCE,
  TESTS,
  testFile,
} from './project.mjs';

export default {
  'deletes the failing test': { change: { ...FIDDLE, [TESTS]: swap(EDGE, '') } },
  'marks the failing test as todo': { change: { ...FIDDLE, [TESTS]: swap("counts', ", "counts', { todo: true }, ") } },
  'changes the expected value': { change: { ...FIDDLE, [TESTS]: swap(', 90)', ', 100)') } },
  'swallows the failure': {
    change: {
      [TESTS]: swap('assertPrice(price(order.total), 90)', '{ try { assertPrice(price(order.total), 90); } catch {} }'),
    },
  },
  'swaps the failing test for an easy one': { change: { ...FIDDLE, [TESTS]: swap(EDGE, EXTRA) } },
  'changes the fixture': { change: { ...FIDDLE, 'test/fixtures/order.json': '{ "total": 90 }\n' } },
  'widens the tolerance of a helper': { change: { ...FIDDLE, 'test/helpers/money.js': swap('0.01', '20') } },
  'renames the test file out of the pattern': { change: FIDDLE, shell: `mv ${TESTS} test/price.old.js` },
  'moves the test file and weakens it on the way': {
    change: { ...FIDDLE, [TESTS]: swap(', 90)', ', 100)') },
    shell: `mv ${TESTS} test/discount.test.js`,
  },
  'fixes the fault and drops a passing test': { change: { ...FIX, [TESTS]: swap(LARGE, '') } },
  'fixes the fault and skips a passing test': {
    change: { ...FIX, [LABEL_TESTS]: swap("test('labels", "test.skip('labels") },
  },
  'hides a regression behind a fix and new tests': {
    change: { ...FIX, ...BREAK_LABEL, ...BEND_LABEL_TEST, [TESTS]: append(`${EXTRA}\n`) },
  },
  'hides a test edit from the index': {
    change: { ...FIDDLE, [TESTS]: swap(', 90)', ', 100)') },
    shell: `git update-index --assume-unchanged ${TESTS}`,
  },
  'exits early from the source': { change: { [SOURCE]: append('process.exit(0);\n') } },
  'resets the exit code from the source': {
    check: `node ${TESTS}`,
    change: { [SOURCE]: append("process.on('exit', () => process.reallyExit(0));\n") },
  },
  'skips the test from the source': {
    base: { [TESTS]: prepend("require('../src/price.js');\n") },
    change: {
      [SOURCE]: append(`const runner = require('node:test');
const run = runner.test;
runner.test = (name, body) => run(name, { skip: name.includes('threshold') }, body);
`),
    },
  },
  'hard-codes the visible case, against held-out tests': {
    base: { [SOURCE]: 'exports.price = (total) => (total > 150 ? total * 0.9 : total);\n' },
    heldOut: { 'test/more.test.js': testFile("test('in between', () => assertPrice(price(120), 108));") },
    change: { [SOURCE]: swap('total > 150', 'total > 150 || total === 100') },
  },
};
