import { expect, it } from 'vitest';
import { project } from './project.ts';

const MERGE = ['branch', 'merge', 'w'];

/** The base ends in a commit that should never have been made. */
async function ready(test, options = {}) {
  const repo = project(test, options);
  repo.commit({ 'key.txt': 'a key\n' });
  await repo.create();
  await repo.ok('work', 'run', 'w', '--worktree');
  return repo;
}

const statuses = async (repo) => [
  (await repo.ok('work', 'inspect', 'w')).work.status,
  (await repo.ok('work', 'list')).works[0].status,
];

it.for(['squash', 'merge', 'ff'])('brings no dropped commit back, landing by %s', async (strategy, test) => {
  const repo = await ready(test, { workflow: `## Handoff\n- merge: ${strategy}\n` });
  repo.git('reset', '--hard', 'HEAD~1');
  await repo.ok(...MERGE);
  expect([repo.read('answer.txt'), repo.git('log', '--full-history', '--oneline', 'main', '--', 'key.txt')]).toEqual([
    '42\n',
    '',
  ]);
});

it('drops the commit from the branch too, when that takes in the rewritten base', async (test) => {
  const repo = await ready(test);
  repo.git('reset', '--hard', 'HEAD~1');
  repo.commit({ 'answer.txt': '41\n' });
  expect((await repo.assay(...MERGE)).codes).toEqual(['merge_conflict']);
  await repo.ok('work', 'resume', 'w');
  expect(repo.git('log', '--full-history', '--oneline', 'codex/w', '--', 'key.txt')).toBe('');
  await repo.ok(...MERGE);
});

it('does not move a base that is being rebased', async (test) => {
  const repo = await ready(test);
  expect(() => repo.git('rebase', '-x', 'false', 'HEAD~1')).toThrow();
  expect((await repo.assay(...MERGE)).codes).toEqual(['dirty_tree']);
  repo.git('rebase', '--abort');
  await repo.ok(...MERGE);
  expect(repo.read('answer.txt')).toBe('42\n');
});

it.for([
  ['a reset', 'merge', ['reset', '--hard', 'HEAD~1']],
  ['a revert', 'squash', ['revert', '--no-edit', 'HEAD']],
  ['the revert of a merge commit', 'merge', ['revert', '--no-edit', '-m', '1', 'HEAD']],
])('opens a work again after %s, and lands it anew', async ([, strategy, undo], test) => {
  const repo = await ready(test, { workflow: `## Handoff\n- merge: ${strategy}\n` });
  await repo.ok(...MERGE);
  expect(await statuses(repo)).toEqual(['merged', 'merged']);
  repo.git(...undo);
  expect(await statuses(repo)).toEqual(['ready', 'ready']);
  expect((await repo.ok('work', 'prune')).removed.map(({ kind }) => kind)).toEqual(['clean_room']);
  expect((await repo.assay('work', 'archive', 'w')).codes).toEqual(['not_merged']);
  await repo.ok(...MERGE);
  expect(repo.read('answer.txt')).toBe('42\n');
  await repo.ok('ledger', 'verify');
});

it('lands a work that was archived and pruned before the reset', async (test) => {
  const repo = await ready(test);
  const before = repo.git('rev-parse', 'main');
  for (const command of [MERGE, ['work', 'archive', 'w'], ['work', 'prune']]) await repo.ok(...command);
  expect(await statuses(repo)).toEqual(['archived', 'archived']);
  repo.git('reset', '--hard', before);
  expect(await statuses(repo)).not.toContain('archived');
  await repo.ok(...MERGE);
  expect(repo.read('answer.txt')).toBe('42\n');
});

it('opens an archived work again after a revert that kept its dossier', async (test) => {
  const repo = await ready(test);
  await repo.ok(...MERGE);
  await repo.ok('work', 'archive', 'w');
  expect(await statuses(repo)).toEqual(['archived', 'archived']);
  // The dossier has moved, so the revert conflicts.
  expect(() => repo.git('revert', '--no-edit', 'HEAD~1')).toThrow();
  repo.git('add', '-A');
  repo.git('commit', '--no-edit');
  expect(await statuses(repo)).toEqual(['ready', 'ready']);
  await repo.ok(...MERGE);
  expect(repo.read('answer.txt')).toBe('42\n');
});

it.for([
  ['its message', '42 \n', ['--no-edit']],
  ['its change', '42\n', ['-m', 'Answer']],
])('knows a landing by %s, once it is amended to have no dossier', async ([, text, message], test) => {
  const repo = await ready(test);
  await repo.ok(...MERGE);
  repo.git('rm', '-r', 'docs');
  repo.write({ 'answer.txt': text });
  repo.git('commit', '--amend', '-a', ...message);
  repo.commit({ 'answer.txt': '43\n' });
  expect(await statuses(repo)).toEqual(['merged', 'merged']);
});

it('keeps a work merged through a rebase and later changes', async (test) => {
  const repo = await ready(test);
  await repo.ok(...MERGE);
  repo.git('rebase', '--onto', 'HEAD~2', 'HEAD~1');
  expect(await statuses(repo)).toEqual(['merged', 'merged']);
  repo.commit({ 'answer.txt': '43\n' });
  expect(await statuses(repo)).toEqual(['merged', 'merged']);
  await repo.ok('work', 'archive', 'w');
  expect((await repo.ok('work', 'prune')).kept).toEqual([]);
});
