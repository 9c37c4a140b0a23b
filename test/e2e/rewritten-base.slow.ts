import { expect, it } from 'vitest';
import { AGENTS_OFF, answer, FIX, project } from './project.ts';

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

const COMMITS = `${FIX}; git commit -qam Answer`;
const ADDS_KEY = '(cd "$TMPDIR/repo" && echo key >key.txt && git add key.txt && git commit -qm Key)';
const GOES_ON = answer({ status: 'continue', summary: 'More to do.' });
const keyIn = (repo, ref) => repo.git('log', '--full-history', '--oneline', ref, '--', 'key.txt');

it.for([
  ['merged', [`${ADDS_KEY}; ${COMMITS}; git merge -q --no-edit main`]],
  ['merged in a later pass', [`${COMMITS}; ${ADDS_KEY}; ${GOES_ON}`, 'git merge -q --no-edit main']],
  ['rebased onto', [`${COMMITS}; ${ADDS_KEY}; ${GOES_ON}`, 'git rebase -q main']],
])('brings no dropped commit back from a base that the agent %s', async ([, executor], test) => {
  const repo = project(test, { executor, workflow: `${AGENTS_OFF}## Handoff\n- merge: merge\n` });
  await repo.create();
  await repo.ok('work', 'run', 'w', '--worktree');
  expect(repo.prompts('reviewer').join('')).not.toContain('key.txt');
  repo.git('reset', '--hard', 'HEAD~1');
  await repo.ok(...MERGE);
  expect([repo.read('answer.txt'), keyIn(repo, 'main')]).toEqual(['42\n', '']);
  await repo.ok('ledger', 'verify');
});

it('gives an agent no new budget for merging the base', async (test) => {
  const moves = '(cd "$TMPDIR/repo" && echo more >>notes.txt && git add notes.txt && git commit -qm Notes)';
  const repo = project(test, {
    executor: [`${moves}; git merge -q --no-edit main; echo 1 >>answer.txt`],
    workflow: AGENTS_OFF,
  });
  await repo.create();
  expect((await repo.assay('work', 'run', 'w', '--worktree', '--max-iterations', '2')).codes).toContain('budget_spent');
  expect(repo.prompts('executor')).toHaveLength(2);
});

it('judges the change of an agent that moved the base to it', async (test) => {
  const repo = project(test, { executor: [`${COMMITS}; git update-ref refs/heads/main HEAD`], workflow: AGENTS_OFF });
  await repo.create();
  await repo.ok('work', 'run', 'w');
  expect((await repo.ok('work', 'diff', 'w')).files).toEqual(['answer.txt']);
});

it('hands off no branch that holds a dropped commit', async (test) => {
  const repo = await ready(test);
  const handOff = ['work', 'archive', 'w', '--handed-off'];
  repo.git('reset', '--hard', 'HEAD~1');
  expect((await repo.assay(...handOff)).issues).toMatchObject([
    { code: 'evidence_stale', hint: expect.stringContaining('assay work resume w') },
  ]);
  await repo.ok('work', 'resume', 'w');
  await repo.ok(...handOff);
  expect([repo.git('show', 'codex/w:answer.txt'), keyIn(repo, 'codex/w')]).toEqual(['42', '']);
});

it('lists a reverted work as open, however many have landed since', { timeout: 240_000 }, async (test) => {
  const repo = project(test, {
    executor: ['echo 42 >answer.txt; echo x >"$(git branch --show-current | tr / -).txt"'],
  });
  repo.commit({ 'answer.txt': '42\n' });
  const landings = [];
  for (let at = 0; at < 12; at++) {
    await repo.ok('do', 'Add a file', '--id', `w${at}`, '--check', 'sh check.sh');
    await repo.ok('branch', 'merge', '--work-id', `w${at}`);
    landings.push(repo.git('rev-parse', 'main'));
    await repo.ok('work', 'archive', `w${at}`);
  }
  const open = async () =>
    (await repo.ok('work', 'list')).works.flatMap(({ id, status }) => (status === 'archived' ? [] : id));
  expect(await open()).toEqual([]);
  repo.git('revert', '--no-edit', landings[0]);
  expect(await open()).toEqual(['w0']);
  await repo.ok('ledger', 'rebuild');
  expect(await open()).toEqual(['w0']);
});

it('sees a revert behind a later change to the same line, and the revert of that revert', async (test) => {
  const repo = await ready(test);
  await repo.ok(...MERGE);
  repo.git('revert', '--no-edit', 'HEAD');
  repo.commit({ 'answer.txt': '43\n' });
  expect(await statuses(repo)).toEqual(['ready', 'ready']);
  repo.git('reset', '--hard', 'HEAD~1');
  repo.git('revert', '--no-edit', 'HEAD');
  repo.commit({ 'answer.txt': '43\n' });
  expect(await statuses(repo)).toEqual(['merged', 'merged']);
});
