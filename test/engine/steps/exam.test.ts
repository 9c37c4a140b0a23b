import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { agentUnavailable } from '../../../src/adapters/agents/process.ts';
import { checkInvariants } from '../../../src/core/streams/audit.ts';
import { totalTokens } from '../../../src/core/work/records.ts';
import { amendWork } from '../../../src/engine/operations/work/amend.ts';
import { captureWork, importReview, workPrompt } from '../../../src/engine/operations/work/by-hand.ts';
import { checkWork } from '../../../src/engine/operations/work/check.ts';
import { mergeWork } from '../../../src/engine/operations/work/merge.ts';
import { validationOutput, workExam, workText } from '../../../src/engine/operations/work/read.ts';
import { runWork } from '../../../src/engine/operations/work/run.ts';
import { initCampaign } from '../../../src/features/campaign/operations/init.ts';
import { mergeCampaign } from '../../../src/features/campaign/operations/merge.ts';
import { runCampaign } from '../../../src/features/campaign/operations/run.ts';
import { readCampaign } from '../../../src/features/campaign/operations/store.ts';
import { Agent } from '../../../src/services/agent.ts';
import { Artifacts } from '../../../src/services/artifacts.ts';
import { WORLD_PROJECT } from '../../../src/testing/world.ts';
import { approves, BRIEF, DOSSIER, dataOf, fails, fixes, ID, MINUTE_MS, project, says, source } from '../story.ts';
import { OLD_TEST, oldTests, promptsOf, runSuite, suiteWork, testFile } from '../suite.ts';

const NO_MUTANTS = '## Guard Modules\n- mutants: off\n';
const ON = `${NO_MUTANTS}## Review\n- examine: on\n`;
const EXAM = 'test/zebra.test.js';
const NAME = 'zebra adds no more';
const usage = { input_tokens: 70, cached_input_tokens: 0, output_tokens: 7 };
const writes = (files) => ({ writes: files, usage });
const STRICT = writes({ [EXAM]: testFile({ [NAME]: 'a + b;' }) });
const OVERFIT = fixes('a + b + 1');
const ONE_PASS = { max_iterations: 1 };

const dismisses = (test, reason = 'The brief allows it.') => ({
  ...approves,
  answer: { ...approves.answer, dismissed: [{ test, reason }] },
});

async function examined({ examiner = [STRICT], workflow = ON, ...seed } = {}) {
  const world = await suiteWork({ workflow, ...seed });
  world.script('examiner', ...examiner);
  return {
    ...world,
    go: (options) => world.run(runWork(ID, options)),
    roles: () => world.requests.map(({ role }) => role),
  };
}

