import { runWork, stopWork } from '../../src/engine/operations/work/run.ts';
import { intake, syncPull } from '../../src/features/delivery/operations/index.ts';
import { fixes, MINUTE_MS, says, source } from '../engine/story.ts';
import { team } from '../features/delivery/story.ts';

export const ISSUE_WORK = 'issue-1';

/** An issue through a refused push, a comment, a stop, a teammate's commit, red CI and a conflict to its merge. */
export async function delivered() {
  const repair = (pass, takesMs = MINUTE_MS) => ({
    ...says('complete', 'Done.', source(`a + b /* ${pass} */`)),
    takesMs,
  });
  const world = await team({ executor: [fixes(), repair(2, 60 * MINUTE_MS), repair(3), repair(4), repair(5)] });
  const { forge } = world;
  const [branch, request] = [`codex/${ISSUE_WORK}`, { label: 'assay', checks: ['npm test'], once: true }];
  const sync = () => world.codes(syncPull(ISSUE_WORK));
  forge.fileIssue({ title: 'sum subtracts', labels: ['assay'] });
  await world.run(intake(request));

  forge.review(2, { verdict: 'commented', comments: [{ path: 'src/sum.js', line: 1, body: 'Say why.' }] });
  await Promise.all([sync(), world.advance(MINUTE_MS).then(() => world.run(stopWork(ISSUE_WORK)))]);
  await world.run(runWork(ISSUE_WORK));
  forge.origin.refusal = 'The branch is protected.';
  await sync();
  forge.origin.refusal = null;
  await world.push(branch, { 'NOTES.md': 'Mine.\n' });
  await sync();

  forge.setStatus(world.tip(branch), { name: 'spelling', status: 'failed' }, 'error: "summ"');
  await sync();
  await world.push('main', source('b - a'));
  await sync();
  await world.run(forge.merge(2));
  await sync();
  return world;
}
