import assert from 'node:assert/strict';
import * as Effect from 'effect/Effect';
import { Files, type FilesService } from '../../services/files.ts';
import { Project } from '../../services/project.ts';
import { type ConformanceCase, casesOf } from './case.ts';

const filesCase = casesOf(Effect.zipWith(Files, Project, (files, { workspace }) => ({ files, top: workspace })));

const textAt = (files: FilesService, path: string): Effect.Effect<string | null, unknown> =>
  Effect.map(files.read(path, 1024), (bytes) => bytes && new TextDecoder().decode(bytes));

/** Each case needs a `Project.workspace` of its own, empty or missing. */
export const filesConformance: ReadonlyArray<ConformanceCase<Files | Project>> = [
  filesCase('reads back text and bytes from folders that it made', function* ({ files, top }) {
    yield* files.write(`${top}/a/b/naïve.txt`, 'héllo\r\n');
    yield* files.write(`${top}/raw`, Uint8Array.of(0, 255, 10));
    assert.equal(yield* textAt(files, `${top}/a/b/naïve.txt`), 'héllo\r\n');
    assert.deepEqual([...((yield* files.read(`${top}/raw`, 3)) ?? [])], [0, 255, 10]);
  }),

  filesCase('follows what is no link to itself, and gives no false proof of a start', function* ({ files, top }) {
    yield* files.write(`${top}/part`, 'b');
    yield* files.write(`${top}/whole`, 'ab');
    assert.equal(yield* files.follow(`${top}/part`), `${top}/part`);
    assert.equal(yield* files.isStartOf(`${top}/part`, `${top}/whole`), false);
  }),

  filesCase('moves files and whole folders', function* ({ files, top }) {
    yield* files.write(`${top}/a/b/c`, '1');
    yield* files.write(`${top}/d`, '2');
    yield* files.move(`${top}/a`, `${top}/kept/a`);
    yield* files.move(`${top}/d`, `${top}/kept/deep/d`);
    assert.deepEqual(yield* files.list(top), ['kept/a/b/c', 'kept/deep/d']);
    assert.equal(yield* textAt(files, `${top}/kept/a/b/c`), '1');
  }),

  filesCase('finds nothing at a missing path or beneath a file', function* ({ files, top }) {
    yield* files.write(`${top}/file`, '');
    assert.equal(yield* textAt(files, `${top}/file`), '');
    for (const path of [`${top}/missing`, `${top}/file/below`]) {
      assert.equal(yield* files.read(path, 10), null);
      assert.deepEqual(yield* files.inspect([path]), [null]);
      assert.deepEqual(yield* files.list(path), []);
      assert.deepEqual(yield* files.children(path), []);
      yield* files.remove([path]);
    }
  }),

  filesCase('refuses to read one byte past the limit', function* ({ files, top }) {
    yield* files.write(`${top}/five`, '12345');
    assert.equal((yield* files.read(`${top}/five`, 5))?.length, 5);
    assert.equal((yield* Effect.flip(files.read(`${top}/five`, 4))).code, 'limit_exceeded');
  }),

  filesCase('fails to read a folder or to write beneath a file', function* ({ files, top }) {
    yield* files.write(`${top}/folder/file`, 'kept');
    assert.equal((yield* Effect.flip(files.read(`${top}/folder`, 10))).code, 'io_failed');
    assert.equal((yield* Effect.flip(files.write(`${top}/folder/file/below`, ''))).code, 'io_failed');
    assert.equal(yield* textAt(files, `${top}/folder/file`), 'kept');
  }),

  filesCase('replaces a whole folder with a file, and leaves nothing else', function* ({ files, top }) {
    yield* files.write(`${top}/thing/inner`, 'old');
    yield* files.write(`${top}/thing`, 'new');
    assert.deepEqual(yield* files.list(top), ['thing']);
    assert.equal(yield* textAt(files, `${top}/thing`), 'new');
  }),

  filesCase('tells kind, size and mode, with a stamp that only a write changes', function* ({ files, top }) {
    const path = `${top}/bin/run`;
    yield* files.write(path, 'é', { executable: true });
    const [first, folder] = yield* files.inspect([path, `${top}/bin`]);
    assert.deepEqual([first?.kind, first?.sizeBytes, first?.executable, folder?.kind], ['file', 2, true, 'folder']);
    assert.deepEqual(yield* files.inspect([path]), [first]);
    yield* files.write(path, 'é');
    const [second] = yield* files.inspect([path]);
    assert.equal(second?.executable, false);
    assert.notEqual(second?.stamp, first?.stamp);
  }),

  filesCase('lists in order, without .git', function* ({ files, top }) {
    for (const path of ['b', 'a/z', 'a.txt', '.env', '.git/HEAD', 'a/.git']) yield* files.write(`${top}/${path}`, '');
    assert.deepEqual(yield* files.list(top), ['.env', 'a.txt', 'a/z', 'b']);
    assert.deepEqual(yield* files.children(top), ['.env', '.git', 'a', 'a.txt', 'b']);
  }),

  filesCase('removes files and whole folders, and keeps their parents', function* ({ files, top }) {
    for (const path of ['gone/deep/file', 'emptied/file', 'kept']) yield* files.write(`${top}/${path}`, '');
    yield* files.remove([`${top}/gone`, `${top}/emptied/file`]);
    assert.deepEqual(yield* files.children(top), ['emptied', 'kept']);
    assert.deepEqual(yield* files.list(top), ['kept']);
  }),
];
