import { spawnSync } from 'node:child_process';
import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { sandbox } from './sandbox.ts';

const run = Effect.runPromise;
const hasLfs = spawnSync('git', ['lfs', 'version']).status === 0;

function roomOf(box, repo, env = {}) {
  const bench = box.open(repo, env);
  const room = `${bench.workspace}/room`;
  const base = box.sh(repo, 'git rev-parse HEAD');
  const sync = (tree = base) => run(bench.git.materialize(room, tree, base));
  return { ...bench, base, sync, inRoom: (script) => box.sh(`${room}/tree`, script) };
}

describe('a room', () => {
  it.each(['sha1', 'sha256'])('is a clean repository on top of a shallow %s clone', async (format) => {
    const box = sandbox();
    const script = 'echo 0 >a; git add a; git commit -qm First; echo 1 >a; ln -s a link';
    box.repository('origin', script, `--object-format=${format}`);
    box.sh(box.top, 'git -C origin tag v1; git clone -q --depth 1 "file://$PWD/origin" "my répo"');
    const { git, base, sync, inRoom, checkout } = roomOf(box, `${box.top}/my répo`);
    const tree = await run(git.edit(await run(git.snapshot(checkout, [])), [{ path: 'd/b', content: '2' }]));
    expect((await run(git.children(tree, ['d']))).map(({ id }) => id.length)).toEqual([base.length]);
    await sync(tree);
    expect(inRoom('git status --porcelain; git remote; git rev-parse HEAD^{tree} HEAD^')).toBe(`${tree}\n${base}`);
    expect(inRoom('git rev-list --count HEAD; git describe --tags --abbrev=0; readlink link')).toBe('2\nv1\na');
  });

  it('recovers from whatever a check did to it', async () => {
    const box = sandbox();
    const { sync, inRoom } = roomOf(box, box.repository('repo', 'mkdir d; printf 1 | tee a d/b'));
    await sync();
    for (const damage of [
      'printf 2 >a; chmod +x d/b; git commit -qam Mine',
      'rm -rf .git; echo junk >.git',
      'git update-index --assume-unchanged a; git config core.bare true; printf 3 >a',
      'mv d ../moved; ln -s ../moved d; ln -sf ../moved/b a',
      'echo junk >../sync/index; printf 4 >a',
      'cd ..; rm -rf tree; ln -s moved tree',
    ]) {
      inRoom(damage);
      expect(await sync(), damage).toEqual([]);
      expect(inRoom('git status --porcelain; find . -type l -o -name b -perm -100; cat a d/b'), damage).toBe('11');
    }
    inRoom('git init -q deps/cloned; touch deps/cloned/x; ln -s d link; mkdir empty');
    expect(await sync()).toEqual(['deps/cloned/.git', 'deps/cloned/x', 'empty/', 'link']);
    expect(inRoom('ls -A ../moved')).toBe('b');
  });

  it('writes a few changed files over whatever a check left in their place', async () => {
    const box = sandbox();
    const { base, commitOn, sync, inRoom } = roomOf(box, box.repository('repo', 'mkdir d; printf 1 | tee a d/b d/c'));
    const next = await run(commitOn(base, { 'd/b': '2', 'e/new': '3' }));
    for (const damage of [
      'printf 9 >a',
      'mkdir e; printf 9 >e/new',
      'rm d/b; mkdir -p d/b/x e/new/x; touch d/b/x/y e/new/x/y',
      'mv d ../moved; ln -s ../moved d; ln -s ../moved e',
    ]) {
      await sync();
      inRoom(damage);
      expect(await sync(next), damage).toEqual([]);
      expect(inRoom('git status --porcelain; find . -type l; cat a d/b d/c e/new'), damage).toBe('1213');
    }
    expect(inRoom('ls ../moved; cat ../moved/b')).toBe('b\nc\n1');
  });

  it('recovers from a damaged index that git rejects before it has listed the tags', async () => {
    const box = sandbox();
    box.sh(
      box.top,
      `mkdir bin; printf '#!/bin/sh\\ncase "$*" in *refs/tags/*) sleep 0.5;; esac\\nexec %s "$@"\\n' "$(command -v git)" >bin/git
      chmod +x bin/git`,
    );
    const repo = box.repository('repo', 'printf 1 >a');
    const { sync, inRoom } = roomOf(box, repo, { PATH: `${box.top}/bin:${box.env.PATH}` });
    await sync();
    inRoom('echo junk >../sync/index; printf 2 >a');
    expect(await sync()).toEqual([]);
    expect(inRoom('cat a')).toBe('1');
  });

  it("follows the user's filters and line endings, also when they change", async () => {
    const box = sandbox();
    const script = `git config filter.up.smudge 'tr "a-z" A-Z'; git config filter.up.clean 'tr A-Z a-z'
      mkdir .git/info; echo 'loud filter=up' >.git/info/attributes; echo hi | tee loud plain`;
    const repo = box.repository('repo', script);
    const { base, commitOn, sync, inRoom } = roomOf(box, repo);
    const shown = () => inRoom('touch loud plain; git status --porcelain; cat loud plain; echo .');
    await sync();
    expect(shown()).toBe('HI\nhi\n.');
    await sync(await run(commitOn(base, { '.gitattributes': 'plain eol=crlf\n' })));
    expect(shown()).toBe('HI\nhi\r\n.');
    box.sh(repo, 'git config core.autocrlf true');
    await sync();
    expect(shown()).toBe('HI\r\nhi\r\n.');
  });
});

