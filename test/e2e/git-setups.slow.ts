import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { FIX, project } from './project.ts';

const sh = (repo, script) =>
  execFileSync('sh', ['-ec', script], { cwd: repo.root, env: repo.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();

describe.skipIf(process.platform === 'darwin')('names that are not UTF-8', () => {
  const NAMES = `menu=$(printf 'caf\\351') old=$(printf 'caf\\350') new=$(printf 'n\\376')`;

  it('go through a run, a conflict, a merge, an archive and a prune', async (test) => {
    const first = `${NAMES}; ${FIX}; echo work >$menu; rm $old; mkdir $new; echo new >$new/$new`;
    const repo = project(test, { executor: [first, `${NAMES}; echo both >$menu`] });
    sh(repo, `${NAMES}; echo start >$menu; echo old >$old; git add -A; git commit -qm Menu`);
    await repo.create();
    await repo.ok('work', 'run', 'w', '--worktree');
    sh(repo, `${NAMES}; echo main >$menu; git commit -qm Main $menu`);

    const refusal = await repo.assay('branch', 'merge', 'w');
    expect(refusal.issues[0].message).toContain('caf\\xe9');
    await repo.ok('work', 'resume', 'w');
    expect(repo.prompts('executor')[1]).toContain('caf\\xe9');
    expect(repo.prompts('reviewer')[0]).toContain('caf\\351');
    expect((await repo.ok('work', 'diff', 'w')).files).toEqual([
      'answer.txt',
      'caf\udce8',
      'caf\udce9',
      'n\udcfe/n\udcfe',
    ]);

    await repo.ok('branch', 'merge', 'w');
    await repo.ok('work', 'archive', 'w');
    await repo.ok('work', 'prune');
    expect(sh(repo, `${NAMES}; cat $menu $new/$new; ls -b caf*`)).toBe('both\nnew\ncaf\\351');
    expect(repo.status()).toEqual([]);
    expect(sh(repo, 'git grep -l "$(printf \'\\357\\277\\275\')" || true')).toBe('');
  });
});
