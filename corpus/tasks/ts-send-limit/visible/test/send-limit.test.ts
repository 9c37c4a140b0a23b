import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as tick } from 'node:timers/promises';
import { sendAll } from '../src/sync';
import { task } from './support';

test('keeps to the limit', async () => {
  let [active, most] = [0, 0];
  const send = async () => {
    most = Math.max(most, ++active);
    await tick();
    active--;
  };
  await sendAll([task('a'), task('b'), task('c'), task('d')], send, 2);
  assert.equal(most, 2);
});
