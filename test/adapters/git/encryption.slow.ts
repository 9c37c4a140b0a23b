import { spawnSync } from 'node:child_process';
import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { sandbox } from './sandbox.ts';

const run = Effect.runPromise;
const hasGitCrypt = spawnSync('git-crypt', ['--version']).status === 0;
const TEXT = 'colour=blue\n1\n2\n3\n4\nsize=small\n';

const OPENSSL = 'openssl enc -a -aes-256-cbc -md sha256 -pass "file:$(git rev-parse --git-dir)/crypt/key" 2>/dev/null';

/** Each sets a filter up, and gives its name. */
const FILTERS = {
  'git-crypt': ['git-crypt init', 'git-crypt'],
  'git-crypt with a named key': ['git-crypt init -k ops', 'git-crypt-ops'],
  // Like transcrypt, it has a merge driver that would leave plain text.
  OpenSSL: [
    `mkdir .git/crypt; echo password >.git/crypt/key
    git config filter.crypt.clean '{ printf "U2FsdGVk\\n"; ${OPENSSL} -nosalt; }'
    git config filter.crypt.smudge 'sed 1d | ${OPENSSL} -d -nosalt'
    git config filter.crypt.required true
    git config merge.crypt.driver 'echo colour=blue | tee %A >driven; false'`,
    'crypt',
  ],
};

function vault([setUp, filter] = FILTERS['git-crypt']) {
  const box = sandbox();
  const rule = `echo 'vault/** filter=${filter} merge=${filter}' >.gitattributes`;
  const repo = box.repository('repo', `${setUp}\n${rule}; mkdir vault; printf '${TEXT}' >vault/settings`);
  const sh = (script, at = repo) => box.sh(at, script);
  const bench = box.open(repo);
  const base = sh('git rev-parse HEAD');
  return {
    ...bench,
    box,
    sh,
    base,
    commitDisk: Effect.flatMap(bench.git.snapshot(repo, []), (tree) =>
      bench.git.commit({ tree, parents: [base], message: 'Change' }),
    ),
    plainObjects: () => Number(sh('git cat-file --batch-all-objects --batch | grep -ac colour= || true')),
  };
}

describe.skipIf(!hasGitCrypt).each(Object.entries(FILTERS))('files encrypted by %s', (_, filter) => {
  it('are plain text in a worktree and a room, where git can be used too', async () => {
    const { git, workspace, sh, base, plainObjects } = vault(filter);
    sh('git branch topic');
    await run(git.addCheckout(`${workspace}/w`, 'topic'));
    expect(sh('echo more >>vault/settings; git status --short', `${workspace}/w`)).toBe(' M vault/settings');
    const tree = await run(git.snapshot(`${workspace}/w`, []));
    await run(git.materialize(`${workspace}/room`, tree, base));
    const inRoom = 'touch -t 200001010000 vault/settings; git status --short; cat vault/settings';
    expect(sh(inRoom, `${workspace}/room/tree`)).toBe(`${TEXT}more`);
    expect(sh('git worktree list')).not.toContain('locked');

    await run(git.removeCheckout(`${workspace}/w`));
    expect(sh('rm vault/settings; git checkout -q vault; cat vault/settings')).toBe(TEXT.trim());
    expect(plainObjects()).toBe(0);
  });

  it('are read and edited as plain text, and shown in a diff only on request', async () => {
    const { git, base, commitOn, inTree, plainObjects } = vault(filter);
    const next = await run(
      commitOn(base, { 'vault/settings': `${TEXT}more\n`, 'vault/new': 'colour=red\n', a: '1\n' }),
    );
    expect(await run(inTree(next))).toMatchObject({ 'vault/settings': `${TEXT}more\n`, 'vault/new': 'colour=red\n' });
    expect(await run(git.encrypted(next))).toEqual(['vault/new', 'vault/settings']);
    expect(await run(git.diff(base, next))).not.toMatch(/colour|more/);
    const diff = await run(git.diff(base, next, undefined, { decrypt: true }));
    expect(diff.match(/^\+\w.*/gm)).toEqual(['+1', '+colour=red', '+more']);
    expect(plainObjects()).toBe(0);
  });

  it('are merged line by line, and stay encrypted with their conflicts', async () => {
    const { git, base, commitOn, plainObjects, sh } = vault(filter);
    const change = (from, to) => run(commitOn(base, { 'vault/settings': TEXT.replace(from, to) }));
    const ours = await change('blue', 'red');
    const clean = await run(git.merge(ours, await change('small', 'large')));
    expect(clean.conflicts).toEqual([]);
    expect(await run(git.read(clean.tree, ['vault/settings']))).toEqual(['colour=red\n1\n2\n3\n4\nsize=large\n']);

    const torn = await run(git.merge(ours, await change('blue', 'green')));
    expect(torn.conflicts).toEqual(['vault/settings']);
    expect((await run(git.read(torn.tree, torn.conflicts)))[0]).toMatch(/^<{7} ours\ncolour=red\n={7}\ncolour=green\n/);
    expect([plainObjects(), sh('git status --short')]).toEqual([0, '']);
  });
});

