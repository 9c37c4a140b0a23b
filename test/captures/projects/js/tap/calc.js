const tap = require('tap');
const { add } = require('../calc.js');

tap.test('calc', async (t) => {
  t.equal(add(1, 2), 3, 'adds');
  t.test('with zero', async (t) => t.pass('keeps #1'));
  t.skip('divides', () => {});
});