describe('the examiner', () => {
  it('sees the task and the new tests, and nothing of the change', async () => {
    let seen = null;
    const own = { 'test/own.test.js': testFile({ 'adds again': 'a + b' }) };
    const world = await examined({
      examiner: [],
      executor: [says('complete', 'I used a quagga.', { ...source('a + b; // quagga'), 'quagga.md': '', ...own })],
      agent: ({ role, prompt }, files) => {
        if (role !== 'examiner') return approves;
        seen = { prompt, files };
        return STRICT;
      },
    });
    const { work } = await world.go();
    expect(seen.files).toMatchObject({ ...source('a - b'), ...own, [`${DOSSIER}/Brief.md`]: BRIEF });
    expect(seen.prompt).toMatch(/It should give 5.*REQ-2.*- test\/own.test.js/s);
    expect(JSON.stringify(seen)).not.toContain('quagga');
    expect(work).toMatchObject({ status: 'ready', tokens: 2077, exam: { status: 'passed', tests: 1, failed: 0 } });
    expect(world.roles()).toEqual(['executor', 'examiner', 'reviewer']);
  });

  it('sends the work back under a PASS, with one turn for all passes, and keeps its tests from the executor', async () => {
    const world = await examined();
    const visible = [];
    const look = async () => visible.push(await world.files(), await world.files(WORLD_PROJECT.workspace));
    world.script('executor', OVERFIT, { ...fixes(), meanwhile: look });

    visible.push(await world.go(ONE_PASS));
    expect(await world.codes(mergeWork(ID))).toEqual(['validation_failed']);
    expect(await world.run(workExam(ID))).toMatchObject({
      files: [{ path: EXAM, text: STRICT.writes[EXAM] }],
      failures: [{ name: NAME, paths: [EXAM] }],
    });
    expect((await world.run(validationOutput(ID, 'VAL-1', 'exam'))).output).toContain(`not ok 3 - ${NAME}`);

    expect((await world.go({ max_iterations: 2 })).work.status).toBe('ready');
    expect(world.roles()).toEqual(['executor', 'examiner', 'reviewer', 'executor', 'reviewer']);
    expect(promptsOf(world, 'executor')[1]).toContain("the examiner's tests failed.");
    const [first, second] = promptsOf(world, 'reviewer');
    for (const part of [`### "${NAME}"`, 'expected a + b;', STRICT.writes[EXAM]]) expect(first).toContain(part);
    expect(second).not.toContain('zebra');
    const asked = world.requests.map(({ answerSchema }) => answerSchema?.required.includes('dismissed') ?? null);
    expect(asked).toEqual([false, null, true, false, false]);

    await world.run(mergeWork(ID));
    await look();
    const { text, events } = await world.history();
    const recorded = await world.run(workText(ID, dataOf(events, 'review_started')[0].prompt));
    expect(JSON.stringify([visible, promptsOf(world, 'executor'), text, recorded])).not.toContain('zebra');
    expect(await world.codes(workText(ID, dataOf(events, 'exam_written')[0].exam))).toEqual(['not_found']);
    expect(checkInvariants(events)).toEqual([]);
  });

  it('has only its added tests kept', async () => {
    const world = await examined({
      executor: [OVERFIT],
      files: { 'test/more.test.js': testFile({ takes: '(a, b)' }) },
      examiner: [
        writes({
          ...source('a + b'),
          ...oldTests({ adds: 'a + b', extends: 'a + b;' }),
          'test/more.test.js': testFile({ takes: '(' }),
          'test/conftest.py': 'collect_ignore = ["x"]\n',
          'test/huge.test.js': testFile({ huge: 'x'.repeat(300_000) }),
          'test/__pycache__/a.pyc': '',
          'dist/ignored.test.js': '',
        }),
      ],
    });
    const { work } = await world.go(ONE_PASS);
    const { files, dropped, failures } = await world.run(workExam(ID));
    expect([files.map(({ path }) => path), failures.map(({ name }) => name)]).toEqual([[OLD_TEST], ['extends']]);
    expect(dropped.toSorted()).toEqual(['src/sum.js', 'test/conftest.py', 'test/huge.test.js', 'test/more.test.js']);
    expect(work.not_proven.join()).toContain('Dropped 4 files');
  });

  it('does not hold the executor to a wrong test of its own, in a file that the examiner extended', async () => {
    const own = (tests) => ({ 'test/own.test.js': testFile(tests) });
    const world = await examined({
      executor: [
        says('complete', 'Done.', { ...source('a + b + 1'), ...own({ 'gives its sum': '+ 1' }) }),
        says('complete', 'Done.', { ...source('a + b'), ...own({ 'gives its sum': '+ b' }) }),
      ],
      examiner: [writes(own({ 'gives its sum': '+ 1', [NAME]: 'a + b;' }))],
    });
    expect((await world.go()).work).toMatchObject({ status: 'ready', iterations: 2, exam: { tests: 1, failed: 0 } });
  });

  it.each([
    ['writes nothing', {}, {}, 'The examiner wrote no test.'],
    ['writes what no check runs', { 'test/zebra.spec.js': testFile({ [NAME]: 'no' }) }, {}, 'No check ran any'],
  ])('is not taken for proof if it %s', async (_, files, seed, gap) => {
    const { work } = await (await examined({ examiner: [writes(files)], ...seed })).go();
    expect(work).toMatchObject({ status: 'ready', proven: false, exam: { status: 'empty' } });
    expect(work.not_proven.join()).toContain(gap);
  });

  it('stops the run if it breaks off, waits out a setback, and costs no pass', async () => {
    const crash = { failure: { kind: 'crashed', message: 'It ended. It printed: zebra', resets_at_ms: null }, usage };
    const world = await examined({ examiner: [crash, fails('overloaded'), STRICT] });
    const { issues } = await world.go();
    expect(issues).toMatchObject([{ code: 'agent_unavailable', message: expect.stringContaining('The examiner') }]);
    expect(await world.codes(mergeWork(ID))).toContain('review_missing');
    expect((await world.go()).work).toMatchObject({ status: 'ready', iterations: 1, tokens: 2154 });
    expect((await world.history()).text).not.toContain('zebra');
  });

  it.each([
    [{ max_tokens: 1000 }, ['executor']],
    [{ max_time_ms: 5 * MINUTE_MS }, ['executor', 'examiner']],
  ])('keeps to the budget %o', async (limits, roles) => {
    const world = await examined({ examiner: [{ ...STRICT, takesMs: 10 * MINUTE_MS }] });
    expect((await world.go(limits)).issues[0].code).toBe('budget_spent');
    expect(world.roles()).toEqual(roles);
  });

  it('is chosen by its policy as the work was created, and else as the reviewer', async () => {
    const workflow = `${ON}- agent: claude\n- model: careful\n`;
    const choiceUnder = async (config) => {
      const world = await examined({ workflow, files: { '.assay/config.toml': config } });
      await world.commit('main', { '.assay/config.toml': '[execution_policy.examiner]\nmodel = "later"\n' });
      await world.go();
      const { name, model, reasoningEffort, profile } = world.requests.find(({ role }) => role === 'examiner');
      return [name, model, reasoningEffort, profile?.command];
    };
    const table = '[execution_policy.examiner]\n';
    expect(await choiceUnder('')).toEqual(['claude', 'careful', null, undefined]);
    expect(await choiceUnder(`${table}reasoning_effort = "high"\n`)).toEqual(['claude', 'careful', 'high', undefined]);
    expect(await choiceUnder(`${table}agent = "own"\n[agents.own]\ncommand = "x"\n`)).toEqual(['own', null, null, 'x']);
  });
});

