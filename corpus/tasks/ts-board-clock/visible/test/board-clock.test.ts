import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Board } from '../src/board';
import { ids, task } from './support';

test('is overdue by the given clock', () => {
  const tasks = [task('a', { due: '2001-01-01' }), task('b', { due: '2001-01-02' })];
  assert.equal(ids(new Board(tasks, () => new Date('2001-01-02T12:00Z')).overdue()), 'a');
});
