// What Debian's git lacks. `.ci/run` names newer ones in NEW_GIT and GIT_2_54.
import * as fs from 'node:fs';
import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { gitConformance } from '../../../src/testing/conformance/git.ts';
import { sandbox } from './sandbox.ts';

const run = Effect.runPromise;
const { NEW_GIT, GIT_2_54 } = process.env;

describe.skipIf(!NEW_GIT)('reftable (needs NEW_GIT)', () => {
  describe.each(['sha1', 'sha256'])('with %s', (format) => {
    it.for(gitConformance)('$name', ({ run: act }) => {
      const { repository, layerAt } = sandbox(NEW_GIT);
      const repo = repository('repo', '', `--ref-format=reftable --object-format=${format}`);
      return run(Effect.provide(Effect.scoped(act), layerAt(repo)));
    });
  });

  function start() {
    const box = sandbox(NEW_GIT);
    const repo = box.repository('repo', 'echo 0 >a', '--ref-format=reftable');
    const sh = (script, at = repo) => box.sh(at, script);
    sh('git switch -qc side; echo 1 >a; git commit -qam Side; git switch -q main; echo 2 >a; git commit -qam Main');
    return { ...box.open(repo), box, repo, sh, tip: sh('git rev-parse HEAD') };
  }

  it.for(['cherry-pick', 'revert', 'merge', 'rebase'])('shows a %s in its own worktree only', async (operation) => {
    const { git, repo, workspace, sh } = start();
    sh('git branch topic');
    await run(git.addCheckout(`${workspace}/w`, 'topic'));
    sh(`! git ${operation} side`, `${workspace}/w`);
    expect(await run(git.head(`${workspace}/w`))).toMatchObject({ operation });
    expect(await run(git.head(repo))).toMatchObject({ branch: 'main', operation: null });
  });

  it('lends its tags and history to a room', async () => {
    const { git, workspace, sh, tip } = start();
    sh('git tag -am One v1');
    await run(git.materialize(`${workspace}/room`, tip, tip));
    expect(sh('git status --short; git describe --abbrev=0', `${workspace}/room/tree`)).toBe('v1');
  });

  it('clears the lock that its own killed git left', async () => {
    const { git, box, repo, tip } = start();
    const standIn = `#!/bin/sh\ncase "$*" in *update-ref*) touch .git/reftable/tables.list.lock; kill -KILL $$;; esac\nexec ${NEW_GIT} "$@"\n`;
    fs.writeFileSync(`${box.top}/git`, standIn, { mode: 0o755 });
    await run(Effect.flip(box.open(repo, { PATH: `${box.top}:${box.env.PATH}` }).git.setRef('refs/assay/w/a', tip)));
    await run(git.setRef('refs/assay/w/a', tip));
    expect(await run(git.resolve('refs/assay/w/a'))).toBe(tip);
  });

  it("waits for somebody else's lock, and names one that stays", async () => {
    const { git, sh, tip } = start();
    sh('touch .git/reftable/tables.list.lock');
    expect((await run(Effect.flip(git.moveRef('refs/heads/new', null, tip)))).hint).toContain('tables.list.lock');
    setTimeout(() => sh('rm .git/reftable/tables.list.lock'), 500);
    expect(await run(git.moveRef('refs/heads/new', null, tip))).toBe(true);
  });
});

describe.each([
  ['NEW_GIT', NEW_GIT],
  ['GIT_2_54', GIT_2_54],
])("hooks in git's configuration (needs %s)", (_, program) => {
  it.skipIf(!program).for(['--global', '--local', '--worktree', '--file=../included'])(
    'do not run, from %s',
    async (scope) => {
      const box = sandbox(program);
      const repo = box.repository('repo', 'echo 0 >a');
      const sh = (script) => box.sh(repo, script);
      const { git, workspace, commitOn, write } = box.open(repo);
      const base = sh('git rev-parse HEAD');
      // They may be defined in the middle of a run.
      await run(git.resetIndex(repo));
      sh(`git config extensions.worktreeConfig true; git config include.path ${box.top}/included
      git config ${scope} hook.My.Lint.command 'echo ran >>${box.top}/ran #'
      for event in post-checkout post-index-change reference-transaction pre-commit post-commit pre-auto-gc; do
        git config ${scope} --add hook.My.Lint.event $event
      done
      git branch topic; test -s ../ran; : >../ran
      git config ${scope} core.fsmonitor 'echo fsmonitor >>${box.top}/ran #'`);

      await run(write({ b: '1' }));
      await run(git.snapshot(repo, []));
      const next = await run(commitOn(base, { c: '2' }));
      await run(git.merge(next, await run(commitOn(base, { d: '3' }))));
      await run(git.moveRef('refs/heads/main', base, next));
      await run(git.restore(repo, next, ['c']));
      await run(git.resetIndex(repo));
      await run(git.setHead(repo, 'main'));
      await run(git.addCheckout(`${workspace}/w`, 'topic'));
      await run(git.removeCheckout(`${workspace}/w`));
      await run(git.setRef('refs/heads/topic', null));
      await run(git.materialize(`${workspace}/room`, next, base));
      expect(sh('cat ../ran')).toBe('');
    },
  );
});
