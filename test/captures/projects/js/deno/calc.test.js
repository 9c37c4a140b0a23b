import assert from 'node:assert';
import { createRequire } from 'node:module';

const { add } = createRequire(import.meta.url)('../calc.js');

Deno.test('calc', async (t) => {
  await t.step('adds', () => assert.strictEqual(add(1, 2), 3));
  await t.step('keeps #1', () => {});
});
Deno.test.ignore('divides', () => {});
