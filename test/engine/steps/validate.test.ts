import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { checkWork } from '../../../src/engine/operations/work/check.ts';
import { mergeWork } from '../../../src/engine/operations/work/merge.ts';
import { runWork } from '../../../src/engine/operations/work/run.ts';
import { Agent } from '../../../src/services/agent.ts';
import { Artifacts } from '../../../src/services/artifacts.ts';
import { Git } from '../../../src/services/git.ts';
import { Lock } from '../../../src/services/lock.ts';
import {
  approves,
  BREAKAGE,
  bluffs,
  CONTRACT,
  created,
  dataOf,
  fixes,
  ID,
  MINUTE_MS,
  NO_PROOF,
  ran,
  says,
  source,
} from '../story.ts';
import { alsoWrites, oldTests, promptsOf, runSuite, suiteRan, suiteWork, testFile } from '../suite.ts';

const withItem = (item) => `${CONTRACT}  - ${item}\n`;
const GREEN = oldTests({});
const SHOWS_LITTLE = /no test was added/;

/** Fails on these calls, counted from 1, and is otherwise the suite. */
function failingOn(...calls) {
  let call = 0;
  return { 'npm test': (files) => runSuite(calls.includes(++call) ? { ...files, ...BREAKAGE } : files) };
}

describe('the baseline', () => {
  it('stops a red-first check that is green, before any pass', async () => {
    const world = await suiteRan({ contract: withItem('expect: red-first'), files: GREEN });
    expect([world.stopped, world.requests]).toEqual([['validation_failed'], []]);
    expect(world.issues[0].message).toBe('VAL-1 is marked red-first, but already passes on the base.');
  });

  it('shows red before and green after, at one run of the suite each', async () => {
    const { view, commands } = await suiteRan({ contract: withItem('expect: red-first'), workflow: NO_PROOF });
    expect(view).toMatchObject({ status: 'ready', requirements: [{ before: 'red', after: 'green' }, { checks: [] }] });
    expect(commands).toHaveLength(2);
  });

  it('refuses a work that changes nothing', async () => {
    expect((await suiteRan({ files: GREEN, executor: [says('complete', 'Done.')] })).stopped).toContain('no_changes');
  });

  it.each([
    ['no test is added', {}, SHOWS_LITTLE],
    ['the new test passes on the base', { 'test/new.test.js': testFile({ exports: 'export' }) }, /without the change/],
  ])('that is green shows only so much when %s', async (_, writes, caveat) => {
    const { view } = await suiteRan({ files: GREEN, executor: [alsoWrites(writes)] });
    expect([view.status, view.not_proven[0]]).toEqual(['stopped', expect.stringMatching(caveat)]);
  });
});

describe('the clean room', () => {
  it('is synced once for each tree, and is free while the agents work', async () => {
    const world = await created({
      files: { 'WORKFLOW.md': NO_PROOF },
      executor: [bluffs(), fixes()],
      reviewer: [approves],
    });
    const synced = [];
    const watching = (git) => ({
      ...git,
      materialize: (room, tree, parent) =>
        Effect.tap(git.materialize(room, tree, parent), () => room.includes('/rooms/') && synced.push([room, tree])),
    });
    const holders = [];
    const asking = (lock) => (agent) => ({
      ...agent,
      run: (request) =>
        Effect.zipRight(
          Effect.tap(lock.holder(synced[0][0]), (holder) => holders.push(holder)),
          agent.run(request),
        ),
    });
    const run = Effect.flatMap(Lock, (lock) => Effect.updateService(runWork(ID, {}), Agent, asking(lock)));
    expect((await world.run(Effect.updateService(run, Git, watching))).issues).toEqual([]);
    const trees = dataOf((await world.history()).events, 'validation_recorded').map(({ tree }) => tree);
    expect(new Set(synced.map(([room]) => room)).size).toBe(1);
    expect(synced.map(([, tree]) => tree)).toEqual(trees);
    expect(holders).toEqual([null, null, null]);
  });
});

