import { escalateWork, markScout, recordScout, runScout } from '../../src/features/scouts/operations/scouts.ts';
import { bluffs, ID, ran } from '../engine/story.ts';

/** A stopped work that has had a scout of each origin, and a diagnosis. */
export async function advised() {
  const world = await ran({ executor: [bluffs()], options: { max_iterations: 1 } });
  world.script('scout', { answer: 'One test covers `sum`.' });
  world.script('escalation', { answer: 'It multiplies.' });
  await world.run(runScout(ID, { role: 'tests' }));
  await world.run(markScout(ID, { run: 'run-0001', mark: 'accepted', notes: 'Checked.' }));
  await world.run(recordScout(ID, { role: 'docs', output: '/notes/docs.md' }));
  await world.run(escalateWork(ID, { model: 'large' }));
  return world;
}
