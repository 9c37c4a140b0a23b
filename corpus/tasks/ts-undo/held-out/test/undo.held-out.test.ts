import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Board } from '../src/board';
import { ids, task } from './support';

test('walks back and forth through every kind of change', () => {
  const board = new Board();
  const states = [structuredClone(board.tasks)];
  for (const change of [() => board.add(task('a')), () => board.snooze('a', 1), () => board.finish('a')]) {
    change();
    states.push(structuredClone(board.tasks));
  }
  for (const at of [2, 1, 0]) assert.deepEqual([board.undo(), board.tasks], [true, states[at]]);
  assert.equal(board.undo(), false);
  for (const at of [1, 2, 3]) assert.deepEqual([board.redo(), board.tasks], [true, states[at]]);
  assert.equal(board.redo(), false);
});

test('a new change ends the redo history', () => {
  const board = new Board();
  board.add(task('a'));
  board.undo();
  board.add(task('b'));
  assert.deepEqual([board.redo(), ids(board.tasks)], [false, 'b']);
});

test('a refused change is no change', () => {
  const board = new Board([task('a')]);
  board.add(task('b'));
  board.undo();
  assert.throws(() => board.add(task('a')));
  assert.throws(() => board.finish('z'));
  assert.deepEqual([board.undo(), board.redo(), ids(board.tasks)], [false, true, 'a b']);
});
