// How a campaign meets what is around it: the base, the operator's checkout, lists and notifications.
import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { listWorks } from '../../../src/engine/operations/work/list.ts';
import { addFeature } from '../../../src/features/campaign/operations/features.ts';
import { initCampaign } from '../../../src/features/campaign/operations/init.ts';
import { mergeCampaign } from '../../../src/features/campaign/operations/merge.ts';
import { runCampaign } from '../../../src/features/campaign/operations/run.ts';
import { Git } from '../../../src/services/git.ts';
import { filesAt } from '../../../src/testing/writes.ts';
import { transcript } from '../../commands/transcript.ts';
import { project, says } from '../../engine/story.ts';
import { runSuite } from '../../engine/suite.ts';
import { feature } from '../../golden/campaign-story.ts';

const has = (name) => (files) => ({ exitCode: `${name}.txt` in files ? 0 : 1 });
const checkedBy = (command) => ({ verification: { command } });
const PASS = { result: 'PASS', met: ['REQ-1'] };
const TELL = { '.assay/config.toml': '[notify]\ncommand = ["tell"]\n' };

/** A feature's agent writes its file at every pass, unless `writes` says otherwise. */
async function planned(features, { writes = {}, files = {}, review = PASS, inRepository = false } = {}) {
  const world = await project({
    files,
    programs: {
      ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`has ${name}`, has(name)])),
      'npm test': runSuite,
      tell: () => ({ exitCode: 0 }),
    },
    agent: ({ role, featureId }) =>
      role === 'reviewer'
        ? { answer: review }
        : says('complete', 'Done.', writes[featureId] ?? { [`${featureId}.txt`]: 'x\n' }),
  });
  const text = JSON.stringify({ features });
  if (inRepository) await world.write({ 'plan.json': text });
  await world.run(
    initCampaign({ from: inRepository ? { path: '/repo/plan.json' } : { file: 'plan.json', text }, name: 'demo' }),
  );
  return {
    ...world,
    typed: (...lines) => transcript(world, ...lines),
    add: (id) => world.run(addFeature({ feature: { id, name: `Add ${id}`, commands: [`has ${id}`] } })),
    filesOn: (branch) => world.run(Effect.flatMap(Git, (git) => filesAt(git, `refs/heads/${branch}`))),
    notices: () => world.launches.flatMap(({ argv, stdin }) => (argv[0] === 'tell' ? JSON.parse(stdin) : [])),
  };
}

it.each([
  ['once where the workflow requires it too', '', 1],
  ['by itself where the workflow only wants it no worse', '  - expect: no-worse\n', 2],
])("runs a feature's command %s", async (_, expectation, count) => {
  const files = { 'WORKFLOW.md': `## Validation IDs\n- ALL: \`has a\`\n${expectation}` };
  const world = await planned([feature('a')], { files });
  await world.typed('campaign focus a');
  await world.write({ 'a.txt': '' });
  expect((await world.typed('campaign transition --to done')).match(/on the candidate: passed/g)).toHaveLength(count);
});

it('merges again only what is new, after a squash and a base that has moved', async () => {
  const writes = {
    a: { 'a.txt': '', 'old.js': '', 'README.md': 'a\n' },
    b: { 'b.txt': '', 'old.js': null, 'README.md': 'b\n' },
  };
  const world = await planned([feature('a')], { writes, files: { 'WORKFLOW.md': '## Handoff\n- merge: squash\n' } });
  await world.run(Effect.zipRight(runCampaign(), mergeCampaign('demo')));
  await world.add('b');
  await world.commit('main', { 'NEWS.md': '' });
  expect(await world.typed('campaign run')).toContain('Next: assay branch merge --campaign demo');
  expect(await world.codes(mergeCampaign('demo'))).toEqual([]);
  const files = await world.filesOn('main');
  expect([files['README.md'], 'old.js' in files, 'NEWS.md' in files]).toEqual(['b\n', false, true]);
});

it('gives up a merge that was tried at an earlier tip, and leaves the landing of one to the campaign', async () => {
  const world = await planned([feature('a')], { writes: { undefined: { 'a.txt': 'both\n' } } });
  await world.run(runCampaign());
  await world.commit('main', { 'a.txt': 'theirs\n' });
  expect(await world.codes(mergeCampaign('demo'))).toEqual(['merge_conflict']);
  await world.add('b');
  await world.run(runCampaign());
  await world.codes(mergeCampaign('demo'));
  const tries = (await world.run(listWorks)).works.filter(({ id }) => id.startsWith('demo-at-'));
  expect(tries.map(({ status }) => status).sort()).toEqual(['abandoned', 'stopped']);
  const { id } = tries.find(({ status }) => status === 'stopped');
  expect(await world.typed(`work resume ${id}`)).toContain('Next: assay branch merge --campaign demo');
});

