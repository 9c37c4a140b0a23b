import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { mergeWork } from '../../../../src/engine/operations/work/merge.ts';
import { Git } from '../../../../src/services/git.ts';
import { ID, ran, source } from '../../story.ts';

const [[PATH, LANDED]] = Object.entries(source('a + b'));

/** A merge that has moved the base, and dies before the checkout has followed. */
const dyingMerge = Effect.updateService(mergeWork(ID), Git, (git) => ({
  ...git,
  restore: (checkout, tree, paths) =>
    paths.includes(PATH) ? Effect.dieMessage('Killed.') : git.restore(checkout, tree, paths),
}));

it.each([
  ['finishes a file that git had only created', '', LANDED],
  ['finishes a file that git had half written', LANDED.slice(0, 9), LANDED],
  ["leaves the operator's own edit", 'Mine.\n', 'Mine.\n'],
])('after a killed merge, %s', async (_, found, wanted) => {
  const world = await ran({ options: { worktree: true } });
  await expect(world.run(dyingMerge)).rejects.toThrow('Killed.');
  await world.write({ [PATH]: found });
  expect(await world.codes(mergeWork(ID))).toEqual([]);
  expect((await world.files())[PATH]).toBe(wanted);
});

it('does not take a shortened file for a half-written one before any merge has begun', async () => {
  const world = await ran({ options: { worktree: true } });
  await world.write({ [PATH]: LANDED.slice(0, 9) });
  expect(await world.codes(mergeWork(ID))).toEqual(['dirty_tree']);
});
