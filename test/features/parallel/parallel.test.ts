import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { tipOf } from '../../../src/engine/git/refs.ts';
import { prune } from '../../../src/engine/operations/work/prune.ts';
import { closeParallel, parallelStatus, planParallel } from '../../../src/features/parallel/operations/parallel.ts';
import { Files } from '../../../src/services/files.ts';
import { Git } from '../../../src/services/git.ts';
import { Ledger } from '../../../src/services/ledger.ts';
import { BRANCH, created, ID, source } from '../../engine/story.ts';
import { checkedOut, closed, integrate, planned, WORKERS } from '../../golden/parallel-story.ts';

const plan = planParallel(ID, { workers: WORKERS });
const withGit = (use) => Effect.flatMap(Git, use);
const states = ({ workers }) => workers.map(({ state }) => state);

const FURNISHED = {
  files: { 'WORKFLOW.md': '## Setup\n- `npm ci`\n\n## Carry\n- `.env`\n', '.env': 'PORT=1\n' },
  programs: { 'npm ci': () => ({ exitCode: 0, output: '', writes: { 'vendor/lib.js': '1\n' } }) },
};

describe('parallel plan', () => {
  it('gives each worker a furnished worktree and a prompt', async () => {
    const world = await planned(FURNISHED);
    expect(world.code).toMatchObject({ branch: `${BRANCH}+code`, state: 'clean', changed: [] });
    expect(await world.files(world.prose.worktree)).toMatchObject({ '.env': 'PORT=1\n', 'vendor/lib.js': '1\n' });
    const prompts = await world.files(world.code.prompt_path.replace(/\/[^/]+$/, ''));
    expect(prompts['worker-code.md']).toMatch(/REQ-1[\s\S]*outside them:\n\n- `src`\n/);
    expect(prompts['integrator.md']).toContain(`- prose, on \`${BRANCH}+prose\`: \`README.md\`, \`docs\``);
  });

  it('needs a checked-out work, clean checkouts and free names, and records nothing otherwise', async () => {
    expect(await (await created()).codes(plan)).toEqual(['invalid_input']);
    const world = await checkedOut();
    await world.write({ 'notes.txt': 'x' });
    await world.write(source('0'), world.integrator);
    await world.run(
      Effect.flatMap(tipOf('main'), (tip) => withGit((git) => git.setRef(`refs/heads/${BRANCH}+code`, tip))),
    );
    expect(await world.codes(plan)).toEqual(['dirty_tree', 'dirty_tree', 'branch_mismatch']);
    expect(await world.codes(parallelStatus(ID))).toEqual(['not_found']);
  });

  it('is finished by the same command, before whichever write it died', async () => {
    let died = true;
    let survived = 0;
    for (; died; survived++) {
      const world = await checkedOut(FURNISHED);
      let left = survived;
      const mortal = (tag, name) =>
        Effect.updateService(tag, (service) => ({
          ...service,
          [name]: (...args) => Effect.suspend(() => (left-- > 0 ? service[name](...args) : Effect.die('killed'))),
        }));
      const doomed = plan.pipe(
        mortal(Ledger, 'append'),
        mortal(Git, 'moveRef'),
        mortal(Git, 'addCheckout'),
        mortal(Files, 'write'),
      );
      died = (await world.run(Effect.exit(doomed)))._tag === 'Failure';
      const status = await world.run(plan);
      expect(states(status)).toEqual(['clean', 'clean']);
      for (const { worktree } of status.workers) expect(await world.files(worktree)).toHaveProperty(['vendor/lib.js']);
    }
    expect(survived).toBeGreaterThan(10);
  });

  it('repeated, keeps what workers have done; another plan is refused', async () => {
    const world = await planned();
    await world.write(source('1'), world.code.worktree);
    expect(states(await world.run(planParallel(ID, { workers: WORKERS.toReversed() })))).toEqual(['dirty', 'clean']);
    const other = [WORKERS[0], { name: 'prose', claims: ['lib'] }];
    expect(await world.codes(planParallel(ID, { workers: other }))).toEqual(['invalid_input']);
  });
});

describe('parallel status', () => {
  it('shows changes outside the claims, committed or not', async () => {
    const world = await planned();
    await world.commit(world.code.branch, { ...source('1'), 'README.md': 'Mine.\n' });
    await world.write({ 'src2.js': '' }, world.code.worktree);
    const { workers, issues } = await world.run(parallelStatus(ID));
    expect(workers[0]).toMatchObject({
      outside_claims: ['README.md', 'src2.js'],
      uncommitted: ['src2.js'],
      unmerged: true,
    });
    expect(issues).toEqual([]);
  });

  it('fails for a worktree that is gone or on another branch; planning again brings back the first', async () => {
    const world = await planned();
    await world.commit(world.code.branch, source('1'));
    await world.run(withGit((git) => git.removeCheckout(world.code.worktree)));
    await world.run(withGit((git) => git.setHead(world.prose.worktree, 'elsewhere')));
    expect(await world.codes(parallelStatus(ID))).toEqual(['branch_mismatch', 'branch_mismatch']);
    expect(states(await world.run(plan))).toEqual(['clean', 'off_branch']);
    expect(await world.files(world.code.worktree)).toMatchObject(source('1'));
  });
});

describe('parallel close', () => {
  it('needs an open gate, clean workers and a change inside the claims', async () => {
    const world = await planned();
    expect(await world.codes(closeParallel(ID))).toContain('no_changes');
    await integrate(world, { ...source('a + b'), 'extra.js': '1\n' });
    await world.write({ 'docs/a.md': 'x' }, world.prose.worktree);
    expect(await world.codes(closeParallel(ID))).toEqual(['dirty_tree', 'guard_failed']);
    await world.write({ 'docs/a.md': null }, world.prose.worktree);
    await integrate(world, { 'extra.js': null });
    await world.run(closeParallel(ID));
    const status = await world.run(parallelStatus(ID));
    expect([status.closed, ...states(status)]).toEqual([true, 'clean', 'clean']);
  });

  it('judges afresh when it is asked again', async () => {
    const world = await closed();
    expect(await world.codes(closeParallel(ID))).toEqual([]);
    await integrate(world, { 'extra.js': '1\n' });
    expect(await world.codes(closeParallel(ID))).toEqual(['guard_failed']);
  });
});

it('pruning spares an open plan, uncommitted files and unmerged commits', async () => {
  expect((await (await planned()).run(prune({ id: ID }))).removed).toEqual([]);
  const world = await closed();
  const pruned = async () => (await world.run(prune({ id: ID }))).removed.map(({ name }) => name);
  const commit = await world.commit(world.code.branch, source('b + a'));
  await world.write({ 'docs/a.md': 'x' }, world.prose.worktree);
  expect(await pruned()).toEqual([world.code.worktree]);
  await world.write({ 'docs/a.md': null }, world.prose.worktree);
  expect(await pruned()).toEqual([world.prose.worktree, world.prose.branch]);
  expect(await world.run(tipOf(world.code.branch))).toBe(commit);
  expect(await world.codes(parallelStatus(ID))).toEqual([]);
});
