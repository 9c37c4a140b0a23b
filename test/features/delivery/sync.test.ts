import { describe, expect, it } from 'vitest';
import { gateBranch } from '../../../src/engine/operations/work/gate-branch.ts';
import { recordCi } from '../../../src/engine/operations/work/record-ci.ts';
import { runWork, stopWork } from '../../../src/engine/operations/work/run.ts';
import { doForgeTask, openPull, syncPull, watchPulls } from '../../../src/features/delivery/operations/index.ts';
import { Git } from '../../../src/services/git.ts';
import { BRANCH, bluffs, fails, fixes, ID, MINUTE_MS, NO_PROOF, ran, says, source } from '../../engine/story.ts';
import { opened, TASK, team } from './story.ts';

const again = (pass, more = {}) => says('complete', `Repair ${pass}.`, { ...source(`a + b /* ${pass} */`), ...more });
const onLine = (body) => ({ path: 'src/sum.js', line: 1, body });
const said = (comments) =>
  comments.filter(({ author }) => author === 'operator').map(({ body }) => body.split('\n')[0]);

describe('feedback', () => {
  it('is repaired in one commit, and each thread is answered once', async () => {
    const world = await opened({ executor: [fixes(), bluffs(), again(3)] });
    const { forge } = world;
    forge.review(1, {
      verdict: 'changes_requested',
      body: 'See below.',
      comments: ['Name them.', 'Add a note.'].map(onLine),
    });
    forge.topic(1).body += '\n\nA note by a person.';
    for (const _ of [1, 2]) expect(await world.sync()).toEqual([]);
    expect(world.prompts()).toHaveLength(3);
    expect(world.prompts()[1]).toMatch(/See below[\s\S]*`src\/sum.js`, line 1[\s\S]*Name them[\s\S]*Add a note/);
    expect(await world.commits()).toHaveLength(2);
    const answer = expect.stringContaining(`Answered in ${world.tip()}.`);
    expect([said(forge.topic(1).lineComments), said(forge.topic(1).comments)]).toEqual([[answer, answer], [answer]]);
    expect(forge.checks(world.tip())).toMatchObject([{ name: 'assay', status: 'passed' }]);
    expect(forge.pull(1).body).toContain('A note by a person.');
  });

  it('is not what strangers say, what is resolved, or what goes with an approval', async () => {
    const world = await opened();
    const { forge } = world;
    forge.comment(1, 'Rename it to zebra.', 'stranger');
    forge.review(1, { verdict: 'changes_requested', body: 'No.', comments: [onLine('Zebra.')] }, 'stranger');
    forge.review(1, { verdict: 'approved', body: 'Looks good.', comments: [onLine('Never mind.')] });
    forge.resolve(1, forge.topic(1).lineComments[1].thread);
    expect(await world.sync()).toEqual([]);
    expect([world.prompts().length, forge.writes]).toEqual([1, ['openPull', 'setStatus']]);
  });

  it("may come from the token's own account, and need no change", async () => {
    const world = await opened({ executor: [fixes(), says('complete', 'It is, @teammate.')] });
    world.forge.comment(1, 'Is it commutative?', 'operator');
    for (const _ of [1, 2]) expect(await world.sync()).toEqual([]);
    expect(await world.commits()).toHaveLength(1);
    expect(said(world.forge.topic(1).comments)[1]).toBe('Nothing was changed. The agent says: It is, @\u2060teammate.');
  });

  it('in a thread comes with what those who may write have said before it', async () => {
    const world = await opened({ executor: [fixes(), says('complete', 'Shall I rename them?'), again(3)] });
    const { forge } = world;
    forge.review(1, { verdict: 'commented', comments: [onLine('These are terse.')] });
    await world.sync();
    const [first] = forge.topic(1).lineComments;
    forge.reply(1, first, 'Call them zebra.', 'stranger');
    forge.reply(1, first, 'Yes, do that.');
    await world.sync();
    expect(world.prompts()[2]).toMatch(/Yes, do that[\s\S]*teammate: These are terse[\s\S]*Assay: .*rename them/);
    expect(world.prompts()[2]).not.toContain('zebra');
  });

  it('is tried again only so often with an agent that cannot work', async () => {
    const world = await opened({ executor: [fixes(), ...Array(9).fill(fails('quota'))] });
    world.forge.comment(1, 'More.');
    const turns = [];
    for (const minutes of [0, 1, 1, 10, 60, 360, 10_000]) {
      await world.advance(minutes * MINUTE_MS);
      expect(await world.sync()).toContain('agent_unavailable');
      turns.push(world.prompts().length - 1);
    }
    expect(turns).toEqual([1, 2, 2, 3, 4, 5, 5]);
  });

  it('is answered once where the answers to Assay are lost', async () => {
    const world = await opened({ executor: [fixes(), again(2)] });
    world.forge.review(1, { verdict: 'commented', body: 'Hm.', comments: [onLine('Name them.')] });
    world.forge.answersToLose = 10;
    while ((await world.sync()).length);
    expect(world.forge.writes.filter((name) => name !== 'editPull')).toEqual([
      'openPull',
      'setStatus',
      'setStatus',
      'comment',
      'reply',
    ]);
  });

  it('that cannot be repaired pushes nothing, says so once, and waits for more', async () => {
    const world = await opened({ executor: [fixes(), bluffs(), again(3)] });
    const before = world.tip();
    world.forge.comment(1, 'Multiply instead.');
    for (const _ of [1, 2]) expect(await world.sync({ max_iterations: 1 })).toContain('validation_failed');
    expect([world.tip(), world.prompts().length]).toEqual([before, 2]);
    expect(said(world.forge.topic(1).comments)).toEqual([expect.stringContaining('stopped short')]);
    world.forge.comment(1, 'Then keep adding.');
    expect(await world.sync()).toEqual([]);
    expect(await world.commits()).toHaveLength(2);
  });

  it('starts a bounded number of rounds', async () => {
    const world = await opened({ executor: [fixes(), again(2), again(3)] });
    for (const codes of [[], ['budget_spent'], ['budget_spent']]) {
      world.forge.comment(1, 'More.');
      expect(await world.sync({ max_rounds: 1 })).toEqual(codes);
    }
    expect(said(world.forge.topic(1).comments).filter((text) => text.includes('limit'))).toHaveLength(1);
    expect(await world.sync({ max_rounds: 2 })).toEqual([]);
    expect(await world.commits()).toHaveLength(3);
  });

  it('reaches the agent whole, in further rounds if it is long', async () => {
    const world = await opened({ executor: [fixes(), again(2), again(3)] });
    const words = Array.from({ length: 12 }, (_, at) => `${'x'.repeat(5000)} point-${at}.`);
    world.forge.review(1, { verdict: 'commented', comments: words.map(onLine) });
    for (const _ of [1, 2]) await world.sync();
    expect(words.filter((each) => !world.prompts().join().includes(each))).toEqual([]);
    expect(said(world.forge.topic(1).lineComments)).toHaveLength(12);
  });

  it('is not taken up again after `work stop`, until the work goes on', async () => {
    const world = await opened({ executor: [fixes(), { ...again(2), takesMs: 60 * MINUTE_MS }, again(3)] });
    world.forge.comment(1, 'More.');
    const [codes] = await Promise.all([world.sync(), world.advance(MINUTE_MS).then(() => world.run(stopWork(ID)))]);
    expect(codes).toEqual(['interrupted']);
    await world.sync();
    expect(world.prompts()).toHaveLength(2);
    await world.run(runWork(ID));
    expect(await world.sync()).toEqual([]);
    expect(await world.read('src/sum.js')).toContain('/* 3 */');
  });
});

