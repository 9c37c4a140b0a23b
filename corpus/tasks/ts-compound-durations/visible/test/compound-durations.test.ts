import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseDuration } from '../src/duration';

test('reads hours and minutes', () => {
  assert.equal(parseDuration('1h30m'), 90);
});
