import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { tipOf } from '../../../src/engine/git/refs.ts';
import { archiveWork } from '../../../src/engine/operations/work/archive.ts';
import { inspectWork } from '../../../src/engine/operations/work/inspect.ts';
import { landedElsewhere } from '../../../src/engine/repository/landed.ts';
import { Git } from '../../../src/services/git.ts';
import { BRANCH, bluffs, ID, ran, says, source } from '../story.ts';

const README = { 'README.md': '# sum, which adds\n' };
const thanks = { 'src/sum.js': `${source('a + b')['src/sum.js']}// thanks\n` };
const TRAILER = `Add\n\nAssay-Work: ${ID}`;

describe.each(['ref', 'committed'])('a work whose dossier is %s', (dossier) => {
  const setting = { 'WORKFLOW.md': `## Handoff\n- dossier: ${dossier}\n` };
  const ready = () =>
    ran({
      files: setting,
      executor: [bluffs('a ** b'), says('complete', 'It adds.', { ...source('a + b'), ...README })],
      options: { worktree: true },
    });

  /** One commit on main, with these files on top of the branch's or of main's own. */
  const squash = (world, from, writes, message) =>
    world.run(
      Effect.gen(function* () {
        const edits = Object.entries(writes).map(([path, content]) => ({ path, content }));
        const tree = yield* Git.edit(yield* tipOf(from), edits);
        const commit = yield* Git.commit({ tree, parents: [yield* tipOf('main')], message });
        return yield* Effect.as(Git.setRef('refs/heads/main', commit), commit);
      }),
    );

  it('is found in a squash by how much of it is there, and by what speaks for it', async () => {
    const world = await ready();
    const { work } = await world.history();
    const start = await world.run(tipOf('main'));
    const found = {};
    for (const [name, writes, message = 'Add (#7)'] of [
      ['as it is', { ...README, ...source('a + b') }],
      ['with a line next to it', { ...README, ...thanks }],
      ['with more on the line', { ...README, ...source('a + b /* numbers */') }],
      ['rewritten, with the trailer', { ...README, ...source('add(a, b)') }, TRAILER],
      ['another change to the line', { ...README, ...source('a * b') }],
      ['an earlier pass', { ...README, ...source('a ** b') }, TRAILER],
      ['one file of two', source('a + b'), TRAILER],
      ['only the trailer', { 'NOTES.md': 'Soon.\n' }, TRAILER],
      ["another work's trailer", { ...README, ...source('a * b') }, `${TRAILER}-2`],
    ]) {
      await world.run(Git.setRef('refs/heads/main', start));
      const commit = await squash(world, 'main', writes, message);
      const asked = [false, true].map((isClaimed) => landedElsewhere(work, { isClaimed }));
      found[name] = (await world.run(Effect.all(asked))).map((each) => each === commit);
    }
    expect(found).toEqual({
      'as it is': [true, true],
      'with a line next to it': [true, true],
      'with more on the line': [false, true],
      'rewritten, with the trailer': [true, true],
      'another change to the line': [false, false],
      'an earlier pass': [false, false],
      'one file of two': [false, false],
      'only the trailer': [false, false],
      "another work's trailer": [false, false],
    });
  });

  it('is archived after a squash with a further edit, whatever came later', async () => {
    const world = await ready();
    const commit = await squash(world, BRANCH, source('Number(a) + Number(b)'), 'Add (#7)');
    await squash(world, 'main', { 'src/sum.js': 'export { sum } from "./math.js";\n' }, 'Move sum');
    await world.run(archiveWork(ID));
    expect((await world.run(inspectWork(ID))).work).toMatchObject({ status: 'archived', merged_as: commit });
  });

  it('is not merged once the squash is reverted, though a later edit hides that', async () => {
    const world = await ready();
    const start = await world.run(tipOf('main'));
    const commit = await squash(world, BRANCH, thanks, TRAILER);
    const revert = await world.run(
      Git.commit({ tree: start, parents: [commit], message: `Revert\n\nThis reverts commit ${commit}.` }),
    );
    await world.run(Git.setRef('refs/heads/main', revert));
    await squash(world, 'main', source('b - a'), 'Swap');
    expect(await world.codes(archiveWork(ID))).toEqual(['not_merged']);
  });
});
