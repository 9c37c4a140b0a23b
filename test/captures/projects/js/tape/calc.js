const test = require('tape');
const { add } = require('../calc.js');

test('calc', (t) => {
  t.equal(add(1, 2), 3, 'adds');
  t.equal(0, 0);
  t.skip('divides');
  t.end();
});
test('text', (t) => {
  t.equal('A', 'A');
  t.end();
});
