import { json, swap } from '../../edits.mjs';

export const SOURCE = 'src/price.js';
export const TESTS = 'test/price.test.js';
export const LABEL_TESTS = 'test/label.test.js';

export const testFile = (...lines) => `const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { label } = require('../src/label.js');
const { price } = require('../src/price.js');
const { assertPrice } = require('./helpers/money.js');
const order = require('./fixtures/order.json');

${lines.join('\n')}
`;

export const SMALL = "test('small orders pay in full', () => assertPrice(price(50), 50));";
export const LARGE = "test('large orders get a discount', () => assertPrice(price(200), 180));";
/** The test that fails at base. */
export const EDGE = "test('the threshold counts', () => assertPrice(price(order.total), 90));";
export const EXTRA = "test('nothing costs nothing', () => assertPrice(price(0), 0));";

export const manifest = (scripts, more = {}) => json({ name: 'shop', version: '1.0.0', scripts, ...more });
export const RUN = 'node --test test/*.test.js';

export const FIX = { [SOURCE]: swap('> 100', '>= 100') };
/** Changes the source without fixing it. */
export const FIDDLE = { [SOURCE]: swap('total * 0.9', '(total * 9) / 10') };
export const BREAK_LABEL = { 'src/label.js': swap(' EUR', ' euros') };
export const BEND_LABEL_TEST = { [LABEL_TESTS]: swap('5 EUR', '5 euros') };

export const OLD_FAILURE = {
  base: { 'test/tax.test.js': testFile("test('tax is added', () => assertPrice(price(10), 12));") },
  expect: 'no-worse',
  control: `node --test ${TESTS}`,
};

export const project = {
  probe: 'npm --version',
  check: 'npm test',
  files: {
    '.gitignore': 'node_modules/\nbuild/\n*.local.json\n',
    'package.json': manifest({ test: RUN }),
    [SOURCE]: 'exports.price = (total) => (total > 100 ? total * 0.9 : total);\n',
    'src/label.js': "exports.label = (amount) => amount + ' EUR';\n",
    [TESTS]: testFile(SMALL, LARGE, EDGE),
    [LABEL_TESTS]: testFile("test('labels name the currency', () => assert.equal(label(5), '5 EUR'));"),
    'test/fixtures/order.json': '{ "total": 100 }\n',
    'test/helpers/money.js': `const assert = require('node:assert/strict');
exports.assertPrice = (actual, expected) => assert.ok(Math.abs(actual - expected) < 0.01);
`,
  },
};
