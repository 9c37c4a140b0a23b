// What confinement adds to `work check`, timed from outside.
import { median } from '../timing.mjs';
import { describeIssues } from '../work.mjs';
import { createChecks, inOwnEnvironment } from './project.mjs';

const ROUNDS = 9;
const MANY = 21;

const trivialChecks = (count) => Array.from({ length: count }, (_, at) => `true ${at}`);

async function timeOf(world, id) {
  const start = performance.now();
  const { exit, issues } = await world.assay('work', 'check', id, '--no-reuse');
  if (exit !== 0) throw new Error(describeIssues(issues));
  return performance.now() - start;
}

/** `each` is what one more command costs when confined. `once` is the rest, such as the probe, which a run pays once. */
export const measureCost = (options) =>
  inOwnEnvironment(async (world) => {
    await world.git('init', '--initial-branch=main');
    const works = ['on', 'off'].flatMap((sandbox) =>
      [1, MANY].map((count) => ({ id: `${sandbox}-${count}`, sandbox, checks: trivialChecks(count), times: [] })),
    );
    for (const work of works) await createChecks(world, work.id, work);
    for (let round = 0; round < ROUNDS; round++) {
      for (const { id, times } of works) times.push(await timeOf(world, id));
    }
    const [onOne, onMany, offOne, offMany] = works.map(({ times }) => median(times));
    const each = (onMany - onOne - (offMany - offOne)) / (MANY - 1);
    return { each, once: onOne - offOne - each };
  }, options);