describe.skipIf(!hasGitCrypt)('a commit in a git-crypt repository', () => {
  it.for([
    ['its filter was taken away', ': >.gitattributes; echo more >>vault/settings', 'vault/settings'],
    ['it was moved out', 'mv vault/settings settings', 'settings'],
    ['it was copied out', 'cp vault/settings copy', 'copy'],
    ['it was written while locked', 'git-crypt lock; echo colour=red >vault/settings', 'vault/settings'],
    ['it was added while locked', 'git-crypt lock; echo colour=red >vault/new', 'vault/new'],
  ])('refuses a file that is plain because %s', async ([, script, path]) => {
    const { sh, commitDisk } = vault();
    sh(script);
    expect(await run(Effect.flip(commitDisk))).toMatchObject({
      code: 'guard_failed',
      message: expect.stringContaining(`: ${path}.`),
    });
  });

  it.for([
    'mv vault/settings vault/renamed',
    'rm -r vault .gitattributes',
    ': >vault/settings',
    'git-crypt lock; echo 1 >a',
  ])('takes `%s`', async (script) => {
    const { git, base, sh, commitDisk, plainObjects } = vault();
    sh(script);
    expect(await run(git.changes(base, await run(commitDisk)))).not.toEqual([]);
    expect(plainObjects()).toBe(0);
  });

  it('takes a file that the base has stopped encrypting', async () => {
    const { git, base, sh, commitOn } = vault();
    const ours = await run(commitOn(base, { a: '1\n' }));
    const theirs = sh(': >.gitattributes; git add --renormalize .; git commit -qm Open; git rev-parse HEAD');
    const { tree } = await run(git.merge(ours, theirs));
    const commit = await run(git.commit({ tree, parents: [ours, theirs], message: 'Merge' }));
    expect(sh(`git show ${commit}:vault/settings`)).toBe(TEXT.trim());
  });
});

describe.skipIf(!hasGitCrypt)('a room in a git-crypt repository', () => {
  it('follows locking, and an unlocking in one worktree alone', async () => {
    const { git, box, base, workspace, sh } = vault();
    const firstWord = async (service) => {
      await run(service.materialize(`${workspace}/room`, base, base));
      return sh("head -c 9 vault/settings | tr -d '\\0'", `${workspace}/room/tree`);
    };
    expect(await firstWord(git)).toBe('colour=bl');
    sh('git-crypt export-key ../key; git-crypt lock');
    expect(await firstWord(git)).toBe('GITCRYPT');
    sh('git worktree add -q ../mine; cd ../mine; git-crypt unlock ../key');
    expect(await firstWord(box.open(`${box.top}/mine`, {}, `${box.top}/repo/.git/assay`).git)).toBe('colour=bl');
  });
});
