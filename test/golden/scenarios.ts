import { reopenWork } from '../../src/engine/operations/work/amend.ts';
import { archiveWork } from '../../src/engine/operations/work/archive.ts';
import { mergeWork } from '../../src/engine/operations/work/merge.ts';
import { runWork } from '../../src/engine/operations/work/run.ts';
import { approves, bluffs, fails, fixes, ID, objects, ran, says, source } from '../engine/story.ts';
import { declares, OLD_TEST, PINNED, REWRITE, suiteRan } from '../engine/suite.ts';

/** Each gives the world as its story leaves it. */
export const SCENARIOS = {
  async 'repaired-and-merged'() {
    const world = await ran({ executor: [bluffs(), fixes('+a + b'), fixes()], reviewer: [objects(), approves] });
    await world.run(mergeWork(ID));
    await world.run(archiveWork(ID));
    return world;
  },

  async 'blocked-and-answered'() {
    const world = await ran({ executor: [fails('overloaded'), says('blocked', 'Should strings be added?'), fixes()] });
    await world.run(reopenWork(ID, { summary: 'No, numbers only.' }));
    await world.run(runWork(ID));
    return world;
  },

  'out-of-passes': () => ran({ executor: [bluffs(), bluffs('a / b')], options: { max_iterations: 2 } }),

  'awaiting-approval': () =>
    suiteRan({ files: PINNED, executor: [declares(REWRITE), declares({}, OLD_TEST)], options: {} }),

  async 'base-moved'() {
    const world = await ran({ executor: [fixes(), fixes()], reviewer: [approves, approves] });
    await world.commit('main', source('b - a'));
    await world.codes(mergeWork(ID));
    await world.run(runWork(ID));
    await world.commit('main', { 'README.md': '# sum\n\nAdds.\n' });
    await world.run(mergeWork(ID));
    return world;
  },
};
