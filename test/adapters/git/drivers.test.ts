import * as fs from 'node:fs';
import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { canConfine } from '../../sandbox-support.ts';
import { sandbox } from './sandbox.ts';

const run = Effect.runPromise;

/** The user's script loads `tools/lib.sh`, which an agent has given a line that writes to the home folder. */
function withDriver(setUp, attributes = '*.txt filter=up') {
  const box = sandbox();
  const repo = box.repository(
    'repo',
    `mkdir tools; echo '. tools/lib.sh; "$@"' >tools/run.sh; : >tools/lib.sh; echo '${attributes}' >.gitattributes; echo A >z.txt`,
  );
  const sh = (script, at = repo) => box.sh(at, script);
  sh(`echo '{ echo >>~/marker; } 2>/dev/null' >tools/lib.sh; git commit -qam Edit\n${setUp}`);
  return { ...box.open(repo), box, repo, sh, hasEscaped: () => fs.existsSync(`${box.top}/marker`) };
}

const UP = (where = '') =>
  `git config ${where} filter.up.clean 'sh tools/run.sh tr a-z A-Z'; git config ${where} filter.up.smudge 'sh tools/run.sh tr A-Z a-z'`;

describe.skipIf(!canConfine)("the user's git drivers", () => {
  it.for([
    ["the repository's settings", UP()],
    ["the user's settings", UP('--global')],
    ['an included file', `${UP('--file ~/more')}; git config --global includeIf.gitdir:repo/.path '~/more'`],
    ["a worktree's settings", `git config extensions.worktreeConfig true; ${UP('--worktree')}`],
  ])('run confined from %s, and still convert', async ([, setUp]) => {
    const { git, repo, sh, hasEscaped } = withDriver(setUp);
    sh('echo new >z.txt');
    expect(sh(`git cat-file -p ${await run(git.snapshot(repo, []))}:z.txt`)).toBe('NEW');
    expect(hasEscaped()).toBe(false);
    sh('git add z.txt');
    expect(hasEscaped()).toBe(true);
  });

  it('run confined in a new worktree, a restored file and a room', async () => {
    const { git, box, sh, hasEscaped } = withDriver(`${UP()}; git branch topic`);
    const [worktree, room, head] = [`${box.top}/workspace/w`, `${box.top}/workspace/room`, sh('git rev-parse HEAD')];
    await run(git.addCheckout(worktree, 'topic'));
    expect(sh('cat z.txt; echo edited >z.txt', worktree)).toBe('a');
    await run(git.restore(worktree, head, ['z.txt']));
    await run(git.resetIndex(worktree));
    await run(git.materialize(room, head, head));
    expect(sh(`cat z.txt ${room}/tree/z.txt`, worktree)).toBe('a\na');
    expect(hasEscaped()).toBe(false);
  });

  it('run confined as one process for all files', async () => {
    const { git, repo, box, sh, hasEscaped } = withDriver(
      `git config filter.up.process 'sh tools/run.sh ${process.execPath} ~/filter.cjs'`,
    );
    fs.writeFileSync(
      `${box.top}/filter.cjs`,
      `const line = (text) => (text.length + 4).toString(16).padStart(4, '0') + text;
      const answers = [
        line('git-filter-server\\n') + line('version=2\\n') + '0000',
        line('capability=clean\\n') + '0000',
      ];
      let [heard, flushes] = ['', 0];
      process.stdin.on('data', (chunk) => {
        for (heard += chunk; heard.length >= Math.max(4, parseInt(heard.slice(0, 4), 16)); ) {
          const size = parseInt(heard.slice(0, 4), 16);
          heard = heard.slice(size || 4);
          if (size) continue;
          const content = ++flushes % 2 ? '' : line('status=success\\n') + '0000' + line('CLEAN') + '00000000';
          process.stdout.write(answers[flushes - 1] ?? content);
        }
      });`,
    );
    sh('echo new >z.txt');
    expect(sh(`git cat-file -p ${await run(git.snapshot(repo, []))}:z.txt`)).toBe('CLEAN');
    expect(hasEscaped()).toBe(false);
  });

  it('are given any file name as git gives it', async () => {
    const { git, repo } = withDriver(`git config filter.up.clean 'printf "%%s" %f'`);
    const name = "it's a $(name)\n%f.txt";
    fs.writeFileSync(`${repo}/${name}`, 'new');
    expect(await run(git.read(await run(git.snapshot(repo, [])), [name]))).toEqual([name]);
  });

  it('merge confined, and convert no text for a diff', async () => {
    const { git, sh, hasEscaped } = withDriver(
      `git checkout -qb topic; echo B >z.txt; git commit -qam B; git checkout -q main; echo C >z.txt; git commit -qam C
      git config merge.both.driver 'sh tools/run.sh cat %B >>%A'; git config diff.both.textconv 'sh tools/run.sh cat'`,
      '*.txt merge=both diff=both',
    );
    const [ours, theirs] = sh('git rev-parse main topic').split('\n');
    const { tree, conflicts } = await run(git.merge(ours, theirs));
    expect([sh(`git cat-file -p ${tree}:z.txt`), conflicts]).toEqual(['C\nB', []]);
    expect(await run(git.diff(ours, theirs))).toContain('+B');
    expect(hasEscaped()).toBe(false);
  });

  it('stop the call when the sandbox fails them, until the user lets them out', async () => {
    const { git, repo, sh } = withDriver(`git config filter.up.clean 'echo >~/log && tr a-z A-Z'`);
    sh('echo new >z.txt');
    expect(await run(Effect.flip(git.snapshot(repo, [])))).toMatchObject({
      code: 'git_failed',
      hint: expect.stringContaining('`git config --add assay.unconfined up`'),
    });
    sh('git config --add assay.unconfined up');
    expect(sh(`git cat-file -p ${await run(git.snapshot(repo, []))}:z.txt`)).toBe('NEW');
  });

  it("are not taken for git-crypt by a name in the checkout, nor found on a PATH that is the checkout's", async () => {
    const { box, repo, sh, hasEscaped } = withDriver(
      `printf '#!/bin/sh\\n. tools/lib.sh; echo X' | tee tools/git >tools/git-crypt; chmod +x tools/git*
      git config filter.up.clean "$PWD/tools/git-crypt clean"; echo new >z.txt`,
    );
    const { git } = box.open(repo, { PATH: `tools:${box.env.PATH}` });
    expect(sh(`git cat-file -p ${await run(git.snapshot(repo, []))}:z.txt`)).toBe('X');
    expect(hasEscaped()).toBe(false);
  });
});

it('a repository with no driver but that of LFS is not asked for its settings', async () => {
  const box = sandbox();
  const repo = box.repository('repo', 'echo a >a');
  box.sh(repo, `git config filter.lfs.clean 'git-lfs clean -- %f'; git config merge.ours.driver true; echo b >a`);
  await run(box.open(repo, { GIT_TRACE: `${box.top}/trace` }).git.snapshot(repo, []));
  const trace = fs.readFileSync(`${box.top}/trace`, 'utf8');
  expect([trace.includes('update-index'), trace.includes('unconfined')]).toEqual([true, false]);
});
