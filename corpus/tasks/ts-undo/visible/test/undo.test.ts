import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Board } from '../src/board';
import { ids, task } from './support';

test('undoes an addition', () => {
  const board = new Board([task('a')]);
  board.add(task('b'));
  assert.equal(board.undo(), true);
  assert.equal(ids(board.tasks), 'a');
});
