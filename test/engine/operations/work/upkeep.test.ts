import * as Effect from 'effect/Effect';
import * as Stream from 'effect/Stream';
import { describe, expect, it } from 'vitest';
import { readText } from '../../../../src/engine/files.ts';
import { holderOf, tipOf } from '../../../../src/engine/git/refs.ts';
import { abandonedRef, abandonWork, archiveWork } from '../../../../src/engine/operations/work/archive.ts';
import { mergeWork } from '../../../../src/engine/operations/work/merge.ts';
import { prune } from '../../../../src/engine/operations/work/prune.ts';
import { followWork, workEvents, workText } from '../../../../src/engine/operations/work/read.ts';
import { runWork, stopWork } from '../../../../src/engine/operations/work/run.ts';
import { prepareScout } from '../../../../src/features/scouts/operations/scouts.ts';
import { Git } from '../../../../src/services/git.ts';
import { approves, BRANCH, created, DOSSIER, fixes, ID, MINUTE_MS, ran, says, source } from '../../story.ts';

const withGit = (world, use) => world.run(Effect.flatMap(Git, use));
const keptAtRef = (world, path) =>
  withGit(world, (git) => Effect.flatMap(git.resolve(abandonedRef(ID)), (commit) => git.read(commit, [path])));
const kinds = (items) => [...new Set(items.map(({ kind }) => kind))];

/** Does something halfway through the first pass of a run. */
const duringRun = (world, operation) =>
  world.run(Effect.all([Effect.either(runWork(ID)), Effect.delay(operation, MINUTE_MS / 2)], { concurrency: 2 }));

describe('stopping and following', () => {
  it('stops a run, keeps what the agent wrote, and resumes', async () => {
    const world = await created({
      executor: [says('complete', '', { 'half.txt': '1' }), fixes()],
      reviewer: [approves],
    });
    expect(await world.run(stopWork(ID))).toMatchObject({ stopped: false, work: { status: 'created' } });
    const [run, stop] = await duringRun(world, stopWork(ID));
    expect(run.left.code).toBe('interrupted');
    expect(stop).toMatchObject({ stopped: true, work: { status: 'interrupted' } });
    expect((await world.run(stopWork(ID))).stopped).toBe(false);
    expect(await world.codes(Effect.andThen(runWork(ID), mergeWork(ID)))).toEqual([]);
    expect((await world.files())['half.txt']).toBe('1');
  });

  it('gives each event once, to the end of the run', async () => {
    const world = await created({ executor: [fixes()], reviewer: [approves] });
    const [, followed] = await duringRun(world, Stream.runCollect(followWork(ID)));
    expect([...followed]).toEqual((await world.history()).events);
  });
});

describe('abandoning', () => {
  it('keeps uncommitted changes under the ref, returns to the base, and may be repeated', async () => {
    const world = await ran();
    await world.write({ 'idea.txt': 'mine' });
    for (const _ of [1, 2]) expect((await world.run(abandonWork(ID))).work.status).toBe('abandoned');
    expect(await keptAtRef(world, 'idea.txt')).toEqual(['mine']);
    expect(await world.files()).toMatchObject(source('a - b'));
    expect(await world.codes(runWork(ID))).toEqual(['invalid_input']);
  });

  it("loses nothing of the operator's in the dossier of a work that never ran", async () => {
    const world = await created();
    await world.write({ [`${DOSSIER}/Brief.md`]: '# Edited\n', [`${DOSSIER}/notes.md`]: 'mine' });
    for (const _ of [1, 2]) await world.run(abandonWork(ID));
    expect(await keptAtRef(world, `${DOSSIER}/Brief.md`)).toEqual(['# Edited\n']);
    expect(Object.keys(await world.files()).filter((path) => path.startsWith(DOSSIER))).toEqual([
      `${DOSSIER}/notes.md`,
    ]);
  });

  it('is refused for a work that is running, or merged', async () => {
    const world = await created({ executor: [fixes()], reviewer: [approves] });
    const [, refusal] = await duringRun(world, Effect.flip(abandonWork(ID)));
    expect(refusal.code).toBe('checkout_busy');
    await world.run(mergeWork(ID));
    expect(await world.codes(abandonWork(ID))).toEqual(['invalid_input']);
  });
});

