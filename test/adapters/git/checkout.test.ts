import * as fs from 'node:fs';
import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { gitFailure } from '../../../src/adapters/git/failures.ts';
import { sandbox } from './sandbox.ts';

const run = Effect.runPromise;

function project(script) {
  const box = sandbox();
  const repo = box.repository('my répo', script);
  const bench = box.open(repo);
  const sh = (commands) => box.sh(repo, commands);
  const snapshot = () => run(bench.git.snapshot(repo, []));
  const seen = async () => run(bench.inTree(await snapshot()));
  return { ...bench, box, repo, sh, snapshot, seen, base: sh('git rev-parse HEAD') };
}

describe('a snapshot', () => {
  it("sees past the user's index, and leaves it as it was", async () => {
    const { repo, sh, seen } = project('for f in assumed skipped gone uncached; do printf 1 >$f; done');
    await seen();
    sh(`git update-index --assume-unchanged assumed; git update-index --skip-worktree skipped gone
      printf 'forced\nuncached\n.gitignore\n' >.gitignore; git rm -q --cached uncached
      for f in assumed skipped forced uncached; do printf 2 >$f; done; git add -f forced; rm gone`);
    const index = fs.readFileSync(`${repo}/.git/index`);
    expect(await seen()).toEqual({ assumed: '2', skipped: '2', forced: '2', uncached: '2' });
    expect(fs.readFileSync(`${repo}/.git/index`)).toEqual(index);
  });

  it('sees edits of the same size within one second', async () => {
    const { repo, seen } = project('printf 0 >tracked');
    for (const text of '1012') {
      for (const name of ['tracked', 'new']) fs.writeFileSync(`${repo}/${name}`, text);
      expect(await seen()).toEqual({ tracked: text, new: text });
    }
  });

  it('agrees with git add on links, modes, line endings and odd names', async () => {
    const { sh, snapshot } = project("mkdir d; echo 1 >d/x; echo 1 >run; printf 'a\\r\\n' >crlf; ln -s run link");
    await snapshot();
    sh(`git config core.autocrlf true; git config core.safecrlf true; mv d e; ln -s e d; chmod +x run; ln -sf no link
      printf 'b\\r\\n' | tee -a crlf >new; touch ./-f ':(top)x'; touch "$(printf 'caf\\351')" || true`);
    expect(await snapshot()).toBe(sh('git -c core.safecrlf=false add -A; git write-tree'));
  });

  it('keeps what a sparse checkout hides, also after the index is reset', async () => {
    const { git, repo, sh, seen, base, commitOn } = project('mkdir in out; printf 1 | tee in/a in/b out/c');
    sh('git sparse-checkout set --sparse-index in; rm in/b');
    expect(await seen()).toEqual({ 'in/a': '1', 'out/c': '1' });
    await run(git.setRef('refs/heads/main', await run(commitOn(base, { 'out/c': '2', 'out/d': '2' }))));
    await run(git.resetIndex(repo));
    expect(await seen()).toEqual({ 'in/a': '1', 'out/c': '2', 'out/d': '2' });
  });

  it.each([2, 200])('leaves an index that plumbing finds clean, after a commit of %i files', async (count) => {
    const { git, repo, sh, snapshot, base } = project('printf 1 | tee a gone');
    sh(`rm gone; for n in a $(seq ${count}); do printf 2 >$n; done`);
    const commit = await run(git.commit({ tree: await snapshot(), parents: [base], message: 'Next' }));
    await run(git.setRef('refs/heads/main', commit));
    await run(git.resetIndex(repo));
    expect(sh('git diff-index --name-only HEAD')).toBe('');
  });

  it.each(['false', 'true'])('notices what is staged later, with index.skipHash %s', async (skips) => {
    const { git, repo, sh } = project('printf 1 >a');
    for (const text of '23') {
      sh(`printf ${text} >a; git -c index.skipHash=${skips} add a`);
      expect(await run(git.staged(repo))).toMatchObject([{ after: { id: sh('git hash-object a') } }]);
    }
  });

  it('passes over nested repositories, and survives rivals, pruning and a damaged cache', async () => {
    const { box, repo, sh, seen } = project('printf 1 >a');
    sh('git init -q nested; touch nested/x; printf 2 >b');
    const rivals = [1, 2, 3].map(() => box.open(repo).git.snapshot(repo, []));
    expect(new Set(await run(Effect.all(rivals, { concurrency: 3 }))).size).toBe(1);
    for (const damage of ['git prune', 'for f in .git/assay/checkouts/*/index; do echo x >$f; touch $f.lock; done']) {
      sh(damage);
      expect(await seen()).toEqual({ a: '1', b: '2' });
    }
  });

  it('holds a conflicted file as it is on disk, while head names the merge', async () => {
    const { git, repo, sh, seen } = project('echo 1 >a');
    sh(`git switch -qc side; echo 2 >a; git commit -qam 2; git switch -q --detach main; echo 3 >a; git commit -qam 3
      git merge side || true`);
    expect(await run(git.head(repo))).toMatchObject({ branch: null, operation: 'merge' });
    expect((await seen()).a).toMatch(/^<<<<<<< HEAD\n3\n/);
  });
});

