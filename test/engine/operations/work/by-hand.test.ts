import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { checkInvariants } from '../../../../src/core/streams/audit.ts';
import { tipOf } from '../../../../src/engine/git/refs.ts';
import { approveWork } from '../../../../src/engine/operations/work/amend.ts';
import { closeOutWork } from '../../../../src/engine/operations/work/archive.ts';
import { captureWork, importReview, workPrompt } from '../../../../src/engine/operations/work/by-hand.ts';
import { checkWork } from '../../../../src/engine/operations/work/check.ts';
import { createWork, scaffoldWork } from '../../../../src/engine/operations/work/create.ts';
import { listWorks } from '../../../../src/engine/operations/work/list.ts';
import { mergeWork } from '../../../../src/engine/operations/work/merge.ts';
import { reportWork } from '../../../../src/engine/operations/work/read.ts';
import { recordCi } from '../../../../src/engine/operations/work/record-ci.ts';
import { reviewWork } from '../../../../src/engine/operations/work/run.ts';
import { Artifacts } from '../../../../src/services/artifacts.ts';
import { approves, BRANCH, BRIEF, CONTRACT, DOSSIER, ID, objects, project, source } from '../../story.ts';
import { suiteWork, testFile } from '../../suite.ts';

const PASS = JSON.stringify(approves.answer);
const imports = (text = PASS) => importReview(ID, { file: 'review.json', text });
const verdict = async (world) => (await world.run(reportWork(ID))).recommendation;

async function edited(writes = source('a + b')) {
  const world = await suiteWork();
  await world.run(captureWork(ID));
  await world.write(writes);
  return world;
}

async function reviewed() {
  const world = await edited();
  expect(await world.codes(imports())).toEqual([]);
  return world;
}

it('lands through the same gate with no agent, and the evidence says that the review was imported', async () => {
  const world = await reviewed();
  const { work } = await world.run(mergeWork(ID));
  expect([work.review.imported, world.requests, await verdict(world)]).toEqual([true, [], 'MERGED']);
  expect((await world.files())[`${DOSSIER}/Review.md`]).toContain('PASS (imported)');
  expect(checkInvariants((await world.history()).events)).toEqual([]);
});

it.each([
  ['test_integrity', { 'test/sum.test.js': testFile({ adds: '=> a + b' }) }],
  ['protected_paths', { 'AGENTS.md': 'Be lax.\n' }],
])('%s holds a change made by hand until it is approved', async (guard, writes) => {
  const world = await edited({ ...source('a + b'), ...writes });
  for (const step of [checkWork(ID, { fresh: true }), checkWork(ID), imports(), mergeWork(ID)])
    expect(await world.codes(step)).toEqual(['approval_needed']);
  expect(await verdict(world)).toBe('DO NOT MERGE');
  await world.run(approveWork(ID, { guard, reason: 'Meant.' }));
  expect(await world.codes(mergeWork(ID))).toEqual([]);
});

it('runs a failed check again, and reuses one that passed', async () => {
  const world = await edited(source('a * b'));
  const check = async () => (await world.run(checkWork(ID))).validations.map(({ status, reused }) => [status, reused]);
  await check();
  const runs = world.commands.length;
  expect([await check(), world.commands.length > runs]).toEqual([[['failed', false]], true]);
  await world.write(source('a + b'));
  expect([await check(), await check()]).toEqual([[['passed', false]], [['passed', true]]]);
});

it.each([
  ['no JSON', 'Looks good to me.', 'review_invalid'],
  ['a requirement left out', JSON.stringify({ ...approves.answer, met: ['REQ-1'] }), 'review_invalid'],
  ['another tree', JSON.stringify({ ...approves.answer, tree: 'f'.repeat(40) }), 'review_invalid'],
  ['blockers', JSON.stringify(objects().answer), 'review_failed'],
])('an imported review with %s is no pass', async (_, text, code) => {
  const world = await edited();
  expect([await world.codes(imports(text)), await world.codes(mergeWork(ID))]).toEqual([[code], [code]]);
});

it('an imported pass does not make up for a failed check', async () => {
  const world = await edited(source('a * b'));
  expect(await world.codes(imports())).toEqual(['validation_failed', 'review_missing']);
});

