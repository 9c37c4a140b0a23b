import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { expect, it } from 'vitest';
import { project } from './project.ts';

it('finishes the removal of a worktree that a killed archiving had begun', async (context) => {
  const repo = project(context);
  await repo.create();
  await repo.ok('work', 'run', 'w', '--worktree');
  await repo.ok('branch', 'merge', '--work-id', 'w');
  const worktrees = () => repo.git('worktree', 'list', '--porcelain').match(/(?<=^worktree ).*/gm);
  const [, worktree] = worktrees();
  fs.renameSync(worktree, `${worktree}.assay-discarded`);
  fs.rmSync(`${worktree}.assay-discarded/.git`);
  await repo.ok('work', 'archive', 'w');
  expect([worktrees(), fs.readdirSync(dirname(worktree))]).toEqual([[repo.root], []]);
});
