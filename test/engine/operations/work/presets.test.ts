import { describe, expect, it } from 'vitest';
import { runFolder } from '../../../../src/core/work/layout.ts';
import { tipOf } from '../../../../src/engine/git/refs.ts';
import { amendWork } from '../../../../src/engine/operations/work/amend.ts';
import { archiveWork } from '../../../../src/engine/operations/work/archive.ts';
import { captureWork } from '../../../../src/engine/operations/work/by-hand.ts';
import { createWork, runWatchdog } from '../../../../src/engine/operations/work/create.ts';
import { listWorks } from '../../../../src/engine/operations/work/list.ts';
import { mergeWork } from '../../../../src/engine/operations/work/merge.ts';
import { reportWork } from '../../../../src/engine/operations/work/read.ts';
import { runWork } from '../../../../src/engine/operations/work/run.ts';
import { verifyWork } from '../../../../src/engine/operations/work/verify.ts';
import { approves, BRIEF, bluffs, CONTRACT, DOSSIER, fixes, ID, project, says, source } from '../../story.ts';

const document = (text) => ({ file: 'given.md', text });
const namesIn = (files, folder) =>
  Object.keys(files).flatMap((path) => (path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : []));

describe('a watchdog run', () => {
  const RUN = 'watchdog-20300101-090000';
  const FOLDER = runFolder(RUN);
  const watch = (more) => runWatchdog({ task: document(BRIEF), checks: ['npm test'], ...more });

  it('shows its reviewer the evidence, although no commit holds it', async () => {
    let seen = {};
    const agent = (_, files) => {
      seen = files;
      return approves;
    };
    const world = await project({ executor: [fixes()], agent });
    expect(await world.codes(watch())).toEqual([]);
    expect(seen[`${FOLDER}/review-evidence/VAL-1.log`]).toContain('ok 1');
  });

  it('keeps the files of each iteration, as they stood after it, and commits none of them', async () => {
    const world = await project({ executor: [bluffs(), fixes()], reviewer: [approves] });
    expect(await world.codes(watch())).toEqual([]);
    const files = await world.files();
    expect(namesIn(files, `${FOLDER}/iteration-001`)).toEqual([
      'audit.json',
      'diff.patch',
      'inspection.json',
      'repair.md',
      'review.json',
      'validation-VAL-1.log',
      'validation.json',
    ]);
    expect(files[`${FOLDER}/iteration-001/diff.patch`]).toContain('+export const sum = (a, b) => a * b;');
    expect(files[`${FOLDER}/iteration-001/repair.md`]).toContain('VAL-1 failed with exit 1');
    expect(JSON.parse(files[`${FOLDER}/iteration-002/review.json`]).review.result).toBe('PASS');
    expect(namesIn(files, 'docs')).toEqual([]);
    expect((await world.run(reportWork(RUN))).markdown).toMatch(/## Changed files\n\n- `src\/sum.js`\n$/);
    expect(await world.codes(verifyWork(RUN))).toEqual([]);
  });

  it('is never merged', async () => {
    const world = await project({ executor: [fixes()], reviewer: [approves] });
    const base = await world.run(tipOf('main'));
    await world.run(watch());
    expect([await world.codes(mergeWork(RUN)), await world.run(tipOf('main'))]).toEqual([['invalid_input'], base]);
  });

  it('stays out of the tree when the agent removes what hides its folder', async () => {
    const executor = [says('complete', 'Tidied.', { ...source('a + b'), 'target/codex-watchdog/.gitignore': null })];
    const world = await project({ executor, reviewer: [approves] });
    await world.run(watch());
    expect((await world.run(reportWork(RUN))).markdown).not.toContain('target/');
  });

  it('gets its folder back from the ledger', async () => {
    const world = await project({ executor: [bluffs(), fixes()], reviewer: [approves] });
    await world.run(watch());
    const before = await world.files();
    await world.write({ target: null });
    await world.run(reportWork(RUN));
    expect(await world.files()).toEqual(before);
  });

  it('is not complete while an obligation is open, even where the workflow skips review', async () => {
    const files = { 'WORKFLOW.md': '## Review\n- budget: 0\n' };
    const world = await project({ files, executor: [fixes()], reviewer: [approves] });
    const contract = document(`${CONTRACT}\n## Completion Checklist\n- [ ] It is documented.\n`);
    const { issues } = await world.run(watch({ contract }));
    expect(issues).toMatchObject([{ code: 'review_invalid', message: expect.stringContaining('CHECK-1') }]);
  });

  it('keeps its review for a contract in the task file, and through an amendment', async () => {
    const files = { 'WORKFLOW.md': '## Review\n- budget: 0\n' };
    const world = await project({ files, executor: [fixes()], reviewer: [approves] });
    expect((await world.run(watch({ task: document(CONTRACT) }))).work.review.result).toBe('PASS');
    const { amended, state } = await world.run(amendWork(RUN));
    expect([amended, state.spec.workflow.review.budget]).toEqual([[], 1]);
  });

  it('leaves no run behind when the checkout is dirty, and can use a worktree then', async () => {
    const world = await project({ executor: [fixes()], reviewer: [approves] });
    await world.write({ 'notes.txt': '' });
    await expect(world.run(watch())).rejects.toMatchObject({
      code: 'dirty_tree',
      hint: 'Commit or stash them, or leave them be with --worktree.',
    });
    expect((await world.run(listWorks)).works).toEqual([]);
    expect(await world.codes(watch({ worktree: true }))).toEqual([]);
  });

  it('is reported as merged once the operator has landed it', async () => {
    const world = await project({ executor: [fixes()], reviewer: [approves] });
    await world.run(watch());
    await world.commit('main', source('a + b'));
    expect(await world.run(reportWork(RUN))).toMatchObject({ recommendation: 'MERGED', reasons: [] });
    await world.write(source('0'));
    expect((await world.run(reportWork(RUN))).recommendation).toBe('DO NOT MERGE');
  });

  it('adds its checks to those of a contract, in a text that reads back the same', async () => {
    const world = await project({ agent: () => says('blocked', 'Why?'), programs: { lint: () => ({ exitCode: 0 }) } });
    const { state } = await world.run(watch({ contract: document(CONTRACT), checks: ['lint'] }));
    expect(state.spec.contract.validations).toMatchObject([{ id: 'VAL-1' }, { id: 'VAL-2', command: 'lint' }]);
    const contract = document((await world.files())[`${FOLDER}/Contract.md`]);
    expect((await world.run(amendWork(RUN, { contract }))).amended).toEqual([]);
  });

  it('takes another ID for a second run in the same second', async () => {
    const world = await project({
      agent: () => ({ answer: { status: 'blocked' } }),
      programs: { quick: () => ({ exitCode: 0 }) },
    });
    await world.run(watch({ checks: ['quick'] }));
    expect((await world.run(watch({ checks: ['quick'] }))).work.id).toBe(`${RUN}-2`);
  });
});

describe('a task', () => {
  const request = { id: ID, brief: document(BRIEF), contract: document(CONTRACT) };
  async function played(preset) {
    const world = await project({ executor: [bluffs(), fixes()], reviewer: [approves] });
    await world.run(createWork({ ...request, preset }));
    await world.run(runWork(ID));
    return world;
  }

  it("has a work's events under other file names, to the end", async () => {
    const [task, work] = [await played('task'), await played()];
    const types = async (world) => (await world.history()).events.map(({ type }) => type);
    expect(await types(task)).toEqual(await types(work));
    expect(task.requests[0].prompt).toContain('`Prompt.md`, `Completion.md`');
    for (const step of [mergeWork, verifyWork, archiveWork]) expect(await task.codes(step(ID))).toEqual([]);
    expect(
      namesIn(await task.files(), `docs/exec-plans/completed/${ID}`).filter((name) => name.endsWith('.md')),
    ).toEqual(
      ['Completion', 'Execution', 'Implement', 'Plan', 'Policy', 'Prompt', 'Review'].map((name) => `${name}.md`),
    );
  });

  it('is amended through its own files, and stays a task', async () => {
    const world = await played('task');
    await world.write({ [`${DOSSIER}/Completion.md`]: `${CONTRACT}  - retries: 1\n` });
    const { amended, work } = await world.run(amendWork(ID));
    expect([amended, work.preset]).toEqual([['contract'], 'task']);
  });

  it('has checkpoints that ask no agent, restore its files and repeat exactly', async () => {
    const world = await played('task');
    await world.run(captureWork(ID));
    const before = await world.files();
    await world.write({ [`${DOSSIER}/Execution.md`]: 'All done.\n' });
    expect((await world.run(captureWork(ID))).work.status).toBe('ready');
    expect([await world.files(), world.requests.length]).toEqual([before, 3]);
  });
});
