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

const hasKey = (repo) => repo.git('log', '--full-history', '--oneline', 'main', '--', 'key.txt') !== '';

it.for(['merge', 'rebase'])('brings back no dropped commit that the branch took in by a %s', async (verb, test) => {
  const repo = project(test);
  await repo.create();
  const { work } = await repo.ok('work', 'run', 'w', '--worktree');
  repo.commit({ 'key.txt': 'a key\n' });
  repo.git('-C', work.checkout, verb, 'main');
  repo.git('reset', '--hard', 'HEAD~1');
  await repo.ok('work', 'resume', 'w');
  await repo.ok(...MERGE);
  expect([repo.read('answer.txt'), hasKey(repo)]).toEqual(['42\n', false]);
});

it.for(['merge', 'rebase'])('brings back no dropped commit after a %s of the rewritten base', async (verb, test) => {
  const repo = await ready(test);
  repo.git('reset', '--hard', 'HEAD~1');
  repo.commit({ 'other.txt': 'x\n' });
  repo.git('-C', (await repo.ok('work', 'inspect', 'w')).work.checkout, verb, 'main');
  await repo.ok('work', 'resume', 'w');
  await repo.ok(...MERGE);
  expect([repo.read('answer.txt'), repo.read('other.txt'), hasKey(repo)]).toEqual(['42\n', 'x\n', false]);
});

it.for([
  ['a commit that it dropped', (repo) => repo.commit({ 'key.txt': 'a key\n' })],
  ['the campaign itself', (repo) => repo.git('merge', '--no-ff', '--no-edit', 'campaign/demo')],
])('lands all of a campaign and no more, whose branch took in a base that had %s', async ([, change], test) => {
  const repo = project(test);
  repo.write({ '../plan.json': JSON.stringify([{ name: 'Answer', command: 'sh check.sh' }]) });
  await repo.ok('campaign', 'init', '--from', '../plan.json', '--name', 'demo');
  await repo.ok('campaign', 'run');
  change(repo);
  repo.git('switch', 'campaign/demo');
  repo.git('merge', '--no-edit', 'main');
  repo.git('switch', 'main');
  repo.git('reset', '--hard', 'HEAD~1');
  await repo.ok('branch', 'merge', '--campaign', 'demo');
  expect([repo.read('answer.txt'), hasKey(repo)]).toEqual(['42\n', false]);
});