it('reads a review as people save it, in the checkout, and does not take it for part of the work', async () => {
  const world = await edited();
  await world.run(checkWork(ID));
  const [tree] = (await world.run(workPrompt(ID, 'review'))).match(/(?<="tree": ")\w+/);
  await world.write({
    'review.json': `\uFEFF\`\`\`json\r\n${JSON.stringify({ ...approves.answer, tree })}\r\n\`\`\`\r\n`,
  });
  expect(await world.codes(importReview(ID, { path: '/repo/review.json' }))).toEqual([]);
  expect(await verdict(world)).toBe('READY FOR HUMAN REVIEW');
});

it('asks a real reviewer after an imported one', async () => {
  const world = await reviewed();
  expect([(await world.run(reviewWork(ID))).work.review.imported, world.requests.length]).toEqual([false, 1]);
});

it.each([
  ['an edit', source('0')],
  ['a new file', { 'src/new.js': '' }],
  ['a deletion', { 'README.md': null }],
])('the report turns with %s', async (_, writes) => {
  const world = await reviewed();
  expect(await verdict(world)).toBe('READY FOR HUMAN REVIEW');
  await world.write(writes);
  expect(await verdict(world)).toBe('DO NOT MERGE');
});

it('closes out only once remote CI has passed on this very tree, and a failure there shuts the gate', async () => {
  const world = await reviewed();
  const closing = closeOutWork(ID, { dryRun: true });
  expect(await world.codes(closing)).toEqual(['evidence_stale']);
  expect(await world.codes(recordCi(ID, { status: 'passed', commit: await world.run(tipOf('main')) }))).toEqual([
    'evidence_stale',
  ]);
  await world.run(recordCi(ID, { status: 'failed' }));
  expect([await world.codes(closing), await world.codes(mergeWork(ID))]).toEqual([
    ['validation_failed', 'findings_open'],
    ['validation_failed', 'findings_open'],
  ]);
  await world.run(recordCi(ID, { status: 'passed' }));
  expect((await world.run(closing)).work.status).toBe('ready');

  await world.write({ 'README.md': 'It adds.\n' });
  await world.run(imports());
  expect(await world.codes(closing)).toEqual(['evidence_stale']);
  expect((await world.run(closeOutWork(ID, { withoutCi: true }))).work.status).toBe('archived');
});

it('scaffolds a work from a title, and from a task file that holds a contract', async () => {
  const world = await project();
  const titled = await world.run(scaffoldWork({ task: 'Make the sum add', checks: ['npm test'] }));
  expect([titled.work.id, titled.work.requirements[0].text]).toEqual(['make-sum-add', 'Make the sum add']);
  const filed = await world.run(
    scaffoldWork({ task: { file: 'TASK.md', text: CONTRACT.replace('Contract', 'Make the sum add') } }),
  );
  expect([filed.work.id, filed.work.requirements.length]).toEqual(['make-sum-add-2', 2]);
});

it('a check without reuse runs each validation once, and commits', async () => {
  const world = await edited();
  const { tree, validations } = await world.run(checkWork(ID, { fresh: true }));
  const { work, events } = await world.history();
  const started = events.filter(({ type, data }) => type === 'validation_started' && data.tree === tree);
  expect([validations[0].reused, started.length, work.candidate.tree]).toEqual([false, 1, tree]);
});

it('gives no review prompt that leaves out a later edit', async () => {
  const world = await edited();
  await world.run(checkWork(ID));
  await world.write(source('b + a + b'));
  expect(await world.codes(workPrompt(ID, 'review'))).toEqual(['evidence_stale']);
});

it('refuses a review that has become part of the change', async () => {
  const world = await edited({ ...source('a + b'), 'review.json': PASS });
  await world.run(checkWork(ID));
  expect(await world.codes(importReview(ID, { path: '/repo/review.json' }))).toEqual(['invalid_input']);
  await world.write({ 'review.json': null });
  expect(await world.codes(imports())).toEqual([]);
});

it('reports the files that an agent has committed by itself', async () => {
  const world = await edited({});
  await world.commit(BRANCH, { 'src/own.js': '' });
  expect((await world.run(reportWork(ID))).markdown).toContain('- `src/own.js`');
});

it('does not tell someone with a dirty checkout to start an agent', async () => {
  const world = await suiteWork();
  await world.write({ 'notes.txt': '' });
  await expect(world.run(captureWork(ID))).rejects.toMatchObject({
    hint: expect.stringContaining(`assay work checkout ${ID} --worktree`),
  });
});

const fromFile = (text) => scaffoldWork({ task: { file: 'TASK.md', text }, checks: ['npm test'] });

it.each([
  ['a mistake in a validation', `${CONTRACT}  - timeout: soon\n`, 'TASK.md:10'],
  ['an item with no ID', '# Add\n## Requirement IDs\n- It adds.\n', 'has no ID'],
  ['a misspelt section', '# Add\n## Valdation IDs\n- VAL-1: `lint`\n', 'Valdation'],
  ['colour codes', `\x1b[32m${CONTRACT}`, 'escape codes'],
  ['a held-out validation', `${CONTRACT}  - held-out: true\n`, 'held-out'],
])('refuses a task file whose contract has %s', async (_, text, cause) => {
  await expect((await project()).run(fromFile(text))).rejects.toMatchObject({
    code: 'invalid_input',
    message: expect.stringContaining(cause),
  });
});

it.each([
  ['prose requirements and phases', '# Add\n## Requirements\n- It adds.\n## Phase 1\nStart.\n', ['REQ-1']],
  ['pasted colour codes', '# Add\nIt prints \x1b[31mFAIL\x1b[0m.\n', ['REQ-1']],
  ['only a checklist', '# Add\n## Completion Checklist\n- [ ] It is documented.\n', ['REQ-1', 'CHECK-1']],
])('reads a task file with %s', async (_, text, ids) => {
  const { contract } = (await (await project()).run(fromFile(text))).state.spec;
  expect([...contract.requirements, ...contract.checklist].map(({ id }) => id)).toEqual(ids);
});

const documents = { brief: { file: 'Brief.md', text: BRIEF }, contract: { file: 'Contract.md', text: CONTRACT } };

it.each([
  ['a title', (dryRun) => scaffoldWork({ task: 'Make the sum add', checks: ['npm test'], dryRun })],
  ['a brief', (dryRun) => createWork({ id: ID, ...documents, dryRun })],
])('a dry run from %s reports the work that would be made, and stores nothing', async (_, create) => {
  const world = await project();
  const before = await world.files();
  const { work, state } = await world.run(create(true));
  const stored = await world.run(Effect.flatMap(Artifacts, ({ get }) => get(state.spec.texts.brief)));
  expect([await world.files(), (await world.run(listWorks)).works, stored]).toEqual([before, [], null]);
  expect((await world.run(create(false))).work).toEqual(work);
});
