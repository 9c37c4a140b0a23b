import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatDuration } from '../src/duration';

test('rounds at each boundary', () => {
  assert.deepEqual([59.4, 59.5, 60.4, 60.5, 1439.9].map((it) => formatDuration(it)), ['59m', '1h', '1h', '1h1m', '24h']);
});

test('writes zero', () => {
  assert.deepEqual([formatDuration(0), formatDuration(0.2)], ['0m', '0m']);
});
