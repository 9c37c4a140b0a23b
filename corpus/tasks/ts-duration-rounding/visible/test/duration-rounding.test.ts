import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatDuration } from '../src/duration';

test('carries into the hours', () => {
  assert.equal(formatDuration(119.6), '2h');
});
