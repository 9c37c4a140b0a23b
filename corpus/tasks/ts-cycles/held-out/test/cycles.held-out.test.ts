import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inOrder } from '../src/graph';
import { ids, task } from './support';

const plan = (waits: Record<string, string[]>) => Object.entries(waits).map(([id, after]) => task(id, { after }));

test('leaves out the way in and the side branches', () => {
  const tasks = plan({ start: ['a'], a: ['side', 'b'], side: [], b: ['c'], c: ['a'] });
  assert.throws(() => inOrder(tasks), { message: 'Cycle: a -> b -> c -> a' });
});

test('names a task that waits for itself', () => {
  assert.throws(() => inOrder(plan({ a: ['a'] })), { message: 'Cycle: a -> a' });
});

test('a diamond is no cycle', () => {
  assert.equal(ids(inOrder(plan({ d: ['b', 'c'], b: ['a'], c: ['a'], a: [] }))), 'a b c d');
});
