import { expect, it } from 'vitest';
import { createWorld } from '../../src/testing/index.ts';

it("moves one world's clock by a year, and no other's", async () => {
  const [world, other] = await Promise.all([createWorld({ files: { a: '' } }), createWorld({ files: { a: '' } })]);
  const yearMs = 365 * 24 * 3_600_000;
  await world.advance(yearMs);
  expect((await world.now()) - (await other.now())).toBe(yearMs);
});