describe('no-worse', () => {
  const seed = { contract: withItem('expect: no-worse'), files: oldTests({ divides: 'a / b' }), workflow: NO_PROOF };

  it('passes with an old failure, and does not present that as red turned green', async () => {
    const { view } = await suiteRan(seed);
    expect(view).toMatchObject({ status: 'ready', validations: [{ detail: 'is no worse, with 1 old failure' }] });
    expect(view.requirements[0]).toMatchObject({ before: 'green', after: 'green' });
    expect(view.not_proven.join()).toMatch(SHOWS_LITTLE);
  });

  it('shows red turned green when an old failure is fixed', async () => {
    const { view } = await suiteRan({ ...seed, files: oldTests({ divides: 'a / b', adds: 'a + b' }) });
    expect(view.requirements[0]).toMatchObject({ before: 'red', after: 'green' });
    expect(view.not_proven.join()).not.toMatch(SHOWS_LITTLE);
  });

  it.each([
    ['a failure traded for another', { 'src/sum.js': '(x, y) => a / b' }, 'has 1 new failure: takes two numbers'],
    ['a lost test', oldTests({}), 'has lost 1 test: divides'],
  ])('fails on %s', async (_, writes, detail) => {
    const { view } = await suiteRan({ ...seed, executor: [alsoWrites(writes)] });
    expect(view.validations).toMatchObject([{ status: 'failed', detail }]);
  });

  it('does not pass a failure without a census', async () => {
    const { stopped } = await suiteRan({ ...seed, programs: { 'npm test': () => ({ exitCode: 1 }) } });
    expect(stopped).toContain('validation_failed');
  });

  it("measures a merged tree against today's base", async () => {
    const world = await suiteRan(seed);
    await world.commit('main', { 'test/later.test.js': testFile({ multiplies: 'a * b' }) });
    expect(await world.codes(mergeWork(ID))).toEqual([]);
  });
});

