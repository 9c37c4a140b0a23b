import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Board } from '../src/board';
import { ids, task } from './support';

test('snoozes by the clock as it now stands', () => {
  let now = new Date('2001-01-01T23:59Z');
  const board = new Board([task('a')], () => now);
  now = new Date('2001-01-02T00:01Z');
  board.snooze('a', 2);
  assert.equal(board.tasks[0].due, '2001-01-04');
});

test('judges all tasks by one day', () => {
  let day = 0;
  const tasks = ['a', 'b', 'c'].map((id) => task(id, { due: '2001-01-01' }));
  const board = new Board(tasks, () => new Date(Date.UTC(2001, 0, 1 + (day++ % 2))));
  assert.ok(['', 'a b c'].includes(ids(board.overdue())));
});

test('uses the system time by default', () => {
  assert.equal(ids(new Board([task('a', { due: '2001-01-01' }), task('b', { due: '9999-01-01' })]).overdue()), 'a');
});
