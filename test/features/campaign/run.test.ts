import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { checkInvariants } from '../../../src/core/streams/audit.ts';
import { tipOf } from '../../../src/engine/git/refs.ts';
import { approveWork } from '../../../src/engine/operations/work/amend.ts';
import { mergeWork } from '../../../src/engine/operations/work/merge.ts';
import { workEvents } from '../../../src/engine/operations/work/read.ts';
import { runWork } from '../../../src/engine/operations/work/run.ts';
import { transitionFeature } from '../../../src/features/campaign/operations/features.ts';
import { approveCampaign, initCampaign } from '../../../src/features/campaign/operations/init.ts';
import { mergeCampaign } from '../../../src/features/campaign/operations/merge.ts';
import { runCampaign } from '../../../src/features/campaign/operations/run.ts';
import { readCampaign } from '../../../src/features/campaign/operations/store.ts';
import { Workers } from '../../../src/features/campaign/operations/workers.ts';
import { changeCampaign } from '../../../src/features/campaign/operations/write.ts';
import { Git } from '../../../src/services/git.ts';
import { filesAt } from '../../../src/testing/writes.ts';
import { fails, MINUTE_MS, project, says } from '../../engine/story.ts';
import { declares, OLD_TEST, oldTests, runSuite } from '../../engine/suite.ts';

const NAMES = ['a', 'b', 'c'];
const has = (name) => (files) => ({ exitCode: `${name}.txt` in files ? 0 : 1, output: `${name}?` });
const PROGRAMS = { ...Object.fromEntries(NAMES.map((name) => [`has ${name}`, has(name)])), 'npm test': runSuite };
const PASS = { answer: { result: 'PASS', met: ['REQ-1'] } };

const feature = (id, more) => ({ id, name: `Add ${id}`, verification: { command: `has ${id}` }, ...more });
const writes = (id, more) => says('complete', 'Done.', { [`${id}.txt`]: 'x\n', ...more });

/** `turns` are each feature's passes. Once they run out it is honest. */
async function planned(features, turns = {}, files = {}) {
  const starts = [];
  const world = await project({
    files,
    programs: PROGRAMS,
    agent: ({ role, featureId, obligations }, _files, nowMs) => {
      if (role === 'reviewer') return { answer: { ...PASS.answer, met: obligations } };
      starts.push([featureId, nowMs]);
      return turns[featureId]?.shift() ?? writes(featureId);
    },
  });
  const from = { file: 'features.json', text: JSON.stringify({ features }) };
  const campaign = await world.run(initCampaign({ from, name: 'demo' }));
  const filesOn = (branch) => world.run(Effect.flatMap(Git, (git) => filesAt(git, `refs/heads/${branch}`)));
  return {
    ...world,
    campaign,
    filesOn,
    order: () => starts.map(([id]) => id).join(''),
    minutes: () => starts.map(([, atMs]) => Math.floor((atMs - starts[0][1]) / MINUTE_MS)),
    statuses: async () => [...(await world.run(readCampaign())).features.values()].map(({ status }) => status),
    landed: async () => Object.keys(await filesOn('campaign/demo')).filter((path) => /^\w\.txt$/.test(path)),
  };
}

it('starts by priority and side by side, after dependencies, and leaves the base alone', async () => {
  const world = await planned([
    feature('a', { dependencies: ['b', 'c'], priority: 0 }),
    feature('b', { priority: 2 }),
    feature('c', { priority: 1 }),
  ]);
  const base = await world.run(tipOf('main'));
  expect(await world.codes(runCampaign({ jobs: 3 }))).toEqual([]);
  expect([world.order(), world.minutes()]).toEqual(['cba', [0, 0, 1]]);
  expect([await world.landed(), await world.run(tipOf('main'))]).toEqual([['a.txt', 'b.txt', 'c.txt'], base]);
  expect(world.requests.map(({ role }) => role)).not.toContain('reviewer');
});

it('has a declaration reviewed under selftest, and does not ask for proof of it again at the end', async () => {
  const turn = writes('a', { 'src/log.js': 'export const label = (text) => text.trim();\n' });
  const unwitnessed = [{ paths: ['src/**'], reason: 'It is only logging.' }];
  const world = await planned([feature('a')], { a: [{ ...turn, answer: { ...turn.answer, unwitnessed } }] });
  expect(await world.codes(runCampaign())).toEqual([]);
  expect(world.requests.at(-1)).toMatchObject({ role: 'reviewer', obligations: ['REQ-1', 'UNWITNESSED-1'] });
  const { work } = await world.run(mergeCampaign('demo'));
  expect([work.status, work.proven]).toEqual(['archived', false]);
  expect(work.not_proven).toContain('Declared or approved in a feature: The change to src/log.js.');
});

