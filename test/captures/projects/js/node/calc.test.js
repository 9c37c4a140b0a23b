const assert = require('node:assert');
const { describe, it, test } = require('node:test');
const { add } = require('../calc.js');

describe('calc', () => {
  it('adds', () => assert.strictEqual(add(1, 2), 3));
  describe('with zero', () => {
    it('keeps #1', (t) => t.diagnostic('a note'));
    it.skip('divides', () => {});
  });
});
describe('nothing yet', () => {});
test('parent', async (t) => {
  await t.test('child', () => {});
});
test('later', { todo: true }, () => assert.fail('not yet'));