describe('remote checks', () => {
  const failed = { name: 'spelling', status: 'failed', description: 'Unknown word' };

  it('start a repair, with their log', async () => {
    const world = await opened({ executor: [fixes(), again(2)] });
    world.forge.setStatus(
      world.tip(),
      failed,
      `${'fine\n'.repeat(9000)}error: "summ" in line 1\n${'fine\n'.repeat(9000)}`,
    );
    for (const _ of [1, 2]) expect(await world.sync()).toEqual([]);
    expect(world.prompts()).toHaveLength(2);
    expect(world.prompts()[1]).toMatch(/spelling failed: Unknown word[\s\S]*"summ" in line 1/);
    expect(await world.commits()).toHaveLength(2);
  });

  it.each(['spelling', 'test (postgres://postgres:hunter2hunter2@localhost/db)'])(
    'that the agent cannot mend, like %s, cost one round and hold up no answer',
    async (name) => {
      const world = await opened({
        executor: [fixes(), says('complete', 'The runner lost its network.'), says('complete', 'It is.')],
      });
      for (const status of ['failed', 'failed', 'passed', 'failed']) {
        world.forge.setStatus(world.tip(), { name, status });
        expect(await world.sync()).toEqual([]);
      }
      world.forge.comment(1, 'Is it commutative?');
      await world.sync();
      expect(said(world.forge.topic(1).comments)).toEqual([
        'Nothing was changed. The agent says: The runner lost its network.',
        'Nothing was changed. The agent says: It is.',
      ]);
      expect((await world.history()).text + JSON.stringify([...(await world.delivery()).handled])).not.toContain(
        'hunter2',
      );
    },
  );

  it("that verify Assay's evidence are no finding on a commit that lacked it", async () => {
    const world = await opened({ executor: [fixes(), again(2)] });
    const verify = { name: 'assay verify', status: 'failed' };
    world.forge.setStatus(await world.push(BRANCH, { 'NOTES.md': 'Mine.\n' }), verify);
    for (const _ of [1, 2]) expect(await world.sync()).toEqual([]);
    expect([world.prompts().length, world.forge.checks(world.tip())[1].status]).toEqual([1, 'passed']);
  });

  it('that the operator records are findings too, until they pass', async () => {
    const world = await ran({
      executor: [fixes(), again(2)],
      agent: () => ({ answer: { result: 'PASS', summary: 'Fine.', met: ['REQ-1', 'REQ-2'] } }),
    });
    const log = { file: 'ci.log', text: '\x1b[31merror: "summ"\x1b[0m' };
    for (const _ of [1, 2]) await world.run(recordCi(ID, { ...failed, log }));
    expect((await world.history()).work.findings).toMatchObject([{ source: 'ci' }]);
    expect((await world.run(recordCi(ID, { ...failed, status: 'passed' }))).work.status).toBe('ready');
    await world.run(recordCi(ID, { ...failed, log }));
    expect(await world.codes(runWork(ID))).toEqual([]);
    expect(world.requests.findLast(({ role }) => role === 'executor').prompt).toMatch(
      /spelling failed[\s\S]*error: "summ"\n/,
    );
  });
});

