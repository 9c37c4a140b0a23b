import assert from 'node:assert/strict';
import { test } from 'node:test';
import { search } from '../src/query';
import { ids, task } from './support';

test('excludes a tag', () => {
  assert.equal(ids(search([task('a', { tags: ['x'] }), task('b')], '-tag:x')), 'b');
});

test('finds a phrase', () => {
  const tasks = [task('a', { title: 'garden shed' }), task('b', { title: 'shed garden' })];
  assert.equal(ids(search(tasks, '"garden shed"')), 'a');
});
