import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { branchRef, tipOf } from '../../../../src/engine/git/refs.ts';
import { streamOf } from '../../../../src/engine/ledger/history.ts';
import { reopenWork } from '../../../../src/engine/operations/work/amend.ts';
import { archiveWork } from '../../../../src/engine/operations/work/archive.ts';
import { mergeWork } from '../../../../src/engine/operations/work/merge.ts';
import { reviewWork, runWork } from '../../../../src/engine/operations/work/run.ts';
import { Git } from '../../../../src/services/git.ts';
import { Ledger } from '../../../../src/services/ledger.ts';
import { approves, BRANCH, BREAKAGE, fixes, ID, ran, says, source } from '../../story.ts';

it.each([
  ['merge', true],
  ['squash', false],
  ['ff', true],
])('lands by %s, and archives the whole ledger', async (strategy, keepsHistory) => {
  const world = await ran({ files: { 'WORKFLOW.md': `## Handoff\n- merge: ${strategy}\n` } });
  const { work } = await world.run(mergeWork(ID));
  const kept = await world.run(Effect.flatMap(Git, (git) => git.isAncestor(work.candidate.commit, work.merged_as)));
  expect(kept).toBe(keepsHistory);
  await world.run(archiveWork(ID));
  const ledger = { [`docs/exec-plans/completed/${ID}/events.jsonl`]: (await world.history()).text };
  expect(await world.files()).toMatchObject({ ...source('a + b'), ...ledger });
});

it.each([
  ['an uncommitted edit', 'dirty_tree', (world) => world.write(source('0 + a + b'))],
  ['a later commit', 'evidence_stale', (world) => world.commit(BRANCH, source('0 + a + b'))],
  ['a finding', 'findings_open', (world) => world.run(reopenWork(ID, { findings: ['Look again.'] }))],
  ['a conflict', 'merge_conflict', (world) => world.commit('main', source('b - a'))],
  ['a base on which it fails', 'merged_tree_failed', (world) => world.commit('main', BREAKAGE)],
])('refuses after %s with %s, and lands after another run', async (_, code, happen) => {
  const repair = says('complete', 'Mended.', { ...source('a + b'), 'src/broken.js': null });
  const world = await ran({ executor: [fixes(), repair], reviewer: [approves, approves] });
  await happen(world);
  const base = await world.run(tipOf('main'));
  expect([await world.codes(mergeWork(ID)), await world.run(tipOf('main'))]).toEqual([[code], base]);
  expect([await world.codes(runWork(ID)), await world.codes(mergeWork(ID))]).toEqual([[], []]);
});

it('holds a conflict that has no markers open until the agent speaks of it', async () => {
  const edits = says('complete', 'Done.', { ...source('a + b'), 'README.md': '# sum, mended\n' });
  const declared = [{ path: 'README.md', reason: 'Still wanted.' }];
  const keeps = { answer: { status: 'complete', summary: 'Kept.', test_changes: declared } };
  const world = await ran({ executor: [edits, says('complete', 'Done.'), keeps], reviewer: [approves, approves] });
  await world.commit('main', { 'README.md': null });
  expect(await world.codes(mergeWork(ID))).toEqual(['merge_conflict']);
  expect(await world.codes(runWork(ID, { max_iterations: 1 }))).toContain('merge_conflict');
  expect([await world.codes(runWork(ID, { max_iterations: 2 })), await world.codes(mergeWork(ID))]).toEqual([[], []]);
});

it('does not let a review alone settle what the operator found', async () => {
  const world = await ran({ reviewer: [approves, approves] });
  await world.run(reopenWork(ID, { findings: ['Look again.'] }));
  expect(await world.codes(reviewWork(ID))).toEqual(['findings_open']);
});

it.each([
  ['removed', (text) => text.replace(/.*\n$/, '')],
  ['changed', (text) => text.replace('Look again.', '')],
])("refuses a ledger whose last line was %s, by the dossier's copy", async (_, damage) => {
  const world = await ran();
  await world.run(reopenWork(ID, { summary: 'Look again.' }));
  const { text } = await world.history();
  await world.run(Effect.flatMap(Ledger, (ledger) => ledger.replace(streamOf(ID), damage(text))));
  expect(await world.codes(mergeWork(ID))).toEqual(['ledger_diverged']);
});

it('follows a merge made elsewhere', async () => {
  const world = await ran({ options: { worktree: true } });
  expect(await world.codes(archiveWork(ID))).toEqual(['not_merged']);
  const tip = await world.run(tipOf(BRANCH));
  await world.run(Effect.flatMap(Git, (git) => git.setRef(branchRef('main'), tip)));
  const { state } = await world.run(archiveWork(ID));
  expect(state).toMatchObject({ merged: { by: 'someone_else' }, archived: { handed_off: false } });
});

it('changes nothing in a dry run of the archiving', async () => {
  const world = await ran();
  const snapshot = async () => [await world.files(), (await world.history()).text];
  const before = await snapshot();
  await world.run(archiveWork(ID, { handedOff: true, dryRun: true }));
  expect(await snapshot()).toEqual(before);
});