it('lands no dossier where the workflow keeps them under refs', async () => {
  const world = await planned([feature('a'), feature('b')], {}, { 'WORKFLOW.md': '## Handoff\n- dossier: ref\n' });
  expect([await world.codes(runCampaign()), await world.codes(mergeCampaign('demo'))]).toEqual([[], []]);
  const landed = Object.keys(await world.filesOn('main'));
  expect(landed.filter((path) => /^(docs\/|\w\.txt)/.test(path))).toEqual(['a.txt', 'b.txt']);
  expect(await world.run(Git.refs('refs/assay/demo-a/'))).toContain('refs/assay/demo-a/dossier');
});

it('keeps apart features whose claims overlap', async () => {
  const world = await planned([
    feature('a', { claims: ['src'] }),
    feature('b', { claims: ['src/sum.js'] }),
    feature('c'),
  ]);
  await world.run(runCampaign({ jobs: 3 }));
  expect([world.order(), world.minutes()]).toEqual(['acb', [0, 0, 1]]);
});

it('sends a regression back with its output, and lands the repair', async () => {
  const world = await planned([feature('a'), feature('b')], { b: [writes('b', { 'a.txt': null }), writes('a')] });
  expect(await world.codes(runCampaign())).toEqual([]);
  expect(world.requests.at(-1).prompt).toMatch(/VAL-a failed with exit 1.*a\?/s);
  expect(await world.landed()).toEqual(['a.txt', 'b.txt']);
  expect(checkInvariants(await world.run(workEvents('demo-b')))).toEqual([]);
});

it("spends no more than a feature's passes on regressions, blocks it, and goes on with a lead", async () => {
  const turns = { b: [1, 2].map((n) => writes('b', { 'a.txt': null, [`try${n}.js`]: '' })) };
  const features = [feature('a'), feature('b'), feature('c', { dependencies: ['b'] })];
  const world = await planned(features, turns, { 'WORKFLOW.md': '## Execution\n- max_iterations: 2\n' });
  expect(await world.codes(runCampaign())).toEqual(['agent_blocked', 'not_merged']);
  expect([world.order(), await world.statuses()]).toEqual(['abb', ['done', 'blocked', 'pending']]);

  turns.b.push(writes('a'));
  await world.run(transitionFeature({ featureId: 'b', to: 'pending', reason: 'Keep a.txt.' }));
  expect(await world.codes(runCampaign())).toEqual([]);
  expect(world.requests[3].prompt).toContain('Keep a.txt.');
});

it('takes up a feature that the operator unblocks while it runs', async () => {
  const world = await planned([feature('a'), feature('b')], { a: [says('blocked', 'Which file?')] });
  const usual = await world.run(Workers);
  const unblock = Effect.ignore(transitionFeature({ featureId: 'a', to: 'pending' }));
  const meddling = (order, meter) =>
    Effect.zipRight(order.feature === 'b' ? unblock : Effect.void, usual(order, meter));
  expect(await world.codes(Effect.provideService(runCampaign(), Workers, meddling))).toEqual([]);
  expect(world.order()).toBe('aba');
});

it('sends a conflict back', async () => {
  const both = (id) => writes(id, { 'README.md': `${id}\n` });
  const world = await planned([feature('a'), feature('b')], {
    a: [both('a')],
    b: [both('b'), writes('b', { 'README.md': 'ab\n' })],
  });
  expect(await world.codes(runCampaign({ jobs: 2 }))).toEqual([]);
  expect((await world.filesOn('campaign/demo'))['README.md']).toBe('ab\n');
});

it('runs a command that several features share once for each landing', async () => {
  const shared = { verification: { commands: ['has a'] } };
  const world = await planned([feature('a'), feature('b', shared), feature('c')]);
  await world.run(runCampaign());
  const landing = (await world.run(workEvents('demo-c'))).filter(
    ({ type, data }) => type === 'validation_recorded' && data.purpose === 'merged',
  );
  expect(landing.map(({ data }) => data.id)).toEqual(['VAL-c', 'VAL-a']);
});

