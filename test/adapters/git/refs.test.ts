import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { sandbox } from './sandbox.ts';

it('resolves loose, packed, absent and malformed names together, as they stand at each call', async () => {
  const { repository, sh, open } = sandbox();
  const path = repository('repo', 'echo 1 > a');
  const first = sh(path, 'git branch packed; git branch moved; git pack-refs --all; git rev-parse HEAD');
  const second = sh(path, 'git commit -q --allow-empty -m Next; git branch -f moved; git rev-parse HEAD');
  const names = ['packed', 'absent', 'moved', 'two\nlines', 'packed'].map((name) => `refs/heads/${name}`);
  const { git } = open(path);
  expect(await Effect.runPromise(git.resolveAll(names))).toEqual([first, null, second, null, first]);
  sh(path, 'git branch -D packed; git branch absent; git pack-refs --all');
  expect(await Effect.runPromise(git.resolveAll(names))).toEqual([null, second, second, null, null]);
});

it('takes no tag and no short commit ID for an absent branch', async () => {
  const { repository, sh, open } = sandbox();
  const path = repository('repo', 'echo 1 > a');
  const commit = sh(path, 'git tag refs/heads/tagged; git branch é/x; git pack-refs --all; git rev-parse HEAD');
  const { git } = open(path);
  for (const name of [`revert-g${commit.slice(0, 7)}`, 'tagged', 'é', '*']) {
    const names = [`refs/heads/${name}`, commit, 'refs/heads/é/x'];
    expect(await Effect.runPromise(git.resolve(names[0])), name).toBe(null);
    expect(await Effect.runPromise(git.resolveAll(names)), name).toEqual([null, commit, commit]);
  }
});

it.each([
  ['can', []],
  ['cannot', ['é']],
])('lists the children of nested folders where they %s be arguments', async (_, more) => {
  const { repository, open } = sandbox();
  const { git } = open(repository('repo', 'mkdir -p a/b/c d; touch a/b/c/x a/b/y a/z d/w top'));
  const childrenOf = async (...folders) =>
    (await Effect.runPromise(git.children('HEAD', [...folders, ...more]))).map(({ path }) => path);
  expect(await childrenOf('a/b', '../d')).toEqual(['a/b/c', 'a/b/y']);
  expect(await childrenOf('', 'a', 'a/b/c')).toEqual(['a', 'a/b', 'a/b/c/x', 'a/z', 'd', 'top']);
});