describe("the user's repository", () => {
  it('runs no hook, signs only when allowed, and diffs without drivers or replacements', async () => {
    const { box, repo, workspace, sh, base, commitOn, snapshot } = project("echo '* -diff' >.gitattributes; echo 1 >a");
    const next = await run(commitOn(base, { a: '2\n' }));
    sh(`git replace ${next} ${base}; mkdir .git/hooks; cd .git/hooks
      for h in reference-transaction post-checkout post-index-change spy; do
        printf '#!/bin/sh\ntouch ~/ran\n' >$h; chmod +x $h
      done
      git config diff.external .git/hooks/spy; git config diff.noprefix true; git config core.fsmonitor .git/hooks/spy
      git config commit.gpgSign true; git config gpg.program false`);
    const { git } = box.open(repo);
    const commit = { tree: await snapshot(), parents: [base], message: 'Again' };
    await run(git.setRef('refs/heads/topic', await run(git.commit(commit))));
    await run(git.addCheckout(`${workspace}/w`, 'topic'));
    await run(git.restore(repo, next, ['a']));
    expect(await run(git.diff(base, next))).toContain('+++ b/a\n@@ -1 +1 @@\n-1\n+2\n');
    expect(sh('ls ~')).not.toContain('ran');
    expect((await run(Effect.flip(git.commit({ ...commit, maySign: true })))).hint).toContain('git commit -S');
  });

  it('waits for a lock that is briefly held, and never removes one that stays', async () => {
    const { git, repo, sh, base, commitOn } = project('echo 1 >a');
    const next = await run(commitOn(base, { a: '2', b: '2' }));
    sh('touch .git/index.lock .git/refs/heads/main.lock');
    const stuck = [git.restore(repo, next, ['a']), git.moveRef('refs/heads/main', base, next)];
    for (const { code, message } of await run(Effect.forEach(stuck, Effect.flip, { concurrency: 2 }))) {
      expect([code, message]).toEqual(['git_failed', expect.stringContaining('.lock')]);
    }
    const waiting = run(git.restore(repo, next, ['a', 'b']));
    await new Promise((done) => setTimeout(done, 150));
    sh('rm .git/index.lock .git/refs/heads/main.lock');
    await waiting;
    expect(sh('git status --porcelain')).toBe('M  a\nA  b');
  });

  it('restores without writing or removing through a link', async () => {
    const { git, repo, sh, base } = project('mkdir d; printf 1 >d/a');
    sh('mv d ../outside; printf 2 | tee ../outside/a ../outside/b; ln -s ../outside d');
    await run(git.restore(repo, base, ['d/a', 'd/b']));
    expect(sh('git status --porcelain; cat d/a ../outside/a ../outside/b')).toBe('122');
  });

  it('takes more paths than a command line holds', async () => {
    const { git, base, commitOn } = project('echo 1 >a');
    const paths = [...Array.from({ length: 12_000 }, (_, n) => `${'x'.repeat(200)}${n}`), 'a'];
    expect((await run(git.read(base, paths))).filter(Boolean)).toEqual(['1\n']);
    expect(await run(git.diff(base, await run(commitOn(base, { a: '2\n' })), paths))).toContain('+2');
  });

  it('tells a missing identity and a full disk', async () => {
    const { git, sh } = project('touch a');
    sh('rm ~/.gitconfig; git config user.useConfigOnly true');
    expect(await run(git.hasIdentity)).toBe(false);
    expect(gitFailure('write-tree', 'fatal: write error: No space left on device\n').code).toBe('io_failed');
  });
});

describe('a worktree', () => {
  it('can be added beside others at the same moment', async () => {
    const { git, workspace, sh } = project('touch a');
    const names = [...'abcdef'];
    sh(names.map((name) => `git branch ${name}`).join('\n'));
    await run(Effect.forEach(names, (name) => git.addCheckout(`${workspace}/${name}/tree`, name), { concurrency: 6 }));
    expect((await run(git.checkouts)).map(({ branch }) => branch).sort()).toEqual([...names, 'main']);
  });

  it('is redone if unfinished, and otherwise loses no work', async () => {
    const { git, workspace, sh } = project('touch a');
    const add = () => run(git.addCheckout(`${workspace}/w`, 'topic'));
    sh('git worktree add -q --no-checkout --lock --reason initializing -b topic ../workspace/w');
    await add();
    sh('cd ../workspace/w; touch work; rm .git');
    await add();
    expect(sh('git -C ../workspace/w status --porcelain')).toBe('?? work');
    sh('rm -r .git/worktrees');
    await add();
    expect(sh('git -C ../workspace/w status --porcelain; ls ../workspace/w.set-aside-*')).toBe('a\nwork');
  });
});
