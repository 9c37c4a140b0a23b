import assert from 'node:assert/strict';
import { test } from 'node:test';
import { byUrgency } from '../src/task';
import { ids, task } from './support';

test('compares priorities as numbers', () => {
  assert.equal(ids(byUrgency([task('b', { priority: 10 }), task('a', { priority: 2 })])), 'a b');
});