describe('content from outside the tree', () => {
  it('comes from local submodule repositories, at any depth', async () => {
    const box = sandbox();
    box.repository('inner', 'printf deep >x');
    box.repository('lib', 'printf 1 >y; git submodule -q add ../inner');
    const script = `git submodule -q add --name named ../lib 'my lib'; git submodule -q update --init --recursive
      git submodule -q add ../inner absent`;
    const repo = box.repository('repo', script);
    box.sh(repo, 'git submodule -q deinit -f absent; rm -rf .git/modules/absent ../lib ../inner; git branch topic');
    const { git, workspace, base, sync, inRoom } = roomOf(box, repo);
    const show = "git status --porcelain; cat 'my lib/y' 'my lib/inner/x'; ls absent";

    await run(git.addCheckout(`${workspace}/w`, 'topic'));
    expect(box.sh(`${workspace}/w`, show)).toBe('1deep');
    expect(await run(git.snapshot(`${workspace}/w`, []))).toBe(await run(git.treeOf(base)));
    await sync();
    inRoom("printf 2 | tee 'my lib/y' 'my lib/inner/extra'");
    expect(await sync()).toEqual(['my lib/inner/extra']);
    inRoom("rm 'my lib/inner/extra'");
    expect(inRoom(show)).toBe('1deep');

    box.sh(`${workspace}/w/my lib`, 'printf 3 >y; git commit -qam Moved');
    const moved = await run(git.snapshot(`${workspace}/w`, []));
    expect(await run(git.changes(base, moved))).toMatchObject([{ path: 'my lib', after: { mode: '160000' } }]);
    await sync(moved);
    expect(inRoom(show)).toBe('3deep');
    await run(git.restore(`${workspace}/w`, base, ['my lib']));
    expect(box.sh(`${workspace}/w`, show)).toBe('1deep');

    const inside = box.open(`${repo}/my lib`, {}, `${repo}/.git/modules/named/assay`);
    expect(await run(inside.git.checkouts)).toMatchObject([{ path: `${repo}/my lib` }]);
  });

  it.runIf(hasLfs)('comes from the local LFS store, and stays a pointer if it is not there', async () => {
    const box = sandbox();
    const script = "git lfs install --skip-repo; git lfs track '*.bin'; printf large >here.bin; printf other >gone.bin";
    const repo = box.repository('my répo', script);
    box.sh(repo, 'git branch topic; rm gone.bin $(grep -rl other .git/lfs/objects)');
    const { git, workspace, base, sync, inRoom } = roomOf(box, repo);
    await sync();
    await run(git.addCheckout(`${workspace}/w`, 'topic'));
    const show = 'git status --porcelain; cat here.bin; head -c 7 gone.bin';
    expect([inRoom(show), box.sh(`${workspace}/w`, show)]).toEqual(['largeversion', 'largeversion']);
    expect(await run(git.snapshot(`${workspace}/w`, []))).toBe(await run(git.treeOf(base)));
  });
});