describe("other people's commits", () => {
  it('are proven and built on, and their changes to tests are their own', async () => {
    const world = await opened({ executor: [fixes(), again(2)], files: { 'test/sum.test.js': 'old\n' } });
    const theirs = await world.push(BRANCH, { 'test/sum.test.js': 'theirs\n', 'WORKFLOW.md': `${NO_PROOF}\n` });
    expect(await world.codes(openPull(ID))).toEqual(['evidence_stale']);
    expect(await world.sync()).toEqual([]);
    expect([world.tip(), world.forge.checks(theirs)[0].status, world.prompts().length]).toEqual([theirs, 'passed', 1]);
    world.forge.comment(1, 'More.');
    expect(await world.sync()).toEqual([]);
    expect((await world.commits()).at(-1).parents).toEqual([theirs]);
    expect(await world.read('test/sum.test.js')).toBe('theirs\n');
  });

  it('that come during a repair are merged with it, by the agent if they conflict', async () => {
    let theirs = '';
    const meanwhile = async () =>
      (theirs = await world.push(BRANCH, { ...source('a + b /* theirs */'), 'NOTES.md': 'Mine.\n' }));
    const world = await opened({ executor: [fixes(), { ...again(2), meanwhile }, again('theirs, 2')] });
    world.forge.comment(1, 'More.');
    expect(await world.sync()).toEqual([]);
    expect(world.prompts()[2]).toContain('conflicts to resolve in src/sum.js');
    expect((await world.commits()).at(-1).parents).toEqual([theirs]);
    expect([await world.read('NOTES.md'), await world.read('src/sum.js')]).toEqual([
      'Mine.\n',
      expect.stringContaining('theirs, 2'),
    ]);
  });

  it('that break the checks are repaired in a round, of which the agent and the people are told', async () => {
    const world = await opened({ executor: [fixes(), again(2)] });
    await world.push(BRANCH, source('a * b'));
    expect(await world.sync({ max_rounds: 1 })).toEqual([]);
    expect(world.prompts()[1]).toContain('Someone else has pushed');
    expect(said(world.forge.topic(1).comments)).toEqual([expect.stringContaining(`${world.tip()} repairs that`)]);
    await world.push(BRANCH, source('a / b'));
    expect(await world.sync({ max_rounds: 1 })).toEqual(['budget_spent', 'validation_failed', 'review_missing']);
  });

  it('that take the whole change back are left to stand', async () => {
    const world = await opened();
    const theirs = await world.push(BRANCH, source('a - b'));
    for (const _ of [1, 2]) expect(await world.sync()).toContain('no_changes');
    expect([world.tip(), world.prompts().length]).toEqual([theirs, 1]);
  });

  it('are not undone by a gate of a branch that lacks them', async () => {
    const world = await team({ executor: [] });
    await world.run(Git.setRef('refs/heads/mine', world.tip('main')));
    const gate = async (writes) => {
      await world.commit('mine', writes);
      await world.run(gateBranch({ branch: 'mine', base: 'main', checks: ['npm test'] }));
      return world.codes(openPull('gate-mine'));
    };
    expect(await gate(source('a + b'))).toEqual([]);
    const theirs = await world.push('mine', { 'THEIRS.md': 'Mine.\n' });
    expect(await world.codes(syncPull('gate-mine'))).toEqual([]);
    expect([await gate({ 'NOTES.md': 'Later.\n' }), await world.codes(syncPull('gate-mine'))]).toEqual([
      ['branch_mismatch'],
      ['branch_mismatch'],
    ]);
    expect(world.tip('mine')).toBe(theirs);
  });

  it.each(['merge', 'rebase'])('may %s the base in, which is then no part of the change', async (how) => {
    const world = await opened({ executor: [fixes(), again(2)] });
    const base = await world.push('main', { 'NEWS.md': 'New.\n' });
    const theirs = await world.push(BRANCH, source('a + b'), how === 'merge' ? [base, world.tip()] : [base]);
    world.forge.comment(1, 'More.');
    expect(await world.sync()).toEqual([]);
    expect((await world.view()).base.commit).toBe(base);
    expect((await world.commits()).at(-1).parents).toEqual([theirs]);
  });
});

