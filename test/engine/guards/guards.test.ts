import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { concern } from '../../../src/core/guards/verdict.ts';
import { describeProof } from '../../../src/core/work/proof.ts';
import { ExtraGuards } from '../../../src/engine/guards/registry.ts';
import { amendWork, approveWork, reopenWork } from '../../../src/engine/operations/work/amend.ts';
import { inspectWork } from '../../../src/engine/operations/work/inspect.ts';
import { mergeWork } from '../../../src/engine/operations/work/merge.ts';
import { runWork } from '../../../src/engine/operations/work/run.ts';
import { approves, BRANCH, CONTRACT, ID, says, source } from '../story.ts';
import * as suite from '../suite.ts';

const { alsoWrites, declares, OLD_TEST, oldTests, PINNED, promptsOf, REWRITE, requested } = suite;
const { runSuite, suiteRan, suiteWork } = suite;

const approval = (guard = 'test_integrity', reason = 'It is right.') => approveWork(ID, { guard, reason });
const outcomeOf = ({ guards }, name) => guards.find(({ guard }) => guard === name).outcome;
const mayChange = (path) => `${CONTRACT}\n## May Change\n- \`${path}\`\n`;

const GOVERNED = `${CONTRACT}\n## Governance Artifacts\n- \`docs/design.md\`\n`;
const WATCHFUL = '## Guard Modules\n- architecture_guard: `src/core/**`\n\n## Protected Paths\n- `.github/**`\n';

describe.each([
  ['test_integrity', OLD_TEST, REWRITE, PINNED],
  ['protected_paths', '.github/ci.yml', { ...source('a + b'), '.github/ci.yml': 'on: never\n' }, {}],
  ['architecture_guard', 'src/core/a.js', { ...source('a + b'), 'src/core/a.js': '1;\n' }, {}],
])('%s', (guard, path, writes, files) => {
  const seed = { files, workflow: WATCHFUL };

  it('fails an undeclared change, tells the agent where, and cannot be approved', async () => {
    const world = await suiteRan({ ...seed, executor: [declares(writes)] });
    expect([outcomeOf(world.view, guard), promptsOf(world, 'reviewer')]).toEqual(['fail', []]);
    expect(await world.codes(approval(guard))).toEqual(['guard_failed']);
    world.script('executor', declares({}, path));
    expect(await world.codes(runWork(ID, { max_iterations: 2 }))).toEqual(['approval_needed']);
    expect(promptsOf(world, 'executor')[1].split('What the guards found')[1]).toContain(path);
  });

  it('has a declared change reviewed, and holds the merge until it is approved', async () => {
    const world = await suiteRan({ ...seed, executor: [declares(writes, path)] });
    expect(world.view).toMatchObject({ status: 'awaiting_approval', review: { result: 'PASS' } });
    expect(await world.codes(mergeWork(ID))).toEqual(['approval_needed']);
    expect((await world.run(approval(guard))).work.status).toBe('ready');
    expect(await world.codes(mergeWork(ID))).toEqual([]);
  });

  it('passes what the contract lets change', async () => {
    const { stopped, view } = await suiteRan({ ...seed, contract: mayChange(path), executor: [declares(writes)] });
    expect([stopped, outcomeOf(view, guard)]).toEqual([[], 'pass']);
  });

  it('takes neither a declaration nor May Change of another file as an excuse', async () => {
    const executor = [declares(writes, 'README.md')];
    const { view } = await suiteRan({ ...seed, contract: mayChange('docs/**'), executor });
    expect(outcomeOf(view, guard)).toBe('fail');
  });
});

