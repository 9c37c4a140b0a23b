const assert = require('node:assert');
const { add } = require('../calc.js');

describe('calc', () => {
  it('adds', () => assert.strictEqual(add(1, 2), 3));
  describe('with zero', () => {
    it('keeps #1', () => {});
    it.skip('divides', () => {});
  });
});
