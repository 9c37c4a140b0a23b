import { failAutodrive, resetAutodrive, setAutodrive } from '../../src/features/campaign/operations/autodrive.ts';
import {
  addFeature,
  amendFeature,
  checkpointFeature,
  moveChangeUnit,
  proposeChangeUnit,
  transitionFeature,
} from '../../src/features/campaign/operations/features.ts';
import { initCampaign } from '../../src/features/campaign/operations/init.ts';
import { mergeCampaign } from '../../src/features/campaign/operations/merge.ts';
import { resetCampaign } from '../../src/features/campaign/operations/reset.ts';
import { runCampaign } from '../../src/features/campaign/operations/run.ts';
import { project, says } from '../engine/story.ts';

const has = (name) => (files) => ({ exitCode: `${name}.txt` in files ? 0 : 1, output: `No ${name}.txt?` });

/** The feature `a` writes a.txt, and is checked by `has a`. */
export const feature = (id, more = {}) => ({ id, name: `Add ${id}`, verification: { command: `has ${id}` }, ...more });

export const unplanned = () =>
  project({
    programs: Object.fromEntries(['a', 'b', 'c'].map((name) => [`has ${name}`, has(name)])),
    agent: ({ role, featureId }) =>
      role === 'executor'
        ? says('complete', 'Done.', { [`${featureId}.txt`]: 'x\n' })
        : { answer: { result: 'PASS', summary: 'Sound.', met: ['REQ-1'], blockers: [] } },
  });

export async function planned(features = [feature('a'), feature('b')], goal = 'Write the letters') {
  const world = await unplanned();
  const from = { file: 'features.json', text: JSON.stringify({ goal, features }) };
  await world.run(initCampaign({ from, name: 'demo', mode: 'standard' }));
  return world;
}

/** Records every type of campaign event. */
export async function wholeCampaign() {
  const world = await planned([feature('a', { manual_checks: ['Read it'] }), feature('b', { status: 'done' })]);
  for (const step of [
    addFeature({ feature: { id: 'c', name: 'Add c', commands: ['has b'] } }),
    amendFeature({ featureId: 'c', from: 'has b', to: 'has c' }),
    transitionFeature({ featureId: 'c', to: 'backlog', reason: 'Not this week.' }),
    proposeChangeUnit({ featureId: 'a', title: 'Write the file' }),
    ...['speccing', 'verifying', 'archived'].map((to) =>
      moveChangeUnit({ changeId: 'CHG-001', to, paths: ['README.md'] }),
    ),
    runCampaign(),
    checkpointFeature({ nextStep: 'Land it.', manualChecksDone: ['Read it'] }),
    setAutodrive({ on: true }),
    failAutodrive({ reason: 'A question came up.' }),
    resetAutodrive(),
    setAutodrive({ on: true }),
    runCampaign(),
    mergeCampaign('demo'),
    resetCampaign({ label: 'phase-1' }),
  ])
    await world.run(step);
  return world;
}
