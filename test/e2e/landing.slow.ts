import { it } from 'vitest';
import { project } from './project.ts';

/** A ready work `w` in a worktree. */
async function ready(test, options) {
  const repo = project(test, options);
  const { work } = await repo.ok('do', 'Find the answer', '--id', 'w', '--check', 'sh check.sh');
  return { repo, worktree: repo.at(work.checkout) };
}

it.concurrent('squashes from the base’s checkout, past unrelated files and a base that has moved', async (test) => {
  const { repo, worktree } = await ready(test, { workflow: '## Handoff\n- merge: squash\n' });
  repo.commit({ 'other.txt': 'other\n' });
  repo.write({ 'scribble.txt': 'mine\n' });
  await repo.ok('branch', 'merge', '--work-id', 'w');
  test.expect(repo.git('rev-list', '--count', 'main')).toBe('3');
  test.expect(['answer.txt', 'other.txt', 'scribble.txt'].map(repo.read)).toEqual(['42\n', 'other\n', 'mine\n']);
  await repo.ok('work', 'archive', 'w');
  test.expect(worktree.has('.')).toBe(false);
});

it.concurrent('fast-forwards from the worktree', async (test) => {
  const { repo, worktree } = await ready(test, { workflow: '## Handoff\n- merge: ff\n' });
  await worktree.ok('branch', 'merge', '--work-id', 'w');
  test.expect(repo.git('rev-parse', 'main')).toBe(repo.git('rev-parse', 'codex/w'));
  test.expect([repo.status(), repo.read('answer.txt')]).toEqual([[], '42\n']);
});

it.concurrent('archives after a merge, a rebase or a squash made elsewhere', async (test) => {
  const { repo } = await ready(test);
  repo.commit({ 'other.txt': 'other\n' });
  const before = repo.git('rev-parse', 'main');
  for (const landing of ['merge --no-edit codex/w', 'cherry-pick main..codex/w']) {
    repo.git(...landing.split(' '));
    await repo.ok('work', 'archive', 'w', '--dry-run');
    repo.git('reset', '--hard', before);
  }
  test.expect((await repo.assay('work', 'archive', 'w')).codes).toEqual(['not_merged']);

  repo.git('merge', '--squash', 'codex/w');
  repo.git('commit', '-m', 'Squashed');
  test.expect((await repo.ok('work', 'archive', 'w')).work.status).toBe('archived');
  test.expect(repo.git('ls-tree', '-r', '--name-only', 'main')).toContain('completed/w/events.jsonl');
  test.expect(repo.has('docs/exec-plans/active/w')).toBe(false);
  test.expect((await repo.text('branch', 'merge', '--work-id', 'w')).stdout).toContain('main already holds');
});

it.concurrent('says once that a work conflicts, and hands it off when that is resolved', async (test) => {
  const { repo, worktree } = await ready(test);
  repo.commit({ 'answer.txt': '7\n' });
  const { exit, stderr } = await repo.text('branch', 'merge', '--work-id', 'w');
  test.expect([exit, stderr.match(/conflicts with/g).length]).toEqual([1, 1]);
  await repo.ok('work', 'resume', 'w');
  await repo.ok('work', 'archive', 'w', '--handed-off');
  test.expect(repo.git('rev-list', '--count', 'main')).toBe('2');
  test.expect([worktree.status(), worktree.has('docs/exec-plans/completed/w/Review.md')]).toEqual([[], true]);
});
