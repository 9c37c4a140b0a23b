import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { ioFailure } from '../../../src/adapters/filesystem/disk.ts';
import { filesLayer } from '../../../src/adapters/filesystem/files.ts';
import { inMemoryFiles } from '../../../src/adapters/in-memory/files.ts';
import { Files } from '../../../src/services/files.ts';
import { Project } from '../../../src/services/project.ts';
import { filesConformance } from '../../../src/testing/conformance/files.ts';

let top: string;
beforeEach(() => {
  top = fs.mkdtempSync(`${tmpdir()}/assay-files-`);
});
afterEach(() => fs.rmSync(top, { recursive: true }));

describe.each([
  ['live', filesLayer],
  ['in-memory', inMemoryFiles],
])('%s Files', (_, layer) => {
  it.for(filesConformance)('$name', ({ run }) => {
    const project = Layer.succeed(Project, { checkout: top, directory: '', store: top, workspace: top });
    return Effect.runPromise(Effect.provide(Effect.scoped(run), [layer, project]));
  });

  it('keeps the mode of a file that it preserves, and spares a folder', async () => {
    const files = Effect.runSync(Effect.provide(Files, layer));
    await Effect.runPromise(files.write(`${top}/bin/run`, 'a', { executable: true }));
    await Effect.runPromise(files.write(`${top}/bin/run`, 'bb', { preserve: true }));
    const refusal = await Effect.runPromise(Effect.flip(files.write(`${top}/bin`, '', { preserve: true })));
    expect(refusal.message).toMatch(/it is a folder/);
    expect(await Effect.runPromise(files.inspect([`${top}/bin/run`]))).toMatchObject([
      { executable: true, sizeBytes: 2 },
    ]);
  });
});

describe('a real disk', () => {
  const files = Effect.runSync(Effect.provide(Files, filesLayer));
  const run = Effect.runPromise;

  it('reads through a link, and neither writes, lists nor removes through one', async () => {
    fs.mkdirSync(`${top}/real`);
    fs.writeFileSync(`${top}/real/file`, 'kept');
    fs.symlinkSync('real/file', `${top}/to-file`);
    fs.symlinkSync('real', `${top}/to-folder`);
    expect(String(await run(files.read(`${top}/to-file`, 10)))).toBe('kept');
    expect(await run(files.list(top))).toEqual(['real/file', 'to-file', 'to-folder']);
    expect(await run(files.inspect([`${top}/to-file`]))).toMatchObject([{ kind: 'link' }]);
    await run(files.write(`${top}/to-file`, 'new'));
    await run(files.remove([`${top}/to-folder`]));
    expect(fs.readFileSync(`${top}/real/file`, 'utf8')).toBe('kept');
  });

  it('preserves through links, even to a file that is yet to be made', async () => {
    fs.symlinkSync('second', `${top}/first`);
    fs.symlinkSync('real/file', `${top}/second`);
    await run(files.write(`${top}/first`, 'old', { preserve: true }));
    fs.chmodSync(`${top}/real/file`, 0o662);
    await run(files.write(`${top}/first`, 'new', { preserve: true }));
    expect(fs.readFileSync(`${top}/real/file`, 'utf8')).toBe('new');
    expect(fs.statSync(`${top}/real/file`).mode & 0o777).toBe(0o662);
  });

  it.each([
    ['a read-only file', (path) => fs.writeFileSync(path, '', { mode: 0o444 })],
    ['a pipe', (path) => execFileSync('mkfifo', [path])],
    ['a loop of links', (path) => fs.symlinkSync(path, path)],
  ])('preserves %s by failing', async (_, make) => {
    make(`${top}/it`);
    expect((await run(Effect.flip(files.write(`${top}/it`, 'new', { preserve: true })))).code).toBe('io_failed');
    expect(fs.readdirSync(top)).toEqual(['it']);
  });

  it('reads a pipe', async () => {
    execFileSync('mkfifo', [`${top}/pipe`]);
    const [bytes] = await Promise.all([
      run(files.read(`${top}/pipe`, 10)),
      fs.promises.writeFile(`${top}/pipe`, 'piped'),
    ]);
    expect(String(bytes)).toBe('piped');
  });

  it('stamps anew a write that keeps the size and the modification time', async () => {
    const stamps = new Set();
    for (let round = 0; round < 10; round++) {
      fs.writeFileSync(`${top}/file`, String(round));
      fs.utimesSync(`${top}/file`, 1000, 1000);
      stamps.add((await run(files.inspect([`${top}/file`])))[0]?.stamp);
    }
    expect(stamps.size).toBe(10);
  });
});

describe('ioFailure', () => {
  it.each([
    ['ENOSPC', 'the disk is full', /Free some disk space/],
    ['EROFS', 'the file system is read-only', /writable/],
    ['EACCES', 'permission was denied', /owner and mode/],
  ])('explains %s, wrapped or not', (code, reason, hint) => {
    for (const cause of [{ code }, new Error('wrapped', { cause: { code } })]) {
      const error = ioFailure('write', '/a/b', cause);
      expect([error.code, error.message]).toEqual(['io_failed', `Could not write /a/b: ${reason}.`]);
      expect(error.hint).toMatch(hint);
    }
  });
});
