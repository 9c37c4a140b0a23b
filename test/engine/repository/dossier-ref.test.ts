import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { pathsOf } from '../../../src/core/tree.ts';
import { dossierRef, tipOf } from '../../../src/engine/git/refs.ts';
import { streamOf } from '../../../src/engine/ledger/history.ts';
import { restoreStream } from '../../../src/engine/ledger/writer.ts';
import { repairLedger } from '../../../src/engine/operations/ledger/repair.ts';
import { amendWork, reopenWork } from '../../../src/engine/operations/work/amend.ts';
import { abandonWork, archiveWork } from '../../../src/engine/operations/work/archive.ts';
import { createWork, doTask } from '../../../src/engine/operations/work/create.ts';
import { inspectWork } from '../../../src/engine/operations/work/inspect.ts';
import { listWorks } from '../../../src/engine/operations/work/list.ts';
import { mergeWork } from '../../../src/engine/operations/work/merge.ts';
import { prune } from '../../../src/engine/operations/work/prune.ts';
import { workPlan } from '../../../src/engine/operations/work/read.ts';
import { runWork } from '../../../src/engine/operations/work/run.ts';
import { Git } from '../../../src/services/git.ts';
import {
  approves,
  BRANCH,
  BRIEF,
  bluffs,
  CONTRACT,
  created,
  DOSSIER,
  fixes,
  ID,
  project,
  says,
  source,
} from '../story.ts';

const REF = { 'WORKFLOW.md': '## Handoff\n- dossier: ref\n' };
const PLAN = '# Plan\n\nSwap the operator.\n';
const passes = { ...approves, answer: { ...approves.answer, met: ['REQ-1'] } };
const plans = says('complete', 'It adds now.', { ...source('a + b'), [`${DOSSIER}/Plan.md`]: PLAN });

async function done({ here = false, executor = [plans], ...seed } = {}) {
  const world = await project({ executor, reviewer: [passes], ...seed });
  const start = await world.run(tipOf('main'));
  const outcome = await world.run(doTask({ task: 'Make sum add', checks: ['npm test'], id: ID, here }));
  expect(outcome.issues).toEqual([]);
  return { ...world, start, outcome };
}

const underRef = (world, name) =>
  world
    .run(Effect.flatMap(Git.resolve(dossierRef(ID)), (commit) => Git.read(commit, [`${DOSSIER}/${name}`])))
    .then(([text]) => text);
const changesOn = (world, branch) =>
  world.run(Effect.flatMap(tipOf(branch), (tip) => Effect.map(Git.changes(world.start, tip), pathsOf)));
const commitsOn = (world, branch) =>
  world.run(Effect.flatMap(tipOf(branch), (tip) => Git.commitsSince(world.start, tip)));
const dossiersOnDisk = async (world) => Object.keys(await world.files()).filter((path) => path.startsWith('docs/'));

it.each([false, true])(
  'lands a task as its change alone, and keeps the dossier under a ref (here: %s)',
  async (here) => {
    const world = await done({ here, executor: [bluffs(), plans] });
    const { checkout, dossier } = world.outcome.work;
    expect([dossier, world.outcome.state.leftOut]).toEqual([`${checkout}/${DOSSIER}`, []]);
    expect(Object.keys(await world.files(dossier))).toEqual(
      expect.arrayContaining(['Brief.md', 'Contract.md', 'Plan.md', 'Review.md', 'review-evidence/VAL-1.log']),
    );
    expect([await changesOn(world, BRANCH), (await commitsOn(world, BRANCH)).length]).toEqual([['src/sum.js'], 2]);

    for (const finish of [mergeWork, archiveWork]) {
      const { work } = await world.run(finish(ID));
      expect(work.dossier).toBe(`${dossierRef(ID)}:${DOSSIER}`);
      expect(await underRef(world, 'events.jsonl')).toBe((await world.history()).text);
      expect([await changesOn(world, 'main'), (await commitsOn(world, 'main')).length]).toEqual([['src/sum.js'], 1]);
      expect(await dossiersOnDisk(world)).toEqual([]);
    }
    await world.run(prune());
    expect([await world.run(workPlan(ID)), await underRef(world, 'review-evidence/VAL-1.log')]).toEqual([
      PLAN,
      expect.stringContaining('ok 1 - adds'),
    ]);
    const held = await world.run(Effect.flatMap(Git.resolve(dossierRef(ID)), Git.files));
    expect(pathsOf(held).filter((path) => !path.startsWith(`${DOSSIER}/`))).toEqual([]);
  },
);

it('shows the reviewer the plan and the output of the checks', async () => {
  let seen = {};
  const agent = (_, files) => {
    seen = files;
    return passes;
  };
  await done({ reviewer: [], agent });
  expect(seen).toMatchObject({
    [`${DOSSIER}/Plan.md`]: PLAN,
    [`${DOSSIER}/review-evidence/VAL-1.log`]: expect.stringContaining('ok 1'),
  });
});

