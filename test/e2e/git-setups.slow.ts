import { execFileSync, spawnSync } from 'node:child_process';
import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { answer, FIX, project } from './project.ts';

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

describe.skipIf(!process.env.NEW_GIT)('a repository with reftable and SHA-256 (needs NEW_GIT)', () => {
  it.for([[[]], [['--worktree']]])('takes a work from its run %j to the prune', async ([flags], test) => {
    const repo = project(test);
    repo.env.PATH = `${dirname(process.env.NEW_GIT)}:${repo.env.PATH}`;
    sh(
      repo,
      'rm -rf .git; git init -qb main --ref-format=reftable --object-format=sha256; git add -A; git commit -qm Start',
    );
    await repo.create();
    await repo.ok('work', 'run', 'w', ...flags);
    await repo.ok('branch', 'merge', 'w');
    await repo.ok('work', 'archive', 'w');
    await repo.ok('work', 'prune');
    expect([repo.git('show', 'main:answer.txt'), repo.status()]).toEqual(['42', []]);
  });
});

describe('with commit.gpgSign on', () => {
  const KEYS = {
    ssh: `ssh-keygen -q -t ed25519 -N '' -f ~/key; echo "* $(cat ~/key.pub)" >~/signers
      git config gpg.format ssh; git config gpg.ssh.allowedSignersFile ~/signers; git config user.signingKey '~/key'`,
    gpg: `gpg -q --batch --passphrase '' --quick-generate-key 'Signer <signer@example.com>' ed25519
      git config user.signingKey signer@example.com`,
  };

  it.for(['ssh', 'gpg'])('a merge that %s cannot sign changes nothing, and lands signed later', async (kind, test) => {
    const repo = project(test);
    test.onTestFinished(() => void (kind === 'gpg' && sh(repo, 'gpgconf --kill gpg-agent')));
    const before = repo.git('rev-parse', 'main');
    sh(repo, `${KEYS[kind]}; git config commit.gpgSign true`);
    await repo.create();
    await repo.ok('work', 'run', 'w');

    const key = repo.git('config', 'user.signingKey');
    repo.git('config', 'user.signingKey', '/no/such/key');
    const { issues } = await repo.assay('branch', 'merge', 'w');
    expect(issues[0]).toMatchObject({ code: 'git_failed', message: expect.stringContaining('could not be signed') });
    expect(repo.git('rev-parse', 'main')).toBe(before);

    repo.git('config', 'user.signingKey', key);
    await repo.ok('branch', 'merge', 'w');
    await repo.ok('work', 'archive', 'w');
    expect(repo.git('log', '--first-parent', '--format=%G?', `${before}..main`)).toMatch(/^G(\nG)*$/);
    expect([repo.read('answer.txt'), repo.status()]).toEqual(['42\n', []]);
  });
});

describe.skipIf(spawnSync('git-crypt', ['--version']).status !== 0)('a git-crypt repository', () => {
  const PASSWORD = 'k3Yv9-quiet-Harbour';
  const SETTINGS = `DB_PASSWORD=${PASSWORD}\nlevel=1\n1\n2\n3\nsize=S\n`;
  const published = (repo) => sh(repo, 'git rev-list --objects --branches | cut -c-40 | git cat-file --batch');
  async function vault(test, executor) {
    const repo = project(test, { executor, files: { 'check.sh': 'head -n1 vault/settings; grep -qx 42 answer.txt' } });
    repo.write({ '.gitattributes': 'vault/** filter=git-crypt diff=git-crypt\n', 'vault/settings': SETTINGS });
    sh(repo, 'git-crypt init; git add -A; git commit -qm Vault');
    await repo.create();
    return repo;
  }

  it('shows the reviewer the change, merges it with the base, and publishes no secret', async (test) => {
    const summary = answer({ status: 'complete', summary: `It was ${PASSWORD}.` });
    const repo = await vault(test, [`${FIX}; echo shape=O >>vault/settings; ${summary}`]);
    await repo.ok('work', 'run', 'w', '--worktree');
    expect(repo.prompts('reviewer')[0]).toContain('+shape=O');

    repo.commit({ 'vault/settings': SETTINGS.replace('level=1', 'level=2') });
    await repo.ok('branch', 'merge', 'w');
    await repo.ok('work', 'archive', 'w');
    expect(repo.read('vault/settings')).toBe(`${SETTINGS.replace('level=1', 'level=2')}shape=O\n`);
    expect(published(repo)).not.toMatch(new RegExp(`${PASSWORD}|shape=O|level=`));
  });

  it('commits nothing once the filter is taken off a file, and goes on when it is back', async (test) => {
    const repo = await vault(test, [`${FIX}; : >.gitattributes; echo shape=O >>vault/settings`]);
    expect((await repo.assay('work', 'run', 'w')).codes).toEqual(['guard_failed']);
    expect(published(repo)).not.toContain(PASSWORD);
    repo.git('checkout', 'main', '--', '.gitattributes');
    await repo.ok('work', 'resume', 'w');
    await repo.ok('branch', 'merge', 'w');
    expect(repo.read('vault/settings')).toBe(`${SETTINGS}shape=O\n`);
  });

  it('takes other work while it is locked', async (test) => {
    const repo = await vault(test, [FIX]);
    sh(repo, 'git-crypt lock --force');
    await repo.ok('work', 'run', 'w', '--worktree');
    await repo.ok('branch', 'merge', 'w');
    expect(repo.read('vault/settings')).toContain('GITCRYPT');
  });
});