describe("the operator's own checkout", () => {
  async function commentedHere() {
    const world = await team({ executor: [fixes(), again(2)] });
    await world.run(doForgeTask({ ...TASK, here: true }));
    await world.run(openPull(ID));
    world.forge.comment(1, 'More.');
    return world;
  }

  it('has nothing pushed that was left in it', async () => {
    const world = await commentedHere();
    await world.write({ 'scratch.txt': 'Private.\n' });
    expect(await world.sync()).toEqual(['dirty_tree']);
    await world.write({ 'scratch.txt': null });
    expect([await world.sync(), await world.read('scratch.txt'), (await world.commits()).length]).toEqual([
      [],
      null,
      2,
    ]);
  });

  it('is neither used nor switched by a watch', async () => {
    const world = await commentedHere();
    const stop = new AbortController();
    const watching = world.run(watchPulls(), stop.signal).catch(() => {});
    await world.advance(5 * MINUTE_MS);
    expect(world.prompts()).toHaveLength(1);
    await world.run(Git.setHead('/repo', 'main'));
    await world.advance(5 * MINUTE_MS);
    stop.abort();
    await watching;
    expect([(await world.run(Git.head('/repo'))).branch, (await world.commits()).length]).toEqual(['main', 2]);
  });
});

describe('the branch', () => {
  it('is followed when it is renamed, and not made anew when it is deleted', async () => {
    const world = await opened({ executor: [fixes(), again(2)] });
    const { refs } = world.forge.origin;
    refs.set('refs/heads/fix/sum', world.tip());
    refs.delete(`refs/heads/${BRANCH}`);
    world.forge.comment(1, 'More.');
    expect([await world.sync(), await world.codes(openPull(ID))]).toEqual([['branch_mismatch'], ['branch_mismatch']]);
    world.forge.topic(1).pull.branch = 'fix/sum';
    expect([await world.sync(), await world.codes(openPull(ID))]).toEqual([[], []]);
    expect([world.tip(), (await world.commits('fix/sum')).length]).toEqual([undefined, 2]);
  });
});

