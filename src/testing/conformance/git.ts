import assert from 'node:assert/strict';
import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import { pathsOf, revert } from '../../core/tree.ts';
import { Files, type FilesService } from '../../services/files.ts';
import { Git, type GitService } from '../../services/git.ts';
import { Project, type ProjectLocation } from '../../services/project.ts';
import { editsOf, filesAt, firstCommit, readAll, type Writes, writeAll } from '../writes.ts';
import { type ConformanceCase, casesOf } from './case.ts';

type Step<A> = Effect.Effect<A, unknown>;

interface GitBench extends ProjectLocation {
  readonly git: GitService;
  readonly files: FilesService;
  /** Changes files on disk, in the project's checkout unless another folder is given. */
  readonly write: (contents: Writes, folder?: string) => Step<void>;
  /** Writes the files and makes the first commit of `main`. */
  readonly seed: (contents: Writes) => Step<string>;
  /** A commit on top of `parent`, on no branch. */
  readonly commitOn: (parent: string, contents: Writes) => Step<string>;
  readonly inTree: (tree: string) => Step<Writes>;
  readonly onDisk: (folder: string) => Step<Writes>;
}

function benchOf(context: Context.Context<Git | Files | Project>): GitBench {
  const [git, files, project] = [Context.get(context, Git), Context.get(context, Files), Context.get(context, Project)];
  return {
    ...project,
    git,
    files,
    write: (contents, folder = project.checkout) => Effect.provide(writeAll(folder, contents), context),
    seed: (contents) => Effect.provide(firstCommit(contents), context),
    commitOn: (parent, contents) =>
      Effect.flatMap(git.edit(parent, editsOf(contents)), (tree) =>
        git.commit({ tree, parents: [parent], message: 'Change' }),
      ),
    inTree: (tree) => filesAt(git, tree),
    onDisk: (folder) => Effect.provide(readAll(folder), context),
  };
}

export const gitBench: Effect.Effect<GitBench, never, Git | Files | Project> = Effect.contextWith(benchOf);

const gitCase = casesOf(gitBench);

/** Each case needs an empty repository of its own on branch `main`, a git identity, and an empty workspace. */
export const gitConformance: ReadonlyArray<ConformanceCase<Git | Files | Project>> = [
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

  gitCase("reads a commit's message, and signs nothing without a key", function* ({ git, seed }) {
    const base = yield* seed({ a: '1' });
    const message = 'Añadir\n\nWhy.\n\nAssay-Work: w';
    assert.equal(yield* git.messageOf(yield* git.commit({ tree: base, parents: [base], message })), message);
    assert.equal(yield* git.sign('text'), null);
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
    assert.equal(yield* git.mergeBase(side, main), base);
    assert.deepEqual([yield* git.fullName('main'), yield* git.fullName(side)], ['refs/heads/main', null]);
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
    const last = yield* git.commit({ tree: tip, parents: [tip], message: 'Last\n\nWhy' });
    const [newest, ...older] = yield* git.recentCommits(last, 3);
    assert.deepEqual([newest?.parents, newest?.message], [[tip], 'Last\n\nWhy']);
    assert.deepEqual(
      older.map(({ parents }) => parents.length < 2),
      [true, true],
    );
  }),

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
    const apart = {
      tree: yield* git.snapshot(checkout, ['new.txt']),
      ignored: yield* git.ignored(checkout),
      nested: [],
    };
    assert.deepEqual(yield* git.survey(checkout, ['new.txt']), apart);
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
