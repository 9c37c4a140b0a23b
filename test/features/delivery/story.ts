// The small project of the engine's tests, with a forge.
import * as Effect from 'effect/Effect';
import { readState } from '../../../src/engine/ledger/writer.ts';
import { inspectWork } from '../../../src/engine/operations/work/inspect.ts';
import { DELIVERIES } from '../../../src/features/delivery/model/delivery.ts';
import { doForgeTask, openPull, syncPull } from '../../../src/features/delivery/operations/index.ts';
import { Git } from '../../../src/services/git.ts';
import { addForge } from '../../../src/testing/forge.ts';
import { editsOf } from '../../../src/testing/writes.ts';
import { BRANCH, fixes, ID, MINUTE_MS, NO_PROOF, project } from '../../engine/story.ts';

export const TASK = { id: ID, task: 'Make sum add', checks: ['npm test'] };

const reviews = { takesMs: MINUTE_MS, answer: { result: 'PASS', summary: 'It holds.', met: ['REQ-1'] } };

export async function team({ executor = [fixes()], files = {}, ...seed } = {}) {
  const world = await project({
    executor,
    files: { 'WORKFLOW.md': NO_PROOF, ...files },
    agent: ({ role }) => (role === 'reviewer' ? reviews : undefined),
    ...seed,
  });
  const forge = await addForge(world);
  const tip = (branch = BRANCH) => forge.origin.refs.get(`refs/heads/${branch}`);
  return {
    ...world,
    forge,
    tip,
    prompts: () => world.requests.filter(({ role }) => role === 'executor').map(({ prompt }) => prompt),
    view: async (id = ID) => (await world.run(inspectWork(id))).work,
    delivery: (id = ID) => world.run(readState(DELIVERIES, id)),
    sync: (limits) => world.codes(syncPull(ID, limits)),
    /** The commits that a branch on the forge has beyond its main. */
    commits: (branch = BRANCH) => world.run(Git.commitsSince(tip('main'), tip(branch))),
    read: async (path, branch = BRANCH) => (await world.run(Git.read(tip(branch), [path])))[0],
    /** A teammate pushes from another clone. */
    push: (branch, writes, parents = [tip(branch)]) =>
      world.run(
        Effect.gen(function* () {
          const tree = yield* Git.edit(parents[0], editsOf(writes));
          const commit = yield* Git.commit({ tree, parents, message: 'Theirs' });
          forge.origin.refs.set(`refs/heads/${branch}`, commit);
          return commit;
        }),
      ),
  };
}

export async function ready(seed) {
  const world = await team(seed);
  await world.run(doForgeTask({ ...TASK, pr: true }));
  return world;
}

/** The pull request is number 1. */
export async function opened(seed) {
  const world = await ready(seed);
  await world.run(openPull(ID));
  return world;
}
