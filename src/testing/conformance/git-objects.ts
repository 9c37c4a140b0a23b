import assert from 'node:assert/strict';
import * as Effect from 'effect/Effect';
import { pathsOf, revert } from '../../core/tree.ts';
import { editsOf } from '../writes.ts';
import { type GitCase, gitCase } from './git-case.ts';

export const objectCases: ReadonlyArray<GitCase> = [
  gitCase('sets, lists, resolves and deletes refs', function* ({ git, seed }) {
    const base = yield* seed({ a: '1' });
    yield* git.setRef('refs/assay/w/tree', yield* git.treeOf(base));
    for (const ref of ['refs/assay/w/commit', 'refs/assay/w2/commit']) yield* git.setRef(ref, base);
    assert.deepEqual(yield* git.refs('refs/assay/w/'), ['refs/assay/w/commit', 'refs/assay/w/tree']);
    const names = ['refs/assay/w/commit', base, 'refs/assay/w/tree', 'refs/heads/no', '1'.repeat(base.length), '--all'];
    assert.deepEqual(yield* Effect.forEach(names, git.resolve), [base, base, null, null, null, null]);
    for (const ref of ['refs/assay/w/commit', 'refs/assay/never']) yield* git.setRef(ref, null);
    assert.deepEqual(yield* git.refs('refs/assay/'), ['refs/assay/w/tree', 'refs/assay/w2/commit']);
    assert.equal((yield* Effect.flip(git.setRef('refs/heads/main/below', base))).code, 'git_failed');
  }),

  gitCase('moves a ref only from where it is', function* ({ git, seed, commitOn }) {
    const base = yield* seed({ a: '1' });
    const next = yield* commitOn(base, { a: '2' });
    const ref = 'refs/heads/topic';
    assert.equal(yield* git.moveRef(ref, base, next), false);
    assert.equal(yield* git.moveRef(ref, null, base), true);
    assert.equal(yield* git.moveRef(ref, null, next), false);
    assert.equal(yield* git.moveRef(ref, next, next), false);
    assert.equal(yield* git.resolve(ref), base);
    assert.equal(yield* git.moveRef(ref, base, next), true);
    assert.equal(yield* git.resolve(ref), next);
  }),

  gitCase('knows a branch name', function* ({ git }) {
    for (const name of ['main', 'assay/fix-1', 'é/v1.2']) assert.equal(yield* git.isValidBranch(name), true, name);
    for (const name of ['', '-f', 'HEAD', '@', 'a b', 'a..b', 'a/', 'a.lock', 'a/.b', '@{-1}', 'a:b', 'a\0']) {
      assert.equal(yield* git.isValidBranch(name), false, name);
    }
  }),

  gitCase('lists and reads a tree or a commit', function* ({ git, seed }) {
    const base = yield* seed({ 'a/b/c': 'deep', 'a/é "x"\n*': 'héllo\r\n', 'a.txt': '' });
    assert.deepEqual(pathsOf(yield* git.files(base)), ['a.txt', 'a/b/c', 'a/é "x"\n*']);
    const children = yield* git.children(yield* git.treeOf(base), ['a', 'missing', 'a.txt', '']);
    assert.deepEqual(
      children.map(({ path, mode }) => `${mode} ${path}`),
      ['040000 a', '100644 a.txt', '040000 a/b', '100644 a/é "x"\n*'],
    );
    const paths = ['no\nsuch', 'a/é "x"\n*', 'a', '../a', 'a.txt'];
    assert.deepEqual(yield* git.read(base, paths), [null, 'héllo\r\n', null, null, '']);
    assert.equal((yield* Effect.flip(git.read('1'.repeat(base.length), ['a']))).code, 'git_failed');
  }),

  gitCase('applies edits in order, and lets empty folders vanish', function* ({ git, seed, inTree }) {
    const base = yield* seed({ 'gone/deep/x': '1', file: '2', 'folder/x': '3', 'lib/y': '4' });
    const lib = (yield* git.children(base, [''])).filter(({ path }) => path === 'lib');
    const tree = yield* git.edit(base, [
      ...editsOf({ 'gone/deep/x': null, missing: null, 'file/"in"\n\\é': 'a\r\n', folder: 'b', lib: null }),
      ...lib.map((entry) => ({ ...entry, path: 'moved' })),
      { path: 'moved/run', content: Uint8Array.of(99), executable: true },
    ]);
    assert.deepEqual(yield* inTree(tree), { 'file/"in"\n\\é': 'a\r\n', folder: 'b', 'moved/run': 'c', 'moved/y': '4' });
    assert.equal((yield* git.files(tree)).find(({ path }) => path === 'moved/run')?.mode, '100755');
    assert.deepEqual(pathsOf(yield* git.children(tree, [''])), ['file', 'folder', 'moved']);
    const empty = yield* git.edit(tree, editsOf({ file: null, folder: null, moved: null }));
    assert.deepEqual(yield* inTree(empty), {});
    assert.deepEqual(yield* inTree(yield* git.edit(empty, editsOf({ a: '1' }))), { a: '1' });
    assert.equal(yield* git.edit(base, []), yield* git.treeOf(base));
    assert.deepEqual(yield* git.refs('refs/'), ['refs/heads/main']);
  }),

  gitCase('refuses a path that leaves the tree', function* ({ git, seed, checkout }) {
    const base = yield* seed({ a: '1' });
    for (const path of ['', '../x', '/x', 'a//b', '.git/config']) {
      assert.equal((yield* Effect.flip(git.edit(base, [{ path, content: '' }]))).code, 'invalid_input');
      assert.equal((yield* Effect.flip(git.restore(checkout, base, [path]))).code, 'invalid_input');
    }
  }),

  gitCase('gives changes that can be reverted, and their diff', function* ({ git, seed, commitOn }) {
    const base = yield* seed({ edited: 'same\nold\n', 'from/é': 'moved\n', kept: '' });
    const next = yield* commitOn(base, { edited: 'same\nnew\n', 'from/é': null, 'to/é': 'moved\n' });
    const changes = yield* git.changes(base, next);
    assert.deepEqual(
      changes.map(({ path, before, after }) => `${path} ${before !== null} ${after !== null}`),
      ['edited true true', 'from/é true false', 'to/é false true'],
    );
    assert.equal(yield* git.edit(next, changes.map(revert)), yield* git.treeOf(base));
    const whole = yield* git.diff(base, next);
    assert.ok(whole.includes('--- a/edited\n+++ b/edited\n@@ -1,2 +1,2 @@\n same\n-old\n+new\n'), whole);
    assert.ok(whole.includes('--- /dev/null\n+++ b/to/é\n@@ -0,0 +1 @@\n+moved\n'), whole);
    assert.deepEqual((yield* git.diff(base, next, ['to', '*'])).match(/^diff .*/gm), ['diff --git a/to/é b/to/é']);
    assert.equal(yield* git.diff(base, next, []), '');
  }),

  gitCase('follows ancestry, and history along first parents', function* ({ git, seed, commitOn }) {
    assert.equal(yield* git.hasIdentity, true);
    const base = yield* seed({ 'doc/a': '1', other: '1' });
    const side = yield* commitOn(base, { 'doc/a': '2' });
    const main = yield* commitOn(base, { other: '2' });
    const { tree } = yield* git.merge(main, side);
    const merged = yield* git.commit({ tree, parents: [main, side], message: 'Merge' });
    assert.deepEqual(yield* git.history(merged, 'doc'), [merged, base]);
    assert.deepEqual(yield* git.history(merged, 'missing'), []);
    assert.equal(yield* git.isAncestor(side, merged), true);
    assert.equal(yield* git.isAncestor(side, side), true);
    assert.equal(yield* git.isAncestor(side, main), false);
    assert.equal(yield* git.isAncestor('1'.repeat(base.length), main), false);
  }),

  gitCase('merges, with markers in conflicts', function* ({ git, seed, commitOn, inTree }) {
    const base = yield* seed({ both: 'base\n', ours: 'a\n', theirs: 'b\n', dropped: 'c\n' });
    const ours = yield* commitOn(base, { both: 'left\n', ours: 'A\n', dropped: null });
    const theirs = yield* commitOn(base, { both: 'right\n', theirs: null, dropped: 'C\n' });
    const { tree, conflicts } = yield* git.merge(ours, theirs);
    assert.deepEqual(conflicts, ['both', 'dropped']);
    assert.deepEqual(yield* inTree(tree), {
      both: `<<<<<<< ${ours}\nleft\n=======\nright\n>>>>>>> ${theirs}\n`,
      dropped: 'C\n',
      ours: 'A\n',
    });
    assert.deepEqual(yield* git.merge(base, ours), { tree: yield* git.treeOf(ours), conflicts: [] });
    assert.equal((yield* Effect.flip(git.merge(ours, '1'.repeat(base.length)))).code, 'git_failed');
  }),

  gitCase('searches a tree, reads blobs, and applies its ignore rules to any path', function* ({ git, seed }) {
    const base = yield* seed({
      '.gitignore': 'local/\n*.key\n',
      'a/.gitignore': '!ok.key\n',
      'a/b': 'x one-two x',
      c: '',
    });
    assert.deepEqual(yield* git.holding(base, ['three-four', 'one-two', 'one.two']), ['one-two']);
    const paths = [':x.key', 'a/ok.key', 'local/deep/db', 'other'];
    assert.deepEqual(yield* git.ignoredBy(base, paths), [':x.key', 'local/deep/db']);
    const ids = (yield* git.files(base)).slice(2).map(({ id }) => id);
    const texts: string[] = [];
    yield* git.eachBlob(['1'.repeat(base.length), ...ids.toReversed()], (_, content) =>
      Effect.sync(() => void texts.push(new TextDecoder().decode(content))),
    );
    assert.deepEqual(texts, ['', 'x one-two x']);
  }),

  gitCase('lists the commits that a base lacks, parents first', function* ({ git, seed, commitOn }) {
    const base = yield* seed({ a: '1' });
    const [ours, theirs] = [yield* commitOn(base, { a: '2' }), yield* commitOn(base, { b: '1' })];
    const tip = yield* git.commit({ tree: ours, parents: [ours, theirs], message: 'Merge\n\nBoth' });
    assert.deepEqual(yield* git.commitsSince(theirs, tip), [
      { id: ours, parents: [base], message: 'Change' },
      { id: tip, parents: [ours, theirs], message: 'Merge\n\nBoth' },
    ]);
  }),
];
