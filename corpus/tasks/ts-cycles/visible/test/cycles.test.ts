import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inOrder } from '../src/graph';
import { task } from './support';

test('names a cycle of two', () => {
  const tasks = [task('a', { after: ['b'] }), task('b', { after: ['a'] })];
  assert.throws(() => inOrder(tasks), { name: 'RangeError', message: 'Cycle: a -> b -> a' });
});