describe('a validation', () => {
  it.each([
    ['VAL-1 timed out after 30s.', /`timeout`/, () => ({ exitCode: 0, takesMs: MINUTE_MS })],
    ['VAL-1 could not start: a command or its folder was not found.', /## Setup/, () => ({ exitCode: 127 })],
    ['VAL-1 was killed by SIGKILL.', /memory/, () => ({ exitCode: 137 })],
    ['VAL-1 failed with exit 3.', /^See its output/, () => ({ exitCode: 3 })],
  ])('says "%s"', async (message, hint, program) => {
    const { issues } = await suiteRan({ contract: withItem('timeout: 30s'), programs: { 'npm test': program } });
    expect(issues).toContainEqual({ code: 'validation_failed', message, hint: expect.stringMatching(hint) });
  });

  it('runs in its cwd', async () => {
    const programs = { 'npm test': (files) => ({ exitCode: files['sum.js']?.includes('a + b') ? 0 : 1 }) };
    expect((await suiteRan({ contract: withItem('cwd: src'), programs })).stopped).toEqual([]);
  });

  it('is split into words without a shell', async () => {
    const contract = withItem('shell: false').replace('npm test', `npm "test"`);
    expect((await suiteRan({ contract })).stopped).toEqual([]);
  });

  it('has its census read from its report, and never from one that the agent left', async () => {
    const report = { 'junit.xml': '<testsuite><testcase name="a"/><testcase name="b"/></testsuite>' };
    const totals = async (program, executor) => {
      const seed = { contract: withItem('report: junit.xml'), programs: { 'npm test': () => program }, executor };
      return (await suiteRan(seed)).view.validations[0].tests;
    };
    expect(await totals({ exitCode: 0, writes: report })).toMatchObject({ passed: 2 });
    expect(await totals({ exitCode: 0 }, [alsoWrites(report)])).toBeNull();
  });

  it('that passes on a retry is flaky', async () => {
    const { view } = await suiteRan({
      contract: withItem('retries: 2'),
      workflow: NO_PROOF,
      files: GREEN,
      programs: failingOn(2, 3),
    });
    expect(view).toMatchObject({ status: 'ready', validations: [{ flaky: true }] });
    expect(view.not_proven.join()).toContain('Flaky: takes two numbers');
  });

  it.each([
    [[2], 'passed'],
    [[2, 3], 'failed'],
  ])('with a regression is run once more: failing on calls %j, it has %s', async (calls, status) => {
    const { view } = await suiteRan({ files: GREEN, programs: failingOn(...calls) });
    expect(view.validations).toMatchObject([{ status, flaky: status === 'passed' }]);
  });
});

describe('work check', () => {
  const checked = async (world, options) =>
    (await world.run(checkWork(ID, options))).validations.map(({ status, reused }) => (reused ? 'reused' : status));

  it('reuses a pass for the same inputs only', async () => {
    const world = await suiteRan({ workflow: `${NO_PROOF}## Carry\n- \`.env\`\n`, files: { '.env': 'A=1\n' } });
    expect([await checked(world), world.commands.length]).toEqual([['reused'], 2]);
    expect(await checked(world, { fresh: true })).toEqual(['passed']);
    for (const writes of [{ '.env': 'A=2\n' }, { 'new.txt': '' }]) {
      await world.write(writes);
      expect([await checked(world), await checked(world)]).toEqual([['passed'], ['reused']]);
    }
  });

  it('is made at the merge, if the passes had other inputs', async () => {
    const programs = { 'npm test': (files) => (files['.env'] === 'A=1\n' ? runSuite(files) : { exitCode: 1 }) };
    const world = await suiteRan({ workflow: '## Carry\n- `.env`\n', files: { '.env': 'A=1\n' }, programs });
    await world.write({ '.env': 'A=2\n' });
    expect([world.stopped, await world.codes(mergeWork(ID))]).toEqual([[], ['validation_failed']]);
  });

  it('never reuses a failure, and works before any run', async () => {
    const world = await suiteWork();
    expect([await checked(world), await checked(world), world.commands.length]).toEqual([['failed'], ['failed'], 2]);
  });

  it('honours reuse: never', async () => {
    expect(await checked(await suiteRan({ contract: withItem('reuse: never') }))).toEqual(['passed']);
  });

  it.each([
    ['whose log is gone', ({ log }) => log, null],
    ['whose census is gone', ({ census }) => census.hash, null],
    ['whose census has an unknown shape', ({ census }) => census.hash, '{"version": 99}'],
  ])('does not reuse a pass %s', async (_, hashOf, text) => {
    const world = await suiteRan({ workflow: NO_PROOF });
    const lost = hashOf(dataOf((await world.history()).events, 'validation_recorded').at(-1));
    const damaged = Effect.updateService(checkWork(ID), Artifacts, (store) => ({
      ...store,
      get: (hash) => (hash === lost ? Effect.succeed(text) : store.get(hash)),
    }));
    expect((await world.run(damaged)).validations).toMatchObject([{ status: 'passed', reused: false }]);
  });

  it('judges uncommitted edits without touching the evidence of the candidate', async () => {
    const world = await suiteRan();
    await world.write(source('a * b'));
    expect(await world.codes(checkWork(ID))).toEqual(['validation_failed']);
    await world.write(source('a + b'));
    expect(await world.codes(mergeWork(ID))).toEqual([]);
  });

  it('supersedes a pass with a later failure, which shuts the gate and ends the reuse', async () => {
    const world = await suiteRan({ workflow: NO_PROOF, programs: failingOn(3, 4) });
    const passed = (await world.history()).events.findLast(({ type }) => type === 'validation_recorded');
    const { validations } = await world.run(checkWork(ID, { fresh: true }));
    expect(validations).toMatchObject([{ status: 'failed', supersedes: passed.seq }]);
    expect(await world.codes(mergeWork(ID))).toEqual(['validation_failed']);
    expect([await checked(world), await world.codes(mergeWork(ID))]).toEqual([['passed'], []]);
  });
});

describe.each(['merge', 'squash', 'ff'])('a moved base, landing by %s', (strategy) => {
  const workflow = `## Handoff\n- merge: ${strategy}\n`;

  it.each([
    ['merge_conflict', source('b - a'), 'src/sum.js'],
    ['merged_tree_failed', { 'test/later.test.js': testFile({ coerces: '+a' }) }, 'coerces'],
  ])('hands a %s to the agent, and leaves nothing half done', async (code, writes, named) => {
    const world = await suiteRan({ workflow, executor: [fixes(), fixes('+a + b')] });
    await world.commit('main', writes);
    expect(await world.codes(mergeWork(ID))).toEqual([code]);
    expect(await world.files()).toMatchObject(source('a + b'));
    expect([await world.codes(runWork(ID)), await world.codes(mergeWork(ID))]).toEqual([[], []]);
    expect(promptsOf(world, 'executor')[1].split('What is wrong now')[1]).toContain(named);
    expect(await world.files()).toMatchObject({ ...writes, ...source('+a + b') });
  });
});

it('undoes an edit to a tracked file, however late in a row of checks it is made', async () => {
  const seen = [];
  const check = (files) => ({
    exitCode: 0,
    writes: seen.push(files['README.md']) === 4 ? { 'README.md': 'Spoiled.' } : {},
  });
  const checks = [1, 2, 3, 4, 5].map((n) => `- ROW-${n}: \`check\`\n`).join('');
  await ran({ contract: `${CONTRACT}${checks}`, programs: { check } });
  expect(new Set(seen)).toEqual(new Set(['# sum\n']));
});
