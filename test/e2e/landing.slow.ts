import { it } from 'vitest';
import { FIX, project } from './project.ts';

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
  repo.write({ 'answer.txt': '42\nThanks\n' });
  repo.git('commit', '-am', 'Squashed');
  test.expect((await repo.ok('work', 'archive', 'w')).work.status).toBe('archived');
  test.expect([repo.git('log', '-1', '--format=%s', 'main'), repo.has('docs')]).toEqual(['Squashed', false]);
  test
    .expect(repo.git('show', 'refs/assay/w/dossier:docs/exec-plans/active/w/events.jsonl'))
    .toContain('work_archived');
  test.expect((await repo.text('branch', 'merge', '--work-id', 'w')).stdout).toContain('main already holds');
});

it.concurrent('says once that a work conflicts, and hands it off when that is resolved', async (test) => {
  const { repo, worktree } = await ready(test, { workflow: '## Handoff\n- dossier: committed\n' });
  repo.commit({ 'answer.txt': '7\n' });
  const { exit, stderr } = await repo.text('branch', 'merge', '--work-id', 'w');
  test.expect([exit, stderr.match(/conflicts with/g).length]).toEqual([1, 1]);
  await repo.ok('work', 'resume', 'w');
  await repo.ok('work', 'archive', 'w', '--handed-off');
  test.expect(repo.git('rev-list', '--count', 'main')).toBe('2');
  test.expect([worktree.status(), worktree.has('docs/exec-plans/completed/w/Review.md')]).toEqual([[], true]);
});

it.concurrent('keeps a dossier out of git’s sight, though the agent commits it, cleans it away or links it', async (test) => {
  const dossier = 'docs/exec-plans/active/w';
  const executor = [
    `echo Mine >${dossier}/Plan.md; git add -f docs; git commit -qm Plan`,
    `git clean -fdxq; mkdir -p ../outside docs/exec-plans/active; ln -s "$PWD/../outside" ${dossier}; ${FIX}`,
  ];
  const repo = project(test, { workflow: '## Sandbox\n- agents: off\n', executor });
  await repo.ok('do', 'Find the answer', '--id', 'w', '--check', 'sh check.sh', '--here');
  test
    .expect([repo.status(), repo.read(`${dossier}/Plan.md`), repo.has('../outside/Brief.md')])
    .toEqual([[], 'Mine\n', false]);
  test.expect(repo.git('diff', '--name-only', 'main', 'codex/w')).toBe('answer.txt');
  test.expect(repo.git('log', '--format=%s', 'codex/w')).not.toContain('dossier');
  const { work } = await repo.ok('branch', 'merge', '--work-id', 'w');
  test
    .expect([repo.status(), repo.has('docs'), repo.git('show', `${work.dossier}/Plan.md`)])
    .toEqual([[], false, 'Mine']);
});
