import assert from 'node:assert/strict';
import { test } from 'node:test';
import { byUrgency } from '../src/task';
import { ids, task } from './support';

test('puts undated tasks last within their priority, in their order', () => {
  const tasks = [
    task('later', { priority: 2, due: '2020-01-01' }),
    task('z'),
    task('may', { due: '2024-05-01' }),
    task('a'),
    task('april', { due: '2024-04-01' }),
  ];
  assert.equal(ids(byUrgency(tasks)), 'april may z a later');
});

test('leaves its argument alone', () => {
  const tasks = [task('b', { priority: 0 }), task('a', { priority: -1 })];
  assert.deepEqual([ids(byUrgency(tasks)), ids(tasks)], ['a b', 'b a']);
});
