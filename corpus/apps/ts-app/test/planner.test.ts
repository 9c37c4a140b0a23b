import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Board } from '../src/board';
import { addWorkingDays } from '../src/calendar';
import { toCsv } from '../src/csv';
import { formatDuration, parseDuration } from '../src/duration';
import { inOrder } from '../src/graph';
import { search } from '../src/query';
import { sendAll } from '../src/sync';
import { byUrgency } from '../src/task';
import { ids, task } from './support';

test('reads and writes durations', () => {
  assert.equal(parseDuration('2d'), 960);
  assert.equal(formatDuration(90), '1h30m');
  assert.throws(() => parseDuration('soon'), RangeError);
});

test('puts a task after those that it waits for', () => {
  assert.equal(ids(inOrder([task('b', { after: ['a'] }), task('a')])), 'a b');
});

test('sorts by priority', () => {
  assert.equal(ids(byUrgency([task('b', { priority: 2 }), task('a')])), 'a b');
});

test('goes from Friday to Monday', () => {
  assert.equal(addWorkingDays('2024-03-01', 1), '2024-03-04');
});

test('exports CSV', () => {
  assert.equal(toCsv([task('a', { tags: ['x', 'y'] })]), 'id,title,estimate,tags\na,a,1h,x y\n');
});

test('searches by tag and title', () => {
  const tasks = [task('a', { title: 'Paint', tags: ['x'] }), task('b', { title: 'Paint' })];
  assert.equal(ids(search(tasks, 'paint tag:x')), 'a');
});

test('a finished task is not overdue', () => {
  const board = new Board([task('a', { due: '2000-01-01' }), task('b', { due: '2000-01-01' })]);
  board.finish('a');
  assert.equal(ids(board.overdue()), 'b');
});

test('sends every task', async () => {
  assert.deepEqual(await sendAll([task('a'), task('b')], async ({ id }) => id), ['a', 'b']);
});