it("holds a feature to a finished one's tests as they were, until the operator approves", async () => {
  const tested = feature('a', { verification: { command: 'npm test' } });
  const dropped = oldTests({});
  const turns = {
    a: [writes('a', oldTests({ subtracts: 'a - b' }))],
    b: [writes('b', dropped), declares({}, OLD_TEST)],
  };
  const world = await planned([tested, feature('b')], turns, oldTests({}));
  expect(await world.codes(runCampaign())).toEqual(['approval_needed']);
  expect(await world.statuses()).toEqual(['done', 'in_progress']);
  await world.run(approveWork('demo-b', { guard: 'test_integrity', reason: 'Right.' }));
  expect([await world.codes(runCampaign()), await world.codes(mergeCampaign('demo'))]).toEqual([[], []]);
});

it("checks the others' commands on a feature that is merged directly", async () => {
  const world = await planned([feature('a'), feature('b', { manual_checks: ['Look.'] })], {
    b: [writes('b', { 'a.txt': null })],
  });
  expect(await world.codes(runCampaign())).toEqual(['approval_needed']);
  expect(await world.codes(mergeWork('demo-b'))).toEqual(['merged_tree_failed']);
});

it('pauses every job at one usage limit, which costs no pass', async () => {
  const turns = { b: [says('continue', 'Halfway.', { 'half.js': '' })] };
  const world = await planned([feature('a'), feature('b')], turns);
  turns.a = [{ ...fails('usage_limit', (await world.now()) + 61 * MINUTE_MS), takesMs: 1000 }];
  const { campaign } = await world.run(runCampaign({ jobs: 2 }));
  expect(world.minutes().slice(2)).toEqual([61, 61]);
  expect(campaign.spent.passes).toBe(3);
});

it.each([
  ['passes', { max_iterations: 2 }, { max_iterations: 3 }],
  ['tokens', { max_tokens: 2000 }, { max_tokens: 3000 }],
  ['time', { max_time_ms: 2.5 * MINUTE_MS }, { max_time_ms: 10 * MINUTE_MS }],
])('has one budget of %s for the whole, over all runs', async (_, limit, raised) => {
  const world = await planned(NAMES.map((id) => feature(id)));
  for (const request of [limit, {}])
    expect(await world.codes(runCampaign(request))).toEqual(['budget_spent', 'not_merged']);
  expect(await world.landed()).toEqual(['a.txt', 'b.txt']);
  expect(await world.codes(runCampaign(raised))).toEqual([]);
});

it('halts, and blocks nothing, when the agent cannot work at all', async () => {
  const world = await planned([feature('a'), feature('b')], { a: [fails('login')] });
  expect((await world.codes(runCampaign()))[0]).toBe('agent_unavailable');
  expect([world.order(), await world.statuses()]).toEqual(['a', ['in_progress', 'pending']]);
});

it('verifies what the plan calls done, and shows a red baseline', async () => {
  const files = { 'a.txt': '', 'WORKFLOW.md': '## Validation IDs\n- ALL: `has c`\n' };
  const world = await planned([feature('a', { status: 'done' }), feature('b', { status: 'done' })], {}, files);
  expect(await world.statuses()).toEqual(['done', 'pending']);
  expect(world.campaign.baseline.failures).toMatchObject([{ command: 'has c' }]);
});

it("runs nothing of an agent's plan before it is approved", async () => {
  const plan = { answer: { setup_command: 'prepare', features: [feature('a', { status: 'done' })] } };
  const world = await project({
    programs: { ...PROGRAMS, prepare: () => ({ exitCode: 0 }) },
    agent: ({ role }) => (role === 'planner' ? plan : writes('a')),
  });
  await world.run(initCampaign({ goal: 'Add the letters' }));
  expect([await world.codes(runCampaign()), world.commands]).toEqual([['approval_needed'], []]);
  await world.run(approveCampaign());
  expect([await world.codes(runCampaign()), world.commands[0]]).toEqual([[], 'prepare']);
});

it('by hand has one feature at a time, which is done only on evidence', async () => {
  const world = await planned([feature('a', { review_policy: 'qa' }), feature('b')]);
  const move = (featureId, to) => world.codes(transitionFeature({ featureId, to }));
  expect([await move('a', 'done'), await move('a', 'in_progress'), await move('b', 'in_progress')]).toEqual([
    ['evidence_stale'],
    [],
    ['invalid_input'],
  ]);
  expect(await move('a', 'done')).toEqual(['validation_failed']);
  await world.write({ 'a.txt': '' });
  expect([await move('a', 'done'), world.requests.map(({ role }) => role)]).toEqual([[], ['reviewer']]);
  expect([await move('b', 'in_progress'), await world.codes(runCampaign()), await world.landed()]).toEqual([
    [],
    [],
    ['a.txt', 'b.txt'],
  ]);
});