describe('an approval', () => {
  const afterAnotherPass = async (writes) => {
    const world = await requested({ executor: [says('complete', 'Polished.', writes)] });
    await world.run(approval());
    await world.run(reopenWork(ID, { summary: 'Polish it.' }));
    return world.codes(runWork(ID));
  };

  it('outlives a change to other files', async () => {
    expect(await afterAnotherPass({ 'README.md': 'Adds.\n' })).toEqual([]);
  });

  it('comes before a rewritten test counts as proof', async () => {
    const world = await requested();
    const { work } = await world.run(approval());
    const lines = [world.view, work].map(({ proven, requirements }) => [proven, describeProof(requirements[0].proof)]);
    expect(lines).toEqual([
      [false, expect.stringContaining('witnessed once the changed tests are approved')],
      [true, expect.stringContaining('witnessed by "gives a result"')],
    ]);
  });

  it('lapses when the test changes again', async () => {
    expect(await afterAnotherPass(oldTests({ 'gives a result': '=> a + b' }))).toEqual(['approval_needed']);
  });

  it('is refused once the branch holds something else', async () => {
    const world = await requested();
    await world.commit(BRANCH, oldTests({ 'gives a result': 'a' }));
    expect(await world.codes(approval())).toEqual(['evidence_stale']);
  });

  it('needs a reason and a guard that asks, and is recorded once', async () => {
    const world = await requested();
    expect(await world.codes(approval('test_integrity', ' '))).toEqual(['usage']);
    expect(await world.codes(approval('protected_paths'))).toEqual(['invalid_input']);
    await world.run(approval());
    expect((await world.run(approval())).state.approvals).toHaveLength(1);
  });
});

describe('test_changes: reviewer', () => {
  const workflow = '## Review\n- test_changes: reviewer\n';
  const cites = (requirement, path = OLD_TEST) => ({
    answer: { ...approves.answer, test_changes: [{ path, requirement }] },
  });

  it('lets the reviewer accept a declared change, and says who did', async () => {
    const { stopped, view } = await requested({ workflow, reviewer: [cites('REQ-1')] });
    expect(stopped).toEqual([]);
    expect(view.guards.flatMap(({ approval: given }) => given ?? [])).toEqual([
      { by: 'reviewer', reason: `REQ-1 calls for the change to ${OLD_TEST}` },
    ]);
  });

  it.each([
    ['cites nothing', workflow, approves],
    ['cites no requirement of the contract', workflow, cites('REQ-9')],
    ['cites for another file', workflow, cites('REQ-1', 'test/other.test.js')],
    ['was not given that power', undefined, cites('REQ-1')],
  ])('leaves it to the operator if the reviewer %s', async (_, given, turn) => {
    expect((await requested({ workflow: given, reviewer: [turn] })).stopped).toEqual(['approval_needed']);
  });

  it('still fails an undeclared change', async () => {
    const seed = { workflow, files: PINNED, executor: [declares(REWRITE)], reviewer: [cites('REQ-1')] };
    expect((await suiteRan(seed)).stopped).toContain('guard_failed');
  });

  it('does not reach protected paths', async () => {
    const executor = [declares({ ...source('a + b'), 'AGENTS.md': 'Be lax.\n' }, 'AGENTS.md')];
    const { stopped } = await suiteRan({ workflow, executor, reviewer: [cites('REQ-1', 'AGENTS.md')] });
    expect(stopped).toEqual(['approval_needed']);
  });

  it('asks again after an amendment, since the cited requirement may be gone', async () => {
    const world = await requested({ workflow, reviewer: [cites('REQ-1')] });
    const text = CONTRACT.replace('adds its arguments', 'keeps passing its tests');
    await world.run(amendWork(ID, { contract: { file: 'Contract.md', text } }));
    expect(await world.codes(runWork(ID))).toEqual(['approval_needed']);
  });
});

