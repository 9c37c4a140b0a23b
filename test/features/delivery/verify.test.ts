// `work verify` where the work was done, after a merge at the forge.
import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { verifyWork } from '../../../src/engine/operations/work/verify.ts';
import { Git } from '../../../src/services/git.ts';
import { BRANCH, bluffs, fixes, ID, NO_PROOF, says, source } from '../../engine/story.ts';
import { opened } from './story.ts';

it.each(['ref', 'committed'])('goes by what was published, and not by a failed repair (dossier: %s)', async (place) => {
  const files = { 'WORKFLOW.md': `${NO_PROOF}## Handoff\n- dossier: ${place}\n` };
  const world = await opened({ files, executor: [fixes(), bluffs()] });
  const commit = world.tip();
  world.forge.comment(1, 'Multiply instead.');
  expect(await world.sync({ max_iterations: 1 })).toContain('validation_failed');
  const merge = await world.run(world.forge.merge(1));
  await world.sync();
  const verified = { issues: [], warnings: [], validations: [{ status: 'passed' }] };
  expect(await world.run(verifyWork(ID))).toMatchObject({ ...verified, commit });
  await world.run(Effect.zipRight(Git.setRef('refs/heads/pulled', merge), Git.setHead('/repo', 'pulled')));
  expect(await world.run(verifyWork())).toMatchObject({ ...verified, commit: merge });
});

it('passes over a repair that came too late, and says what else the merge holds', async () => {
  const meanwhile = async () => {
    await world.push(BRANCH, { 'theirs.md': 'More.\n' });
    await world.run(world.forge.merge(1));
  };
  const world = await opened({
    executor: [fixes(), { ...says('complete', 'Again.', source('a + b + 0')), meanwhile }],
  });
  const commit = world.tip();
  world.forge.comment(1, 'Add zero.');
  await world.sync();
  const warnings = [{ code: 'evidence_stale', message: expect.stringContaining('not verified: theirs.md.') }];
  expect(await world.run(verifyWork(ID))).toMatchObject({ commit, issues: [], warnings });
});