describe('a failure', () => {
  it('is set aside by its name and a reason, which then stand in the evidence', async () => {
    const world = await examined({ executor: [OVERFIT], reviewer: [dismisses(NAME)] });
    const { work } = await world.go();
    const dismissed = [{ test: NAME, reason: 'The brief allows it.' }];
    expect(work).toMatchObject({ status: 'ready', proven: false, exam: { status: 'dismissed', failed: 1, dismissed } });
    expect(work.not_proven).toContain(`The reviewer dismissed the examiner's test "${NAME}": The brief allows it.`);
    expect((await world.files())[`${DOSSIER}/Review.md`]).toMatch(/\| examiner .*dismissed.*The brief allows it/);
    await world.commit('main', { 'NEWS.md': 'Moved.\n' });
    await world.run(mergeWork(ID));
    expect(checkInvariants((await world.history()).events)).toEqual([]);
  });

  it.each([
    ['another name', { reviewer: [dismisses('zebra')] }, {}],
    ['its check for a name', { reviewer: [dismisses('VAL-1')] }, {}],
    ['no reason', { reviewer: [dismisses(NAME, ' ')] }, {}],
    ['no review', {}, { review_budget: 0 }],
  ])('blocks with %s', async (_, seed, options) => {
    const world = await examined({ executor: [OVERFIT], ...seed });
    const { issues, work } = await world.go({ ...ONE_PASS, ...options });
    expect(issues.map(({ code }) => code)).toEqual(['budget_spent', 'validation_failed']);
    expect(work.exam).toEqual({ status: 'failed', tests: 1, failed: 1, dismissed: [] });
  });

  it('goes by its check where the runner names no test', async () => {
    const programs = { 'npm test': (files) => ({ exitCode: runSuite(files).exitCode, output: 'Something broke.\n' }) };
    const workflow = ON.replace('- mutants', '- early_exit: off\n- mutants');
    const world = await examined({ workflow, programs, executor: [OVERFIT], reviewer: [dismisses('VAL-1')] });
    expect((await world.go()).work.exam).toMatchObject({ status: 'dismissed', tests: null });
    expect(promptsOf(world, 'reviewer')[0]).toMatch(/### "VAL-1".*Something broke.*zebra adds no more/s);
  });

  it('is also a test that ran on the base and no longer does', async () => {
    const dodging = ({ [EXAM]: exam, ...files }) =>
      runSuite(exam && !files['src/sum.js'].includes('+ 1') ? { ...files, [EXAM]: exam } : files);
    const world = await examined({ programs: { 'npm test': dodging }, executor: [OVERFIT] });
    expect((await world.go(ONE_PASS)).work.exam.status).toBe('failed');
  });

  it('on the merged tree keeps the work from landing', async () => {
    const spoilt = (files) => runSuite(files.spoiler && files[EXAM] ? { ...files, ...source('a + b + 1') } : files);
    const world = await examined({ programs: { 'npm test': spoilt } });
    await world.go();
    await world.commit('main', { spoiler: 'x' });
    expect(await world.codes(mergeWork(ID))).toEqual(['merged_tree_failed']);
  });

  it('can be dismissed in an imported review, for work done by hand', async () => {
    const world = await examined();
    const imported = ({ answer }) => world.codes(importReview(ID, { file: 'r.json', text: JSON.stringify(answer) }));
    await world.run(captureWork(ID));
    await world.write(source('a + b + 1'));
    expect(await world.codes(checkWork(ID))).toEqual([]);
    expect(await imported(approves)).toEqual(['validation_failed']);
    expect(await world.run(workPrompt(ID, 'review'))).toContain(NAME);
    expect(await world.run(workPrompt(ID, 'work'))).not.toContain('zebra');
    expect(await imported(dismisses(NAME))).toEqual([]);
    expect(await world.codes(checkWork(ID))).toEqual([]);
    expect(await world.codes(mergeWork(ID))).toEqual([]);
    expect(world.roles()).toEqual(['examiner']);
  });
});

describe('--examine', () => {
  it('shuts the gate of a ready work, even if its run is refused, and outlasts an amendment', async () => {
    const world = await examined({ workflow: NO_MUTANTS, executor: [OVERFIT], examiner: [STRICT, STRICT] });
    expect((await world.go()).work).toMatchObject({ status: 'ready', exam: null });

    const absent = (agent) => ({
      ...agent,
      check: ({ role }) => (role === 'examiner' ? agentUnavailable('It is absent.', '') : Effect.void),
    });
    const refused = Effect.updateService(runWork(ID, { examine: true }), Agent, absent);
    expect(await world.codes(refused)).toEqual(['agent_unavailable']);
    expect(await world.codes(mergeWork(ID))).toEqual(['review_missing']);

    world.script('reviewer', dismisses(NAME));
    expect((await world.go()).work).toMatchObject({ status: 'ready', iterations: 1, exam: { status: 'dismissed' } });
    await world.run(amendWork(ID, { brief: { file: 'Brief.md', text: `${BRIEF}\nNumbers only.\n` } }));
    expect((await world.go()).work).toMatchObject({ status: 'ready', exam: { status: 'passed' } });
    expect(world.roles().filter((role) => role === 'examiner')).toHaveLength(2);
  });

  it('replaces an exam that is no longer stored', async () => {
    const world = await examined({ executor: [OVERFIT], examiner: [STRICT, STRICT] });
    await world.go(ONE_PASS);
    await world.run(Artifacts.remove((await world.history()).work.exam.exam));
    expect(await world.codes(runWork(ID, { max_iterations: 2 }))).toEqual(['artifact_missing']);
    expect((await world.go({ examine: true })).work).toMatchObject({ status: 'ready', exam: { status: 'passed' } });
  });
});

it('is charged to a campaign in tokens, and not in passes', async () => {
  const world = await project({
    files: { ...oldTests({ adds: 'a + b' }), 'WORKFLOW.md': ON },
    programs: { 'npm test': runSuite },
    agent: ({ role }) => ({ executor: fixes(), examiner: STRICT, reviewer: approves })[role],
  });
  const features = [{ id: 'a', name: 'Add', review_policy: 'selftest', verification: { command: 'npm test' } }];
  await world.run(initCampaign({ from: { file: 'features.json', text: JSON.stringify(features) }, name: 'demo' }));
  await world.run(runCampaign({ name: 'demo' }));
  expect((await world.run(readCampaign('demo'))).spent).toMatchObject({ passes: 1, tokens: 1077 });

  const { state } = await world.run(mergeCampaign('demo'));
  expect(world.requests.slice(-2).map(({ role }) => role)).toEqual(['examiner', 'reviewer']);
  await world.run(mergeCampaign('demo'));
  const landing = totalTokens(state.usage);
  expect(landing).toBeGreaterThanOrEqual(77);
  expect((await world.run(readCampaign('demo'))).spent).toMatchObject({ passes: 1, tokens: 1077 + landing });
});
