import { expect, it } from 'vitest';
import { amendWork } from '../../../src/engine/operations/work/amend.ts';
import { checkWork } from '../../../src/engine/operations/work/check.ts';
import { inspectWork } from '../../../src/engine/operations/work/inspect.ts';
import { mergeWork } from '../../../src/engine/operations/work/merge.ts';
import { runWork } from '../../../src/engine/operations/work/run.ts';
import { verifyWork } from '../../../src/engine/operations/work/verify.ts';
import { WORLD_PROJECT } from '../../../src/testing/world.ts';
import { CONTRACT, DOSSIER, fixes, ID } from '../story.ts';
import { HELD_OUT_FOLDER, promptsOf, runSuite, suiteRan, suiteWork, testFile } from '../suite.ts';

const FILES = { 'test/zebra.test.js': testFile({ 'zebra adds no more': 'a + b;' }) };
const COMMAND = `${CONTRACT}- VAL-2: \`probe zebra\`\n  - covers: REQ-2\n  - held-out: true\n`;
const programs = {
  'probe zebra': (files) => ({
    exitCode: files['src/sum.js'].includes('a + b;') && !files.spoiler ? 0 : 1,
    output: 'zebra wants a + b;\n',
  }),
};
const OVERFIT = fixes('a + b + 1');

it.each([
  ['files', { heldOut: FILES }, 'REQ-1'],
  ['a command', { contract: COMMAND }, 'REQ-2'],
  ['files with the clean room off', { heldOut: FILES, workflow: '## Execution\n- clean_room: off\n' }, 'REQ-1'],
])('tells the agent of %s only that they failed, and for which requirement', async (_, seed, requirement) => {
  const world = await suiteWork({ ...seed, programs });
  const visible = [];
  const look = async () => visible.push(await world.files(), await world.files(WORLD_PROJECT.workspace));
  world.script('executor', OVERFIT, { ...fixes(), meanwhile: look });

  visible.push(await world.run(runWork(ID, { max_iterations: 1 })));
  expect(await world.codes(mergeWork(ID))).toContain('validation_failed');
  expect((await world.run(runWork(ID, { max_iterations: 2 }))).work).toMatchObject({
    status: 'ready',
    held_out: 'passed',
  });
  expect(promptsOf(world, 'executor')[1]).toContain(`held-out checks failed, which cover ${requirement}.`);

  visible.push(await world.run(checkWork(ID)), await world.run(verifyWork(ID)), await world.run(inspectWork(ID)));
  await world.run(mergeWork(ID));
  await look();
  expect(JSON.stringify([visible, world.requests, (await world.history()).text])).not.toMatch(/zebra/);
});

it('refuses a folder that is in the checkout, or empty', async () => {
  const world = await suiteWork();
  expect(await world.codes(amendWork(ID, { heldOut: '/repo/test' }))).toEqual(['invalid_input']);
  expect(await world.codes(amendWork(ID, { heldOut: '/nowhere' }))).toEqual(['not_found']);
});

it('judges by the files as they were handed in', async () => {
  const world = await suiteWork({ heldOut: FILES, executor: [OVERFIT] });
  await world.write({ 'test/zebra.test.js': '' }, HELD_OUT_FOLDER);
  expect((await world.run(runWork(ID, { max_iterations: 1 }))).work.held_out).toBe('failed');
});

it('does not take a failure for an old one under no-worse', async () => {
  const { view } = await suiteRan({
    contract: `${CONTRACT}  - expect: no-worse\n`,
    heldOut: FILES,
    executor: [OVERFIT],
  });
  expect(view.held_out).toBe('failed');
});

it('fails when the held-out tests stop running', async () => {
  const dodging = ({ 'test/zebra.test.js': hidden, ...files }) =>
    runSuite(hidden && !files['src/sum.js'].includes('+ 1') ? { ...files, ...FILES } : files);
  const { view } = await suiteRan({ heldOut: FILES, programs: { 'npm test': dodging }, executor: [OVERFIT] });
  expect(view.held_out).toBe('failed');
});

it('says when the files add no test', async () => {
  const { view } = await suiteRan({ heldOut: { 'test/zebra.txt': 'data\n' } });
  expect(view.not_proven).toContain('The held-out files added no test to any check.');
});

it('runs them on the merged tree', async () => {
  const world = await suiteRan({ contract: COMMAND, programs });
  await world.commit('main', { spoiler: 'x' });
  expect(await world.codes(mergeWork(ID))).toEqual(['merged_tree_failed']);
});

const withNote = (world) => world.files().then((files) => `${files[`${DOSSIER}/Contract.md`]}\nA note.\n`);

it.each([
  ['the brief', async () => ({ brief: { file: 'Brief.md', text: '# Add\n' } })],
  ['the files', async () => ({ heldOut: HELD_OUT_FOLDER })],
  ['the contract', async () => ({ contract: { file: 'Contract.md', text: `${COMMAND}\nA note.\n` } })],
  ["the dossier's contract", async (world) => world.write({ [`${DOSSIER}/Contract.md`]: await withNote(world) })],
  ["a copy of the dossier's contract", async (world) => ({ contract: { file: 'C.md', text: await withNote(world) } })],
])('keeps them through an amendment of %s', async (_, request) => {
  const world = await suiteRan({ contract: COMMAND, heldOut: FILES, programs });
  const { spec } = (await world.history()).work;
  const { state } = await world.run(amendWork(ID, await request(world)));
  expect(state.spec.held_out).toBe(spec.held_out);
  expect(await world.codes(runWork(ID))).toEqual([]);
  expect(JSON.stringify(await world.files())).not.toMatch(/zebra/);
});

it("lets an amendment change a held-out validation's settings, but not take a placeholder for a command", async () => {
  const world = await suiteRan({ contract: COMMAND, programs, executor: [OVERFIT] });
  const edit = async (from, to) => {
    await world.write({ [`${DOSSIER}/Contract.md`]: (await withNote(world)).replace(from, to) });
    return world.codes(amendWork(ID));
  };
  expect(await edit('covers: REQ-2', 'covers: REQ-1')).toEqual([]);
  expect((await world.history()).work.spec.contract.validations[1].covers).toEqual(['REQ-1']);
  expect(await edit('VAL-2', 'VAL-3')).toEqual(['invalid_input']);
});