it('keeps the plan of an earlier pass when a later one deletes the folder', async () => {
  const first = says('complete', 'Done.', { ...source('a * b'), [`${DOSSIER}/Plan.md`]: PLAN });
  const second = says('complete', 'Done.', {
    ...source('a + b'),
    [`${DOSSIER}/Plan.md`]: null,
    [`${DOSSIER}/.gitignore`]: null,
  });
  const world = await done({ executor: [first, second] });
  expect([await world.run(workPlan(ID)), await changesOn(world, BRANCH)]).toEqual([PLAN, ['src/sum.js']]);
});

it('lets the workflow choose for both commands, and an amendment move no dossier', async () => {
  const task = await done({ files: { 'WORKFLOW.md': '## Handoff\n- dossier: committed\n' } });
  expect(await changesOn(task, BRANCH)).toContain(`${DOSSIER}/Contract.md`);

  const world = await created({ files: REF, executor: [fixes()], reviewer: [approves] });
  await world.commit('main', { 'WORKFLOW.md': '## Handoff\n- dossier: committed\n' });
  world.start = await world.run(tipOf('main'));
  await world.write({ [`${DOSSIER}/Brief.md`]: '# Add\n\nIt should add.\n' });
  expect((await world.run(amendWork(ID))).amended).toEqual(['brief', 'workflow']);
  expect([await world.codes(runWork(ID, { worktree: true })), await dossiersOnDisk(world)]).toEqual([[], []]);
  expect([await changesOn(world, BRANCH), await underRef(world, 'Brief.md')]).toEqual([
    ['src/sum.js'],
    '# Add\n\nIt should add.\n',
  ]);
});

it('refuses to create a work twice, and abandons one that never ran', async () => {
  const world = await created({ files: REF });
  const documents = { brief: { file: 'Brief.md', text: BRIEF }, contract: { file: 'Contract.md', text: CONTRACT } };
  expect(await world.codes(createWork({ id: ID, ...documents }))).toEqual(['invalid_input']);
  await world.write({ [`${DOSSIER}/Plan.md`]: PLAN });
  await world.run(abandonWork(ID));
  expect([await dossiersOnDisk(world), await world.run(workPlan(ID))]).toEqual([[], PLAN]);
  expect(await underRef(world, 'events.jsonl')).toContain('work_abandoned');
});

it("carries another work's committed dossier along", async () => {
  const other = 'docs/exec-plans/completed/old/Brief.md';
  const world = await done({ files: { [other]: '# Old\n' } });
  await world.commit('main', { 'docs/exec-plans/active/new/Brief.md': '# New\n' });
  await world.run(mergeWork(ID));
  expect(await dossiersOnDisk(world)).toEqual(['docs/exec-plans/active/new/Brief.md', other]);
});

it('notices a live ledger that has lost its end, and goes on from the ref', async () => {
  const world = await done();
  const { text } = await world.history();
  await world.run(restoreStream(streamOf(ID), `${text.split('\n').slice(0, -3).join('\n')}\n`));
  expect(await world.codes(reopenWork(ID, { findings: ['Again.'] }))).toEqual(['ledger_diverged']);
  expect((await world.run(repairLedger(ID))).from).toBe(`${dossierRef(ID)}:${DOSSIER}/events.jsonl`);
  expect(await world.codes(mergeWork(ID))).toEqual([]);
});

it.each(['dossier', 'evidence'])('reads a work of which only the ref %s is left', async (name) => {
  const world = await done();
  const commit = await world.run(Git.resolve(dossierRef(ID)));
  await world.run(
    Effect.all([
      Git.setRef(dossierRef(ID), null),
      Git.setRef(`refs/assay/${ID}/${name}`, commit),
      restoreStream(streamOf(ID), ''),
    ]),
  );
  expect((await world.run(inspectWork(ID))).work).toMatchObject({
    status: 'ready',
    ledger: `refs/assay/${ID}/${name}:${DOSSIER}/events.jsonl`,
  });
});

it('opens a task again when the base takes its change back, unless another work did', async () => {
  const world = await done();
  await world.run(mergeWork(ID));
  const merged = await world.run(tipOf('main'));
  await world.commit('main', { 'README.md': '# add\n' });
  expect((await world.run(listWorks)).works).toMatchObject([{ status: 'merged' }]);
  const undone = await world.commit('main', source('a - b'));
  expect((await world.run(inspectWork(ID))).work.status).toBe('ready');
  const later = await world.run(
    Git.commit({ tree: undone, parents: [merged], message: 'Subtract\n\nAssay-Work: other' }),
  );
  await world.run(Git.setRef('refs/heads/main', later));
  expect((await world.run(inspectWork(ID))).work.status).toBe('merged');
});