it("calls a feature that needs no change done on the operator's word and its checks", async () => {
  const features = [feature('a'), feature('b', checkedBy('has a')), feature('c', { dependencies: ['b'] })];
  const world = await planned(features, { writes: { b: {} } });
  const unchanged = (id) => `campaign transition --feature-id ${id} --to done --unchanged`;
  expect(await world.typed('campaign run')).toContain(unchanged('b'));
  expect(await world.typed(unchanged('c'))).toContain('error[validation_failed]');
  expect(await transcript({ ...world, env: { CLAUDECODE: '1' } }, unchanged('b'))).toContain('Only the operator');
  expect(await world.typed(unchanged('b'), 'campaign run')).toContain('3 of 3 done');
});

it('lets an untracked plan lie, and names its own command for other files that are in the way', async () => {
  const world = await planned([feature('a'), feature('b')], { inRepository: true });
  await world.typed('campaign focus a');
  await world.write({ 'a.txt': '' });
  await world.typed('campaign transition --to done');
  const files = await world.filesOn('campaign/demo');
  expect(['a.txt' in files, 'plan.json' in files]).toEqual([true, false]);
  await world.write({ 'notes.txt': '' });
  expect(await world.typed('campaign focus b')).toContain('`assay campaign focus b --worktree`');
});

it('is one entry in the status, and keeps its landed features out of the list', async () => {
  const world = await planned([feature('a'), feature('b')], { writes: { b: {} } });
  await world.run(runCampaign());
  expect(await world.typed('status')).toBe(
    '$ assay status\ncampaign demo  open\n  1 of 2 done, 1 blocked.\n  assay campaign status --name demo\n\n',
  );
  const listed = async (line) => (await world.typed(line)).match(/demo-\w/g).sort();
  expect([await listed('work list'), await listed('work list --all')]).toEqual([['demo-b'], ['demo-a', 'demo-b']]);
});

it('notifies of features that need a person, and once of the end', async () => {
  const features = [feature('a'), feature('b'), feature('c', { manual_checks: ['Look.'] })];
  const world = await planned(features, { writes: { b: {} }, files: TELL });
  await world.run(runCampaign());
  await world.typed('campaign transition --feature-id b --to skipped', 'campaign checkpoint --manual-check-done Look');
  await world.typed('campaign run', 'campaign run', 'branch merge --campaign demo');
  expect(world.notices().map(({ event, work_id }) => `${work_id} ${event}`)).toEqual([
    'demo-b blocked',
    'demo-c approval_needed',
    'demo stopped',
    'demo ready',
  ]);
  expect(world.notices().at(-1).next).toBe('assay branch merge --campaign demo');
});

it('says which feature a note is about', async () => {
  const world = await planned([feature('a')], { files: { 'WORKFLOW.md': '## Setup\n- `tell`\n' } });
  expect(await world.typed('campaign run')).toMatch(/^a: Setup in the .*: tell$/m);
});

it.each([
  ['its one merge', 1, ''],
  ['its merge, before a further feature', 1, 'b'],
  ['both of its merges', 2, ''],
])('is not merged once the base has lost %s, and lands whole again', async (_, merges, later) => {
  const world = await planned([feature('a')]);
  const start = await world.run(Effect.flatMap(Git, (git) => git.resolve('refs/heads/main')));
  const land = () => world.run(Effect.zipRight(runCampaign(), mergeCampaign('demo')));
  await land();
  if (merges > 1) await world.add('b').then(land);
  await world.run(
    Effect.gen(function* () {
      const git = yield* Git;
      const changed = (yield* git.changes(start, 'refs/heads/main')).map(({ path }) => path);
      yield* git.setRef('refs/heads/main', start);
      yield* git.restore('/repo', start, changed);
    }),
  );
  expect(await world.typed('campaign status')).toContain('demo is complete');
  if (later) await world.add(later);
  await land();
  const files = await world.filesOn('main');
  expect(['a.txt' in files, 'b.txt' in files]).toEqual([true, merges > 1 || later !== '']);
  expect(await world.typed('campaign status')).toContain('demo is merged');
});
