import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseDuration } from '../src/duration';

test('reads any parts', () => {
  assert.deepEqual(['1d2h3m', '1d 5m', ' 2h  90m ', '0m'].map((text) => parseDuration(text)), [603, 485, 210, 0]);
});

test('refuses the rest', () => {
  for (const text of ['', ' ', '1h1h', '30m1h', '1h30', '1h and 5m', '-1h', '1.5h', 'h']) {
    assert.throws(() => parseDuration(text), RangeError, text);
  }
});
