// Commit messages with real git, which knows authors, trailers and renames.
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { project } from './project.ts';

it('follows people and not bots, and signs off only where git is set to', async (test) => {
  const repo = project(test);
  const commit = (...args) => repo.git('commit', '--allow-empty', '--signoff', ...args);
  for (const subject of ['feat: ask', 'fix: ask twice']) commit('-m', subject);
  for (const _ of [1, 2, 3, 4]) commit('--author', 'renovate[bot] <bot@example.com>', '-m', 'Update all');
  await repo.ok('do', 'Fix the answer', '--id', 'w', '--check', 'sh check.sh');
  const last = () => repo.git('log', '-1', '--format=%s%n%(trailers:keyonly,separator=%x20)', 'main');
  await repo.ok('branch', 'merge', 'w');
  expect(last()).toBe('fix: fix the answer\nAssay-Work Assay-Evidence');

  repo.git('reset', '--hard', 'HEAD~1');
  repo.git('config', 'format.signOff', 'true');
  await repo.ok('branch', 'merge', 'w', '--message', 'Mine\n\nAcked-by: Someone');
  expect(last()).toBe('Mine\nAcked-by Assay-Work Assay-Evidence Signed-off-by');
});

it("closes a campaign for a clone too, and opens it again when a feature's commit is reverted", async (test) => {
  const repo = project(test, { executor: ['echo x >a.txt', 'echo x >b.txt'] });
  const feature = (id, dependencies) => ({
    id,
    name: `Add ${id}`,
    verification: { command: `test -e ${id}.txt` },
    dependencies,
  });
  repo.at(repo.scratch).write({ 'plan.json': JSON.stringify({ features: [feature('a', []), feature('b', ['a'])] }) });
  await repo.ok('campaign', 'init', '--from', join(repo.scratch, 'plan.json'), '--name', 'demo');
  await repo.ok('campaign', 'run');
  const merge = async () => {
    const before = repo.git('rev-parse', 'main');
    await repo.ok('branch', 'merge', '--campaign', 'demo');
    return repo.git('log', '--reverse', '--format=%s', `${before}..main`);
  };
  expect(await merge()).toBe('Add a\nAdd b');

  repo.git('clone', '.', '../clone');
  const clone = repo.at(join(repo.scratch, 'clone'));
  expect((await clone.ok('status')).works).toEqual([]);
  await clone.ok('work', 'verify');

  repo.git('revert', '--no-edit', 'main~1');
  expect([await merge(), repo.has('a.txt')]).toEqual(['Add a', true]);
});
