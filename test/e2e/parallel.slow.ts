import { rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { project } from './project.ts';

const PLAN = 'parallel plan --worker a --worker b --claim a:./answer.txt --claim b:docs/'.split(' ');

it('a work is split, integrated with git, closed, landed and pruned', async (context) => {
  const repo = project(context, { workflow: '## Setup\n- `echo made >made.txt`\n' });
  await repo.create();
  const integrator = repo.at((await repo.ok('work', 'checkout', 'w', '--worktree')).work.checkout);
  expect((await repo.assay(...PLAN, '--claim', 'c:lib')).codes).toEqual(['usage']);
  const { workers } = await repo.ok(...PLAN);
  const [a, b] = workers.map(({ worktree }) => repo.at(worktree));
  a.commit({ 'answer.txt': '42\n' });
  b.commit({ 'docs/answer.md': 'It is 42.\n' });

  a.git('switch', '--detach');
  rmSync(b.root, { recursive: true });
  const broken = await repo.assay('parallel', 'status');
  expect([broken.exit, ...broken.workers.map(({ state }) => state)]).toEqual([1, 'off_branch', 'missing']);
  a.git('switch', workers[0].branch);
  await repo.ok(...PLAN);
  expect(b.read('made.txt')).toBe('made\n');

  for (const { branch } of workers) integrator.git('merge', '--no-edit', branch);
  await repo.ok('work', 'review', 'w');
  expect(await repo.ok('parallel', 'close')).toMatchObject({ closed: true });
  await repo.ok('branch', 'merge', 'w');
  await repo.ok('work', 'prune');
  expect([repo.read('docs/answer.md'), repo.git('branch'), a.has('.')]).toEqual(['It is 42.\n', '* main', false]);
});