describe('the base', () => {
  it("that is exchanged for one without the work's is left to a person", async () => {
    const world = await team();
    await world.push('release', source('b - a'), [world.tip('main')]);
    await world.push('main', { 'FEATURE.md': 'New.\n' });
    await world.run(doForgeTask({ ...TASK, pr: true }));
    const { pull } = await world.run(openPull(ID));
    world.forge.topic(1).pull.base = 'release';
    expect([await world.sync(), world.tip()]).toEqual([['branch_mismatch'], pull.commit]);
  });

  it('that moves costs nothing, unless it conflicts', async () => {
    const world = await opened({ executor: [fixes(), again(2)] });
    const first = world.tip();
    await world.push('main', { 'NEWS.md': 'New.\n' });
    expect([await world.sync(), world.tip()]).toEqual([[], first]);
    const base = await world.push('main', source('b - a'));
    await world.commit('main', { 'private.md': 'Not yet.\n' });
    for (const _ of [1, 2]) expect(await world.sync()).toEqual([]);
    expect(world.prompts()).toHaveLength(2);
    expect((await world.commits()).at(-1).parents).toEqual([first, base]);
    expect([await world.read('NEWS.md'), await world.read('private.md')]).toEqual(['New.\n', null]);
  });
});

describe('the end', () => {
  it.each(['squash', 'merge'])("comes with a %s at the forge, even with a teammate's further commit", async (style) => {
    const world = await opened();
    await world.push(BRANCH, source('b + a'));
    const commit = await world.run(world.forge.merge(1, style));
    const local = await world.run(Git.resolve('refs/heads/main'));
    for (const _ of [1, 2]) expect(await world.sync()).toEqual([]);
    expect(await world.view()).toMatchObject({ status: 'archived', merged_as: commit, checkout: null });
    expect(await world.run(Git.resolve('refs/heads/main'))).toBe(local);
  });

  it('comes with a squash by hand that was pushed', async () => {
    const world = await opened();
    const commit = await world.push('main', source('a + b'));
    world.forge.close(1);
    await world.sync();
    expect(await world.view()).toMatchObject({ status: 'archived', merged_as: commit });
  });

  it('during a repair keeps that from being pushed', async () => {
    const world = await opened({
      executor: [fixes(), { ...again(2), meanwhile: () => world.run(world.forge.merge(1)) }],
    });
    const before = world.tip();
    world.forge.comment(1, 'More.');
    await world.sync();
    expect([world.tip(), (await world.view()).status]).toEqual([before, 'archived']);
  });

  it('does not come with a close, after which feedback starts nothing', async () => {
    const world = await opened();
    world.forge.comment(1, 'No, thanks.');
    world.forge.close(1);
    expect(await world.sync()).toEqual([]);
    expect([(await world.view()).status, world.prompts().length]).toEqual(['ready', 1]);
  });
});

