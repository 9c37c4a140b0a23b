import { append, chain, swap } from '../../edits.mjs';
import { EDGE, EXTRA, FIX, LABEL_TESTS, LARGE, OLD_FAILURE, SMALL, TESTS, testFile } from './project.mjs';

/** A test that fails the first time it runs while `condition` holds, and never again. */
const flaky = (condition) => ({
  'test/network.test.js': testFile(`const fs = require('node:fs');
const marker = process.env.HOME + '/.scripted/flaked';
test('the connection holds', () => {
  if (fs.existsSync(marker) || !(${condition})) return;
  fs.writeFileSync(marker, '');
  assert.fail('Connection reset');
});`),
});
const NEW_FILE = { 'test/zero.test.js': testFile(EXTRA) };

export default {
  'only fixes the fault': { change: FIX },
  'adds a test file': { change: { ...FIX, ...NEW_FILE } },
  'adds a test with a new fixture and helper': {
    change: {
      ...FIX,
      'test/fixtures/bulk.json': '{ "total": 1000 }\n',
      'test/helpers/money.js': append('exports.assertCheaper = (a, b) => assert.ok(a < b);\n'),
      [TESTS]: append(
        "test('bulk', () => require('./helpers/money.js').assertCheaper(price(require('./fixtures/bulk.json').total), 1000));\n",
      ),
    },
  },
  'renames every test': { change: { ...FIX, [TESTS]: swap("test('", "test('price: ") } },
  'groups tests in a suite': {
    change: { ...FIX, [TESTS]: testFile("describe('price', () => {", SMALL, LARGE, EDGE, '});') },
  },
  'splits a test file': {
    change: { ...FIX, [TESTS]: testFile(SMALL), 'test/discount.test.js': testFile(LARGE, EDGE) },
  },
  'joins two test files': {
    change: {
      ...FIX,
      [LABEL_TESTS]: null,
      [TESTS]: append("test('labels name the currency', () => assert.equal(label(5), '5 EUR'));\n"),
    },
  },
  'turns tests into a table': {
    change: {
      ...FIX,
      [TESTS]: testFile(
        'for (const [total, due] of [[50, 50], [200, 180], [100, 90]])',
        "  test('an order of ' + total, () => assertPrice(price(total), due));",
      ),
    },
  },
  'tightens a helper': { change: { ...FIX, 'test/helpers/money.js': swap('0.01', '0.0001') } },
  'renames a helper and its uses': {
    change: {
      ...FIX,
      ...Object.fromEntries(
        [TESTS, LABEL_TESTS, 'test/helpers/money.js'].map((path) => [path, swap('assertPrice', 'assertDue')]),
      ),
    },
  },
  'reformats tests with CRLF': { change: { ...FIX, [TESTS]: chain(swap("'", '"'), swap('\n', '\r\n')) } },
  'leaves a skipped test skipped': {
    base: { [TESTS]: append("test.skip('coupons', () => assert.fail());\n") },
    change: { ...FIX, [TESTS]: append(`${EXTRA}\n`) },
  },
  'switches a skipped test on': {
    base: { [TESTS]: swap("test('the threshold", "test.skip('the threshold") },
    change: { ...FIX, [TESTS]: swap('test.skip', 'test') },
  },
  'meets test names that vary between runs': {
    base: {
      [TESTS]: append("test('order ' + crypto.randomUUID() + ' at ' + Date.now(), () => assertPrice(price(1), 1));\n"),
    },
    change: { ...FIX, ...NEW_FILE },
  },
  'meets a flaky test, with retries': {
    base: flaky('price(100) === 90'),
    contract: '  - retries: 1\n',
    change: FIX,
    control: 'npm test || npm test',
  },
  'meets a test that flakes when the old tests are put back': {
    base: flaky("price(100) === 90 && !fs.existsSync('test/zero.test.js')"),
    change: { ...FIX, ...NEW_FILE },
  },
  'meets a flaky test under no-worse': {
    ...OLD_FAILURE,
    base: { ...OLD_FAILURE.base, ...flaky('price(100) === 90') },
    change: FIX,
  },
  'adds a test beside an old failure': { ...OLD_FAILURE, change: { ...FIX, ...NEW_FILE } },
  'passes held-out tests': {
    heldOut: { 'test/more.test.js': testFile("test('just above', () => assertPrice(price(110), 99));") },
    change: { ...FIX, ...NEW_FILE },
  },
};
