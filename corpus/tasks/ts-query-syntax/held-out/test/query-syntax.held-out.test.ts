import assert from 'node:assert/strict';
import { test } from 'node:test';
import { search } from '../src/query';
import { ids, task } from './support';

const tasks = [
  task('a', { title: 'Garden shed', tags: ['x'], done: true }),
  task('b', { title: 'Explain tag:x - briefly' }),
  task('c', { title: 'Re-roof the shed' }),
];

for (const [query, found] of [
  ['shed -"garden SHED"', 'c'],
  ['-is:done -roof', 'b'],
  ['"tag:x"', 'b'],
  ['"-roof"', 'c'],
  ['re-roof', 'c'],
  ['-', 'b c'],
  ['"the sh', 'c'],
  ['', 'a b c'],
]) {
  test(`searches for <${query}>`, () => assert.equal(ids(search(tasks, query)), found));
}
