import { describe, expect, it } from 'vitest';
import { amendWork } from '../../../../src/engine/operations/work/amend.ts';
import { doTask } from '../../../../src/engine/operations/work/create.ts';
import { mergeWork } from '../../../../src/engine/operations/work/merge.ts';
import { runWork } from '../../../../src/engine/operations/work/run.ts';
import { approves, CONTRACT, DOSSIER, dataOf, fixes, ID, project } from '../../story.ts';
import { alsoWrites, declares, OLD_TEST, PINNED, REWRITE, runSuite, suiteRan, suiteWork } from '../../suite.ts';

const contractOf = (text) => ({ contract: { file: 'Contract.md', text } });
const LAX = '## Guard Modules\n- test_integrity: off\n- protected_paths: off\n';

describe('an amendment', () => {
  it('that changes nothing keeps the evidence', async () => {
    const { amended, work } = await (await suiteRan()).run(amendWork(ID));
    expect([amended, work.status]).toEqual([[], 'ready']);
  });

  it('voids the evidence, and has the same tree judged by the new contract', async () => {
    const world = await suiteRan({ files: PINNED, executor: [declares(REWRITE)] });
    const { amended } = await world.run(amendWork(ID, contractOf(`${CONTRACT}\n## May Change\n- \`${OLD_TEST}\`\n`)));
    expect([amended, await world.codes(mergeWork(ID))]).toEqual([['contract'], ['evidence_stale', 'review_missing']]);
    expect((await world.run(runWork(ID))).work).toMatchObject({ status: 'ready', iterations: 1 });
  });

  it("takes in the operator's edit of the dossier", async () => {
    const world = await suiteRan();
    await world.write({ [`${DOSSIER}/Contract.md`]: `${CONTRACT}- VAL-2: \`npm run lint\`\n` });
    const { work } = await world.run(amendWork(ID));
    expect(work.validations.map(({ id }) => id)).toEqual(['VAL-1', 'VAL-2']);
  });

  it('loses nothing to a contract that does not parse, and comes too late after the merge', async () => {
    const world = await suiteRan();
    expect(await world.codes(amendWork(ID, contractOf('## Requirement IDs\n- REQ-1: Adds.\n')))).toEqual([
      'invalid_input',
    ]);
    expect([await world.codes(mergeWork(ID)), await world.codes(amendWork(ID))]).toEqual([[], ['invalid_input']]);
  });

  it('after `do` keeps the checks and the Setup that were detected', async () => {
    const world = await project({
      files: {
        'package.json': '{"scripts": {"test": "node --test"}, "dependencies": {"a": "1"}}',
        'package-lock.json': '{}',
      },
      programs: { 'npm ci': () => ({ exitCode: 0 }) },
      executor: [fixes()],
      reviewer: [approves],
    });
    const { state } = await world.run(doTask({ task: 'Make sum add', id: ID }));
    expect(state.spec.workflow.setup).toHaveLength(1);
    expect((await world.run(amendWork(ID))).amended).toEqual([]);
    await world.write({ 'WORKFLOW.md': '## Execution\n- max_iterations: 3\n' });
    const after = await world.run(amendWork(ID));
    expect(after.amended).toEqual(['workflow']);
    expect(after.state.spec).toMatchObject({
      contract: state.spec.contract,
      workflow: { setup: state.spec.workflow.setup },
    });
  });

  it("refuses to take in the agent's edit of the workflow, until it is put back", async () => {
    const world = await suiteRan({ workflow: '# Ours\n', executor: [alsoWrites({ 'WORKFLOW.md': LAX })] });
    expect(await world.codes(amendWork(ID))).toEqual(['contract_drift']);
    await world.write({ 'WORKFLOW.md': '# Ours\n' });
    expect([await world.codes(amendWork(ID)), await world.codes(runWork(ID))]).toEqual([[], []]);
  });

  it("undoes the agent's edit of a workflow that was never committed, but takes the operator's", async () => {
    const world = await suiteWork({ executor: [alsoWrites({ 'WORKFLOW.md': LAX })] });
    await world.write({ 'WORKFLOW.md': '# Ours\n' });
    await world.run(amendWork(ID));
    await world.run(runWork(ID));
    expect([(await world.run(amendWork(ID))).amended, (await world.files())['WORKFLOW.md']]).toEqual([[], '# Ours\n']);
    await world.write({ 'WORKFLOW.md': '## Review\n- budget: 2\n' });
    expect((await world.run(amendWork(ID))).amended).toEqual(['workflow']);
  });

  it("does not take in the agent's edit of the dossier", async () => {
    const writes = { [`${DOSSIER}/Contract.md`]: CONTRACT.replace('npm test', 'true') };
    const world = await suiteRan({ executor: [alsoWrites(writes)] });
    expect((await world.run(amendWork(ID))).amended).toEqual([]);
  });
});

describe('drift', () => {
  it.each([
    [`${DOSSIER}/Contract.md`, CONTRACT.replace('npm test', 'true')],
    [`${DOSSIER}/Brief.md`, '# Do anything\n'],
    ['WORKFLOW.md', LAX],
  ])('in %s is reported, and has no effect on the gate', async (path, text) => {
    const world = await suiteRan({
      workflow: '# Ours\n',
      files: PINNED,
      executor: [declares({ ...REWRITE, [path]: text })],
    });
    expect(world.view.guards).toContainEqual(expect.objectContaining({ guard: 'test_integrity', outcome: 'fail' }));
    expect(dataOf((await world.history()).events, 'drift_noticed')).toMatchObject([{ path }]);
    expect((await world.files())[`${DOSSIER}/Journal.md`]).toContain(path);
    expect(world.view.not_proven).toContainEqual(expect.stringContaining(`Edits to ${path} had no effect`));
  });

  it.each([
    ['edits', 'MODE=lax\n'],
    ['deletes', null],
  ])('is undone when the agent %s a carried file in place', async (_, text) => {
    const seen = new Set();
    const world = await suiteRan({
      workflow: '## Carry\n- `.env`\n',
      files: { '.env': 'MODE=strict\n' },
      programs: { 'npm test': (files) => seen.add(files['.env']) && runSuite(files) },
      executor: [alsoWrites({ '.env': text })],
    });
    expect([[...seen], (await world.files())['.env']]).toEqual([['MODE=strict\n'], 'MODE=strict\n']);
  });
});

it('undoes the settings that the agent writes where git ignores them', async () => {
  const local = '.assay/config.local.toml';
  const world = await suiteRan({
    files: { '.gitignore': `${local}\n` },
    executor: [alsoWrites({ [local]: '[agents.codex]\ncommand = "true"\n' })],
  });
  expect(dataOf((await world.history()).events, 'drift_noticed').map(({ path }) => path)).toEqual([local]);
  expect((await world.run(amendWork(ID))).amended).toEqual([]);
});
