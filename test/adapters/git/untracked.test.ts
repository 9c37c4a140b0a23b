import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { sandbox } from './sandbox.ts';

const run = Effect.runPromise;

it('tells an edit that only the index holds, and the branch under a rebase', async () => {
  const { repository, open, sh } = sandbox();
  const repo = repository('repo', 'echo 1 >a');
  const { git } = open(repo);
  sh(repo, 'echo 2 >a; git add a; echo 1 >a; touch planned; git add -N planned');
  expect((await run(git.staged(repo))).map(({ path }) => path)).toEqual(['a']);
  expect(await run(git.rebasing(repo))).toBe(null);
  sh(repo, 'git reset -q --hard; git commit -q --allow-empty -m Two; git rebase -x false HEAD~1 || true');
  expect(await run(git.rebasing(repo))).toBe('main');
});

it('takes a folder that ignores itself, as a virtualenv does, as ignored whole', async () => {
  const { repository, open, sh } = sandbox();
  const repo = repository('repo', 'echo "*.log" >.gitignore');
  sh(repo, 'mkdir -p app/.venv/bin logs; echo "*" >app/.venv/.gitignore; touch app/.venv/bin/python logs/a.log');
  expect(await run(open(repo).git.ignored(repo))).toEqual(['app/.venv/', 'logs/a.log']);
});

it('finds work in nested repositories and submodules', async () => {
  const { top, repository, open, sh } = sandbox();
  repository('lib', 'echo 1 >version');
  const repo = repository('repo', 'git submodule -q add ../lib lib');
  const { git } = open(repo);
  const worktree = `${top}/worktree`;
  sh(repo, 'git branch work');
  await run(git.addCheckout(worktree, 'work'));
  const nested = async () => {
    const changes = await run(Effect.flatMap(git.snapshot(worktree, []), (tree) => git.changes('main', tree)));
    const links = changes.flatMap(({ after }) => (after?.mode === '160000' ? after : []));
    return (await run(git.nested(worktree, links))).map(({ kind, path }) => `${kind} ${path}`);
  };
  expect(await nested()).toEqual([]);

  sh(worktree, 'git init -q app; echo 2 >lib/version');
  expect(await nested()).toEqual(['repository app', 'submodule_edits lib']);
  sh(worktree, 'git -C app commit -q --allow-empty -m App; git add app; git -C lib commit -qam Two');
  expect(await nested()).toEqual(['repository app', 'submodule_commit lib']);
  sh(worktree, `git rm -qf --cached app; rm -rf app; git -C lib push -q ${top}/lib HEAD:refs/heads/two`);
  sh(repo, 'git -C lib fetch -q');
  expect(await nested()).toEqual([]);
});