describe('pruning', () => {
  async function mergedFromWorktree(seed = {}) {
    const world = await ran({ options: { worktree: true }, ...seed });
    await world.run(mergeWork(ID));
    return { ...world, worktree: await world.run(holderOf(BRANCH)) };
  }

  it('leaves an open work alone', async () => {
    const world = await ran({ options: { worktree: true } });
    expect(await world.run(prune({ id: ID }))).toEqual({ removed: [], kept: [], saved: [] });
  });

  it('removes what a dry run names, and the dossier is still archived whole', async () => {
    const turn = says('complete', 'Done.', { ...source('a + b'), [`${DOSSIER}/Plan.md`]: '# My plan\n' });
    const world = await mergedFromWorktree({ executor: [turn] });
    const planned = await world.run(prune({ dryRun: true }));
    expect(kinds(planned.removed)).toEqual(['clean_room', 'worktree', 'branch', 'artifact']);
    expect(await world.run(prune())).toEqual(planned);
    expect(await world.run(prune())).toEqual({ removed: [], kept: [], saved: [] });
    expect(await world.run(tipOf(BRANCH))).toBeNull();
    for (const _ of [1, 2]) await world.run(archiveWork(ID));
    expect(await world.files()).toMatchObject({
      [`docs/exec-plans/completed/${ID}/Plan.md`]: '# My plan\n',
      [`docs/exec-plans/completed/${ID}/review-evidence/VAL-1.log`]: expect.stringContaining('ok 1 - adds'),
    });
  });

  it('says that a pruned prompt is gone', async () => {
    const world = await mergedFromWorktree();
    const { data } = (await world.run(workEvents(ID))).find(({ type }) => type === 'pass_started');
    await world.run(prune());
    expect(await world.codes(workText(ID, data.prompt))).toEqual(['artifact_missing']);
  });

  it('keeps a worktree with uncommitted changes, and a branch with a later commit', async () => {
    const world = await mergedFromWorktree();
    await world.write({ 'later.txt': '1' }, world.worktree);
    expect(kinds((await world.run(prune())).kept)).toEqual(['worktree']);
    const commit = await world.commit(BRANCH, { 'later.txt': '1' });
    expect(kinds((await world.run(prune())).kept)).toEqual(['branch']);
    expect(await world.run(tipOf(BRANCH))).toBe(commit);
  });

  it("removes a scout's files, once its work is finished", async () => {
    const world = await ran();
    const { prompt_path } = await world.run(prepareScout(ID, { role: 'tests' }));
    const afterPruning = Effect.andThen(prune(), readText(prompt_path));
    expect(await world.run(afterPruning)).not.toBeNull();
    await world.run(abandonWork(ID));
    expect(kinds((await world.run(prune({ dryRun: true }))).removed)).toContain('scout_files');
    expect(await world.run(afterPruning)).toBeNull();
  });

  it('keeps the branch of an abandoned work', async () => {
    const world = await ran();
    await world.run(abandonWork(ID));
    expect((await world.run(prune())).kept).toMatchObject([{ name: BRANCH, because: expect.stringMatching(/landed/) }]);
  });

  it("never takes the operator's own worktree for Assay's", async () => {
    const world = await mergedFromWorktree();
    await withGit(world, (git) => Effect.andThen(git.removeCheckout(world.worktree), git.addCheckout('/mine', BRANCH)));
    await world.run(Effect.andThen(archiveWork(ID), prune()));
    expect(await world.run(holderOf(BRANCH))).toBe('/mine');
  });
});
