// What keeps a feature from landing, and the ways on that Assay names.
import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { amendWork } from '../../../src/engine/operations/work/amend.ts';
import { runWork } from '../../../src/engine/operations/work/run.ts';
import { initCampaign } from '../../../src/features/campaign/operations/init.ts';
import { landWork } from '../../../src/features/campaign/operations/merge.ts';
import { runCampaign } from '../../../src/features/campaign/operations/run.ts';
import { readCampaign } from '../../../src/features/campaign/operations/store.ts';
import { transcript } from '../../commands/transcript.ts';
import { project, says } from '../../engine/story.ts';
import { OLD_TEST, oldTests, runSuite, testFile } from '../../engine/suite.ts';
import { feature } from '../../golden/campaign-story.ts';

const has = (name) => (files) => ({ exitCode: `${name}.txt` in files ? 0 : 1 });
const OBJECTS = { result: 'FIX_REQUIRED', met: [], blockers: [{ requirement: 'REQ-1', message: 'A test is lost.' }] };
const writes = (id, more) => says('complete', 'Done.', { [`${id}.txt`]: 'x\n', ...more });

async function planned(features, turns, { files, ...request } = {}) {
  const passes = () => ({ exitCode: 0 });
  const world = await project({
    files,
    programs: { 'has a': has('a'), 'has b': has('b'), 'npm test': runSuite, boot: passes, install: passes },
    agent: ({ role, featureId }) =>
      role === 'reviewer' ? { answer: OBJECTS } : (turns[featureId]?.shift() ?? writes(featureId)),
  });
  const from = { file: 'plan.json', text: JSON.stringify({ features }) };
  await world.run(initCampaign({ from, name: 'demo', ...request }));
  return {
    ...world,
    typed: (...lines) => transcript(world, ...lines),
    statuses: async () => [...(await world.run(readCampaign())).features.values()].map(({ status }) => status).join(),
  };
}

const TESTS = oldTests({ subtracts: 'a - b' });
const TESTED = [feature('a', { verification: { command: 'npm test' } }), feature('b')];
const touching = (more) => planned(TESTED, { a: [writes('a', TESTS)], b: [writes('b', more)] });
const HOLLOWED = { [OLD_TEST]: `return;\n${TESTS[OLD_TEST]}` };

it.each([
  ['a line in an old test', HOLLOWED, 'blocked'],
  ['a changed test', oldTests({ subtracts: 'a' }), 'blocked'],
  ['a conftest.py', { 'conftest.py': '' }, 'blocked'],
  ['a helper', { 'test/helpers/index.js': '' }, 'blocked'],
  ['tests and data of its own', { 'test/b.test.js': testFile({ own: 'a' }), 'test/fixtures/b.json': '' }, 'done'],
])('leaves a feature that brings %s to a reviewer who objects', async (_, more, status) => {
  const world = await touching(more);
  await world.run(runCampaign());
  expect(await world.statuses()).toBe(`done,${status}`);
});

it('asks for that review however the feature is landed', async () => {
  const world = await planned([feature('b')], { b: [writes('b', HOLLOWED)] }, { files: TESTS });
  await world.typed('campaign focus b --worktree');
  await world.run(runWork('demo-b'));
  expect(await world.codes(landWork('demo-b'))).toContain('review_missing');

  const byHand = await planned([feature('b')], {}, { files: TESTS });
  await byHand.typed('campaign focus b');
  await byHand.write({ 'b.txt': '', ...HOLLOWED });
  expect(await byHand.typed('campaign transition --to done')).toContain('A test is lost.');
});

async function asked() {
  const world = await planned([feature('a')], { a: [says('blocked', 'Which letter?')] });
  await world.run(runCampaign());
  return world;
}
const ANSWER = 'work reopen demo-a --summary x --run-repair-loop';

it.each([
  [[ANSWER, 'campaign transition --name demo --feature-id a --to done']],
  [[ANSWER, 'branch merge demo-a']],
  [[ANSWER, 'campaign run']],
  [[ANSWER, 'campaign transition --feature-id a --to pending', 'campaign run']],
  [['work reopen demo-a --summary x', 'campaign run']],
])('finishes a feature that asked a question by %j, in one more pass', async (lines) => {
  const world = await asked();
  await world.typed(...lines);
  expect([await world.statuses(), world.requests.length]).toEqual(['done', 2]);
});

it.each([
  [['campaign run'], 'blocked'],
  [['campaign transition --feature-id a --to done'], 'blocked'],
  [[ANSWER, 'campaign transition --feature-id a --to skipped', 'branch merge demo-a'], 'skipped'],
  [
    [ANSWER, ...['pending', 'blocked'].map((to) => `campaign transition --feature-id a --to ${to}`), 'campaign run'],
    'blocked',
  ],
])('does not land it by %j', async (lines, status) => {
  const world = await asked();
  await world.typed(...lines);
  expect(await world.statuses()).toBe(status);
});

it('gives the lead to the agent of a feature that was blocked before it began', async () => {
  const world = await planned([feature('a', { status: 'blocked' })], {});
  await world.typed('campaign transition --feature-id a --to pending --reason Capitals', 'campaign run');
  expect(world.requests[0].prompt).toContain('Capitals');
});

it("keeps the campaign's commands and a feature's review when its work is amended", async () => {
  const world = await planned([feature('a', { review_policy: 'qa' })], {}, { bootstrap: 'boot' });
  await world.run(runCampaign());
  await world.write({ 'WORKFLOW.md': '## Setup\n- `install`\n## Review\n- budget: 0\n' });
  const { setup, review } = await world.run(Effect.map(amendWork('demo-a'), ({ state }) => state.spec.workflow));
  expect([setup.map(({ command }) => command), review.budget]).toEqual([['boot', 'install'], 1]);
});

it('remarks once on commands in the workflow that nothing runs', async () => {
  const world = await project({
    files: { 'WORKFLOW.md': '## Tests\nRun `npm test` first.\n' },
    programs: { 'has a': has('a') },
    agent: () => writes('a'),
  });
  await world.write({ 'plan.json': JSON.stringify([feature('a')]) });
  const said = await transcript(world, 'campaign init --from plan.json', 'campaign run');
  expect(said.match(/WORKFLOW.md:2: .* is taken as prose/g)).toHaveLength(1);
});