it('lands the whole through the gate, with its dossiers, only when complete and sound on the base of the day', async () => {
  const world = await planned([feature('a'), feature('b')], {}, { 'a.txt': '' });
  expect(await world.codes(mergeCampaign('demo'))).toEqual(['not_merged', 'not_merged']);
  await world.run(runCampaign());
  await world.commit('main', { 'NEWS.md': 'Moved.\n' });
  for (const _again of [1, 2]) expect(await world.codes(mergeCampaign('demo'))).toEqual([]);
  const landed = Object.keys(await world.filesOn('main'));
  expect(landed).toEqual(expect.arrayContaining(['NEWS.md', 'b.txt', 'docs/exec-plans/completed/demo-b/events.jsonl']));
  expect(world.requests.filter(({ role }) => role === 'reviewer')).toHaveLength(1);
});

it('does not land a campaign whose branch was broken by hand', async () => {
  const world = await planned([feature('a')]);
  await world.run(runCampaign());
  await world.commit('campaign/demo', { 'a.txt': null, 'other.js': '' });
  expect(await world.codes(mergeCampaign('demo'))).toContain('validation_failed');
});

it('under autodrive stops at its cap, and at a question', async () => {
  const world = await planned(
    NAMES.map((id) => feature(id)),
    { b: [says('blocked', 'Which?')] },
  );
  const drive = (max_iterations) =>
    world.run(changeCampaign('demo', { kind: 'set_autodrive', on: true, maxIterations: max_iterations }));
  await drive(1);
  expect([(await world.codes(runCampaign()))[0], world.order()]).toEqual(['budget_spent', 'a']);
  await drive(20);
  await world.run(runCampaign());
  expect([await world.codes(runCampaign()), world.order()]).toEqual([['agent_blocked'], 'ab']);
});

it('does not call a feature done whose landing was taken off the branch again', async () => {
  const world = await planned([feature('a')]);
  await world.run(transitionFeature({ featureId: 'a', to: 'in_progress', worktree: true }));
  await world.run(runWork('demo-a'));
  await world.run(mergeWork('demo-a'));
  await world.run(Effect.flatMap(Git, (git) => git.setRef('refs/heads/campaign/demo', world.campaign.baseCommit)));
  expect(await world.codes(transitionFeature({ featureId: 'a', to: 'done' }))).toEqual(['branch_mismatch']);
});

it('holds a work to a command that was amended in the plan alone', async () => {
  const world = await planned([feature('a', { manual_checks: ['Look.'] })]);
  await world.run(runCampaign());
  await world.run(changeCampaign('demo', { kind: 'update_command', data: { id: 'a', from: '', to: 'has b' } }));
  await world.run(runCampaign());
  expect([await world.statuses(), world.requests.at(-1).prompt]).toEqual([
    ['blocked'],
    expect.stringContaining('VAL2-a'),
  ]);
});

it("does not begin on another campaign's branch unasked", async () => {
  const world = await planned([feature('a')]);
  await world.run(Effect.flatMap(Git, (git) => git.setHead('/repo', 'campaign/demo')));
  const from = { file: 'features.json', text: JSON.stringify([feature('b')]) };
  expect(await world.codes(initCampaign({ from, name: 'next' }))).toEqual(['invalid_input']);
});

it.each([
  ["the workflow's", {}, { 'WORKFLOW.md': '## Setup\n- `has c`\n' }, 'go on with `assay campaign run`'],
  ["the campaign's", { setup_command: 'has c' }, {}, 'assay campaign reset --name demo'],
])('names no work to resume when %s Setup fails in the baseline', async (_whose, plan, files, hint) => {
  const world = await project({ files, programs: PROGRAMS });
  const text = JSON.stringify({ ...plan, features: [feature('a', { status: 'done' })] });
  for (const operation of [initCampaign({ from: { file: 'features.json', text }, name: 'demo' }), runCampaign({})]) {
    const { issues } = await world.run(Effect.merge(operation));
    expect(issues).toMatchObject([{ code: 'setup_failed', hint: expect.stringContaining(hint) }]);
  }
});
