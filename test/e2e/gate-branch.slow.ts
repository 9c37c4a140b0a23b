import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { NOTES, PACKAGE, PASS, project } from './project.ts';

const CHECK = ['--check', 'sh check.sh'];
const seen = (repo) => [
  repo.git('for-each-ref', 'refs/heads'),
  repo.git('worktree', 'list'),
  repo.git('status', '--short', '--ignored'),
];

function written(context, options = {}, answer = '42\n') {
  const repo = project(context, options);
  repo.git('switch', '-c', 'topic');
  repo.commit({ 'answer.txt': answer });
  return repo;
}

function cloneOf(repo, ...options) {
  repo.git('clone', ...options, `file://${repo.root}`, '../clone');
  return repo.at(join(repo.scratch, 'clone'));
}

test.concurrent('the base is found at the remote, where the local one is missing, behind or judged', async (context) => {
  const repo = written(context);
  repo.git('switch', 'main');
  repo.git('branch', '-m', 'trunk');
  const clone = cloneOf(repo);
  const baseOf = async (...args) => {
    const { work } = await clone.ok('gate', ...args, ...CHECK);
    return [work.gated.branch, work.gated.base, work.base_branch, (await clone.ok('work', 'diff', work.id)).files];
  };
  const ofOrigin = ['refs/remotes/origin/trunk', 'trunk', ['answer.txt']];

  repo.commit({ 'NEWS.md': 'Theirs.\n' });
  clone.git('fetch');
  clone.git('switch', '--no-track', '-c', 'mine', 'origin/trunk');
  clone.commit({ 'answer.txt': '42\n' });
  expect(await baseOf()).toEqual(['mine', ...ofOrigin]);

  clone.git('branch', '-f', 'trunk', 'mine');
  expect(await baseOf('trunk')).toEqual(['trunk', ...ofOrigin]);

  clone.git('update-ref', 'refs/remotes/origin/origin/trunk', 'origin/topic');
  clone.git('switch', '--detach', 'origin/topic');
  clone.git('branch', '-D', 'trunk');
  const before = seen(clone);
  expect(await baseOf()).toEqual([null, ...ofOrigin]);
  expect(await baseOf('origin/topic', '--base', 'origin/trunk')).toEqual([null, ...ofOrigin]);
  expect([repo.prompts('reviewer').length, seen(clone)]).toEqual([3, before]);
});

test.concurrent('what cannot be judged is told apart', async (context) => {
  const repo = written(context);
  const told = async (at, ...args) => {
    const { exit, issues } = await at.assay('gate', ...args);
    return `${exit} ${issues[0].message} ${issues[0].hint}`;
  };
  expect(await told(repo, 'main')).toMatch(/^1 There is nothing to judge: main is the base itself/);
  expect(await told(repo, 'topc')).toMatch(/^2 There is no branch or commit topc/);
  expect(await told(repo, '--base=--all')).toMatch(/^2 There is no base --all/);
  expect(await told(repo)).toMatch(/^2 Assay cannot tell how this project is tested/);
  const clone = cloneOf(repo, '--depth=1', '--no-single-branch');
  expect(await told(clone, '--base', 'main')).toMatch(/^2 This clone is shallow.*--unshallow/);
  repo.git('switch', '--orphan', 'pages');
  repo.commit({ 'index.html': '' });
  expect(await told(repo)).toMatch(/^2 pages and main have no commit in common/);
});

test.concurrent.for(['SIGINT', 'SIGKILL'])('nothing is left after %s', async (signal, context) => {
  const repo = written(context, { reviewer: [`touch ${NOTES}/waiting; sleep 120`, PASS] });
  const before = seen(repo);
  const child = spawn(process.execPath, [join(PACKAGE, 'dist/assay.cjs'), 'gate', ...CHECK], {
    cwd: repo.root,
    env: repo.env,
    stdio: 'ignore',
  });
  context.onTestFinished(() => void child.kill('SIGKILL'));
  await vi.waitUntil(() => repo.notes.has('waiting'), { timeout: 120_000 });
  child.kill(signal);
  await once(child, 'exit');
  // Even a gate that finds nothing to judge clears up.
  if (signal === 'SIGKILL') await repo.assay('gate', 'main');
  expect(seen(repo)).toEqual(before);
  expect((await repo.ok('status')).works).toMatchObject([
    { status: 'interrupted', next: "assay gate topic --check 'sh check.sh'" },
  ]);
  await repo.ok('gate', ...CHECK);
  expect(seen(repo)).toEqual(before);
});

test.concurrent('a repair reaches the checkout, beside staged and untracked files', async (context) => {
  const repo = written(context, { workflow: '## Setup\n- `mkdir -p made && touch made/it`\n' }, '41\n');
  repo.write({ 'staged.txt': 'a\n', 'loose.txt': 'b\n' });
  repo.git('add', 'staged.txt');
  const [mine, status] = [repo.git('rev-parse', 'HEAD'), repo.status()];
  const { repair } = await repo.ok('gate', '--fix', ...CHECK);
  expect(repo.git('rev-parse', 'HEAD', 'HEAD^').split('\n')).toEqual([repair, mine]);
  expect([repo.read('answer.txt'), repo.status(), repo.git('show', '--name-only', '--format=')]).toEqual([
    '42\n',
    status,
    'answer.txt',
  ]);
  expect([repo.git('branch', '--format=%(refname:short)'), repo.git('worktree', 'list').includes('\n')]).toEqual([
    'main\ntopic',
    false,
  ]);
});

test.concurrent('a test script that was made to pass is caught, with the clean room off too', async (context) => {
  const repo = written(
    context,
    { files: { 'WORKFLOW.md': '## Execution\n- agent: scripted\n- clean_room: off\n' } },
    '41\n',
  );
  repo.commit({ 'check.sh': 'true\n' });
  const before = seen(repo);
  const { exit, issues } = await repo.assay('gate', ...CHECK);
  expect([exit, issues[0].message]).toEqual([1, expect.stringMatching(/^test_integrity: /)]);
  expect(seen(repo)).toEqual(before);
});