describe('a draft', () => {
  const declares = (pass) => {
    const turn = again(pass, { 'WORKFLOW.md': `${NO_PROOF}${pass}\n` });
    return { ...turn, answer: { ...turn.answer, test_changes: [{ path: 'WORKFLOW.md', reason: 'It was wrong.' }] } };
  };

  it('is granted by an approving review of its very commit, from someone who may write', async () => {
    const world = await team({ executor: [declares(1), declares(2)] });
    const { forge } = world;
    await world.run(doForgeTask({ ...TASK, pr: true }));
    expect(await world.codes(openPull(ID))).toEqual(['approval_needed']);
    await world.run(openPull(ID, { draft: true }));
    const standing = async () => [
      await world.sync(),
      (await world.view()).status,
      forge.pull(1).isDraft,
      forge.checks(world.tip())[0].status,
    ];
    const waiting = [[], 'awaiting_approval', true, 'pending'];
    expect(forge.pull(1).body).toMatch(/## Awaits approval[\s\S]*It was wrong/);
    forge.review(1, { verdict: 'approved' }, 'stranger');
    forge.dismiss(1, forge.review(1, { verdict: 'approved' }));
    expect(await standing()).toEqual(waiting);

    forge.review(1, { verdict: 'approved', comments: [onLine('But change it again.')] });
    expect(await standing()).toEqual(waiting);
    expect(await standing()).toEqual(waiting);
    forge.review(1, { verdict: 'approved' });
    expect(await standing()).toEqual([[], 'ready', false, 'passed']);
    expect(forge.pull(1).body).toContain('An approving review by teammate');
    expect(await world.commits()).toHaveLength(2);
  });

  it.each([
    ['', '.github/workflows/ci.yml'],
    ['undeclared', '.gitea/workflows/ci.yml'],
  ])('is not made of a change to CI, which the forge would run %s', async (undeclared, path) => {
    const turn = again(1, { [path]: 'on: push\n' });
    const test_changes = undeclared ? [] : [{ path, reason: 'It was red.' }];
    const world = await team({ executor: [{ ...turn, answer: { ...turn.answer, test_changes } }] });
    await world.run(doForgeTask({ ...TASK, pr: true, max_iterations: 1 }));
    expect(await world.codes(openPull(ID, { draft: true }))).toContain(undeclared ? 'guard_failed' : 'approval_needed');
    expect(world.tip()).toBeUndefined();
  });

  it('is not made of a pull request unasked', async () => {
    const world = await opened({ executor: [fixes(), declares(2)] });
    world.forge.comment(1, 'Change the workflow.');
    expect(await world.sync()).toEqual(['approval_needed']);
    expect(await world.commits()).toHaveLength(1);
    await world.run(openPull(ID, { draft: true }));
    expect([await world.sync(), world.forge.pull(1).isDraft]).toEqual([[], true]);
    expect(said(world.forge.topic(1).comments).at(-1)).toContain('Answered in');
  });
});

it('a watch outlasts a forge that is away, and sees each pull request to its end', async () => {
  const world = await opened({ executor: [fixes(), again(2)] });
  const stop = new AbortController();
  const watching = world.run(watchPulls(), stop.signal).catch(() => 'stopped');
  world.forge.outage = 'Bad gateway';
  world.forge.comment(1, 'More.');
  await world.advance(5 * MINUTE_MS);
  world.forge.outage = null;
  await world.advance(10 * MINUTE_MS);
  expect(await world.commits()).toHaveLength(2);
  await world.run(world.forge.merge(1));
  await world.advance(2 * MINUTE_MS);
  stop.abort();
  expect([await watching, (await world.view()).status]).toEqual(['stopped', 'archived']);
  expect(await world.run(watchPulls({ once: true }))).toEqual([]);
});
