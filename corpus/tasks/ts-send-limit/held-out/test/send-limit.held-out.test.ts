import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as tick } from 'node:timers/promises';
import { sendAll } from '../src/sync';
import { task } from './support';

function start(limit?: number) {
  const sends = new Map<string, { resolve: (answer: string) => void; reject: (error: Error) => void }>();
  const tasks = [...'abcd'].map((id) => task(id));
  const result = sendAll(tasks, ({ id }) => new Promise((resolve, reject) => sends.set(id, { resolve, reject })), limit);
  const started = () => tick().then(() => [...sends.keys()].join(''));
  return { sends, result, started };
}

test('a slow send holds up no other, and the answers keep their order', async () => {
  const { sends, result, started } = start(2);
  for (const [expected, id] of [['ab', 'b'], ['abc', 'c'], ['abcd', 'd'], ['abcd', 'a']]) {
    assert.equal(await started(), expected);
    sends.get(id)?.resolve(id.toUpperCase());
  }
  assert.deepEqual(await result, ['A', 'B', 'C', 'D']);
});

test('starts nothing after a failure', async () => {
  const { sends, result, started } = start(2);
  const refused = assert.rejects(result, /refused/);
  await started();
  sends.get('a')?.reject(new Error('refused'));
  await started();
  sends.get('b')?.resolve('B');
  assert.equal(await started(), 'ab');
  await refused;
});

test('has no limit by default, and takes an empty list', async () => {
  assert.equal(await start().started(), 'abcd');
  assert.deepEqual(await sendAll([], async () => 1, 3), []);
});
