import { captureWork, importReview } from '../../src/engine/operations/work/by-hand.ts';
import { closeParallel, planParallel } from '../../src/features/parallel/operations/parallel.ts';
import { approves, BRANCH, created, ID, source } from '../engine/story.ts';

export const WORKERS = [
  { name: 'code', claims: ['src'] },
  { name: 'prose', claims: ['README.md', 'docs'] },
];

export async function checkedOut(seed = {}) {
  const world = await created(seed);
  const { work } = await world.run(captureWork(ID, { worktree: true }));
  return { ...world, integrator: work.checkout };
}

export async function planned(seed = {}) {
  const world = await checkedOut(seed);
  const { workers } = await world.run(planParallel(ID, { workers: WORKERS }));
  return { ...world, code: workers[0], prose: workers[1] };
}

/** The integrator commits these files, and has them checked and reviewed. */
export async function integrate(world, writes = source('a + b')) {
  await world.commit(BRANCH, writes);
  await world.run(importReview(ID, { file: 'review.json', text: JSON.stringify(approves.answer) }));
}

export async function closed() {
  const world = await planned();
  await integrate(world);
  await world.run(closeParallel(ID));
  return world;
}
