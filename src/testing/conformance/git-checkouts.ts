import assert from 'node:assert/strict';
import * as Effect from 'effect/Effect';
import { type GitCase, gitCase } from './git-case.ts';

export const checkoutCases: ReadonlyArray<GitCase> = [
  gitCase('starts on a branch with no commit', function* ({ git, checkout, seed, inTree }) {
    assert.deepEqual(yield* git.head(checkout), { branch: 'main', commit: null, operation: null });
    assert.deepEqual(yield* inTree(yield* git.snapshot(checkout, ['notes'])), {});
    const commit = yield* seed({ a: '1' });
    assert.deepEqual(yield* git.head(checkout), { branch: 'main', commit, operation: null });
  }),

  gitCase('snapshots edits, deletions, and files that swap with folders', function* (bench) {
    const { git, checkout, seed, write, inTree } = bench;
    const start = { edited: '1', gone: '1', file: '1', 'folder/x': '1' };
    const base = yield* seed(start);
    yield* write({ edited: '2', gone: null, file: null, 'file/x': '2', folder: '2', 'new é': '2' });
    const expected = { edited: '2', 'file/x': '2', folder: '2', 'new é': '2' };
    assert.deepEqual(yield* inTree(yield* git.snapshot(checkout, [])), expected);
    assert.deepEqual(yield* inTree(yield* git.snapshot(checkout, [])), expected);
    yield* write({ folder: null, 'new é': null });
    yield* write(start);
    assert.equal(yield* git.snapshot(checkout, []), yield* git.treeOf(base));
  }),

  gitCase('ignores only what is not tracked', function* ({ git, checkout, seed, write, inTree }) {
    yield* seed({ 'tracked.log': '1' });
    yield* write({ 'late.log': '1' });
    assert.equal((yield* inTree(yield* git.snapshot(checkout, [])))['late.log'], '1');
    const kept = {
      '.gitignore': '# built\n*.log\n!keep.log\n/top\nout/\n',
      'sub/.gitignore': 'local\r\n',
      'tracked.log': '2',
      'keep.log': '',
      'sub/top': '',
      out: '',
      local: '',
    };
    yield* write({ ...kept, top: '', 'sub/out/keep.log': '', 'sub/deep/local': '', 'sub/x.log': '' });
    assert.deepEqual(yield* inTree(yield* git.snapshot(checkout, [])), kept);
  }),

  gitCase('lists what is ignored, and a folder that is ignored whole as one path', function* (bench) {
    const { git, checkout, seed, write } = bench;
    yield* seed({ 'out/tracked': '1' });
    yield* write({ '.gitignore': '*.log\nout/\nlocal/\n', 'new.txt': '' });
    yield* write({ 'local/a': '', 'local/deep/b': '', 'logs/x.log': '', 'out/built': '' });
    assert.deepEqual(yield* git.ignored(checkout), ['local/', 'logs/x.log', 'out/built']);
    assert.deepEqual([yield* git.staged(checkout), yield* git.nested(checkout, [])], [[], []]);
  }),

  gitCase('lists stashes, the newest first', function* ({ git, seed, commitOn }) {
    const base = yield* seed({ a: '1' });
    assert.deepEqual(yield* git.stashes, []);
    const older = { commit: yield* commitOn(base, { a: '2' }), parents: [base], message: 'On main: one' };
    const newer = { commit: yield* commitOn(base, { a: '3' }), parents: [base], message: 'On main: é' };
    yield* Effect.forEach([older, newer], git.storeStash);
    assert.deepEqual(yield* git.stashes, [newer, older]);
  }),

  gitCase('takes what it is told to leave from HEAD', function* ({ git, checkout, seed, write, inTree }) {
    yield* seed({ 'é/a': '1', 'é/b': '1', one: '1' });
    yield* write({ 'é/a': '2', 'é/b': null, 'é/c': '2', é2: '2', one: '2' });
    for (let round = 0; round < 2; round++) {
      const left = yield* git.snapshot(checkout, ['é', 'one']);
      assert.deepEqual(yield* inTree(left), { 'é/a': '1', 'é/b': '1', é2: '2', one: '1' });
      assert.deepEqual(yield* inTree(yield* git.snapshot(checkout, [])), { 'é/a': '2', 'é/c': '2', é2: '2', one: '2' });
    }
  }),

  gitCase('moves HEAD without touching a file', function* ({ git, checkout, seed, commitOn, onDisk, inTree }) {
    const commit = yield* commitOn(yield* seed({ a: '1' }), { a: '2', b: '2' });
    yield* git.setRef('refs/heads/assay/topic', commit);
    yield* git.setHead(checkout, 'assay/topic');
    assert.deepEqual(yield* inTree(yield* git.snapshot(checkout, ['b'])), { a: '1', b: '2' });
    yield* git.resetIndex(checkout);
    assert.deepEqual(yield* git.head(checkout), { branch: 'assay/topic', commit, operation: null });
    assert.deepEqual(yield* onDisk(checkout), { a: '1' });
  }),

  gitCase('restores the named paths and no others', function* ({ git, checkout, seed, write, commitOn, onDisk }) {
    const base = yield* seed({ '.gitignore': '*.log', a: '1', other: '1', file: '1', 'folder/x': '1', 'doc/old': '1' });
    const target = yield* commitOn(base, { a: '2', 'file/x': '2', folder: '2', doc: null, 'doc/new': '2' });
    yield* write({ a: 'edited', other: 'edited', 'doc/extra': '', 'doc/kept.log': '', 'named.log': '' });
    for (let round = 0; round < 2; round++) {
      yield* git.restore(checkout, target, ['a', 'file', 'file/x', 'folder', 'folder/x', 'doc', 'named.log', '*']);
      const expected = { a: '2', other: 'edited', 'file/x': '2', folder: '2', 'doc/new': '2', 'doc/kept.log': '' };
      assert.deepEqual(yield* onDisk(checkout), { '.gitignore': '*.log', ...expected });
    }
  }),

  gitCase('adds, keeps, redoes and removes a checkout', function* (bench) {
    const { git, files, checkout, workspace, seed, write, onDisk, inTree } = bench;
    const path = `${workspace}/worktrees/one é`;
    yield* git.setRef('refs/heads/topic', yield* seed({ a: '1' }));
    for (const branch of ['main', 'missing']) {
      assert.equal((yield* Effect.flip(git.addCheckout(path, branch))).code, 'git_failed');
    }
    yield* git.addCheckout(path, 'topic');
    yield* write({ b: 'work' }, path);
    yield* git.addCheckout(path, 'topic');
    assert.deepEqual(yield* inTree(yield* git.snapshot(path, [])), { a: '1', b: 'work' });
    const main = { path: checkout, branch: 'main' };
    assert.deepEqual(yield* git.checkouts, [main, { path, branch: 'topic' }]);

    yield* files.remove([path]);
    assert.deepEqual(yield* git.checkouts, [main]);
    yield* git.addCheckout(path, 'topic');
    assert.deepEqual(yield* onDisk(path), { a: '1' });

    for (let round = 0; round < 2; round++) yield* git.removeCheckout(path);
    assert.deepEqual([yield* git.checkouts, yield* files.inspect([path])], [[main], [null]]);
    assert.equal((yield* Effect.flip(git.removeCheckout(checkout))).code, 'git_failed');
    assert.deepEqual(yield* onDisk(checkout), { a: '1' });
  }),

  gitCase('materializes over what checks left behind', function* (bench) {
    const { git, files, workspace, seed, write, commitOn, onDisk, inTree } = bench;
    const [room, folder] = [`${workspace}/room é`, `${workspace}/room é/tree`];
    const start = { '.gitignore': 'out/', same: '1', edited: '1', deleted: '1', file: '1', 'folder/x': '1', old: '1' };
    const base = yield* seed(start);
    assert.deepEqual(yield* git.materialize(room, base, base), []);
    assert.deepEqual(yield* onDisk(folder), start);

    const untouched = yield* files.inspect([`${folder}/same`]);
    const strays = { 'out/built': '', stray: '' };
    yield* write({ edited: '2', deleted: null, file: null, 'file/x': '', folder: '', ...strays }, folder);
    const next = yield* commitOn(base, { old: null, new: '2' });
    assert.deepEqual(yield* git.materialize(room, next, base), ['out/built', 'stray']);
    assert.deepEqual(yield* onDisk(folder), { ...(yield* inTree(next)), ...strays });
    assert.deepEqual(yield* files.inspect([`${folder}/same`]), untouched);
  }),
];