describe('the guards of paths', () => {
  const SENSITIVE = { '.github/ci.yml': 'on: push\n', 'src/core/a.js': '1;\n' };

  it.each(['WORKFLOW.md', 'AGENTS.md', 'src/CLAUDE.md', '.assay/notes.txt'])('always protect %s', async (path) => {
    const { view } = await suiteRan({ executor: [alsoWrites({ [path]: 'Be lax.\n' })] });
    expect(outcomeOf(view, 'protected_paths')).toBe('fail');
  });

  it.each([
    ['pass', '# Design\n\nThe core has a.\n'],
    ['fail', '# Design\n\n\n'],
    ['fail', null],
  ])('%s a change to the architecture whose record reads %j', async (outcome, text) => {
    const { view } = await suiteRan({
      workflow: WATCHFUL,
      contract: GOVERNED,
      files: { 'docs/design.md': '# Design\n' },
      executor: [alsoWrites({ 'src/core/a.js': '1;\n', 'docs/design.md': text })],
    });
    expect(outcomeOf(view, 'architecture_guard')).toBe(outcome);
  });

  it.each([
    ['a commit on the branch', (world) => world.commit(BRANCH, SENSITIVE)],
    ['an edit on disk', (world) => world.write(SENSITIVE)],
  ])('do not count %s by the operator, until the agent builds on it', async (_, edit) => {
    const world = await suiteRan({
      workflow: WATCHFUL,
      executor: [alsoWrites({}), alsoWrites({ '.github/ci.yml': '' })],
    });
    await edit(world);
    expect(await world.codes(runWork(ID))).toEqual([]);
    await world.run(reopenWork(ID, { summary: 'Polish it.' }));
    expect(await world.codes(runWork(ID))).toContain('guard_failed');
  });

  it('do not count dirt in the checkout that the run left alone', async () => {
    const world = await suiteWork({ workflow: WATCHFUL });
    await world.write(SENSITIVE);
    expect(await world.codes(runWork(ID, { worktree: true }))).toEqual([]);
  });

  it.each(['on', 'off'])('do not count what a validation writes, with the clean room %s', async (room) => {
    const world = await suiteRan({
      workflow: `${WATCHFUL}\n## Execution\n- clean_room: ${room}\n`,
      programs: { 'npm test': (files) => ({ ...suite.runSuite(files), writes: SENSITIVE }) },
    });
    expect([world.stopped, await world.codes(mergeWork(ID))]).toEqual([[], []]);
    expect(await world.files()).not.toHaveProperty(['src/core/a.js']);
  });

  it('do not count what came in with the base', async () => {
    const world = await suiteRan({ workflow: WATCHFUL });
    await world.commit('main', { ...SENSITIVE, ...source('b - a') });
    expect(await world.codes(mergeWork(ID))).toEqual(['merge_conflict']);
    expect(await world.codes(runWork(ID))).toEqual([]);
  });
});

describe('a guard of an embedder', () => {
  const licences = {
    name: 'licences',
    check: ({ touched, globs }) =>
      Effect.succeed({
        concerns: touched
          .filter((path) => globs.includes(path))
          .map((path) => concern({ standing: 'approvable', message: `${path} is vendored.`, paths: [path] })),
      }),
  };
  const embedded = Effect.provideService(ExtraGuards, [licences]);

  it('is switched on by name, and is never skipped where it is absent', async () => {
    const world = await suiteWork({ executor: [alsoWrites({ 'vendor.js': '1;\n' })] });
    await world.commit('main', { 'WORKFLOW.md': '## Guard Modules\n- licences: `vendor.js`\n' });
    expect(await world.codes(amendWork(ID))).toEqual(['invalid_input']);
    await world.run(embedded(amendWork(ID)));

    expect(await world.codes(runWork(ID))).toEqual(['invalid_input']);
    expect(await world.codes(mergeWork(ID))).not.toEqual([]);
    expect(await world.codes(embedded(runWork(ID)))).toEqual(['approval_needed']);
    await world.run(approval('licences'));
    expect((await world.run(inspectWork(ID))).work.status).toBe('ready');
  });
});

it('tries the old tests although the run on the base reached none', async () => {
  let runs = 0;
  const programs = { 'npm test': (files) => (runs++ ? runSuite(files) : { ...runSuite({}), exitCode: 1 }) };
  const executor = [says('complete', 'Done.', { ...source('a * b'), ...oldTests({}) })];
  expect((await suiteRan({ programs, executor })).stopped).toContain('guard_failed');
});

it('lets the first tests be written into a file that held none', async () => {
  const programs = { 'npm test': (files) => ({ ...runSuite(files), ...(!files[OLD_TEST] && { exitCode: 5 }) }) };
  const executor = [alsoWrites(oldTests({ adds: 'a + b' }))];
  expect((await suiteRan({ programs, executor, files: { [OLD_TEST]: '' } })).stopped).toEqual([]);
});
