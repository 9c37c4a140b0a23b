import { execFile, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { beforeAll, beforeEach, describe, expect, it } from 'vitest';
import manifest from '../../package.json';
import { build, scratchFolder } from './fixtures/scratch.ts';

describe('a built program', () => {
  const folder = scratchFolder();
  const program = `${folder}/dist/app.cjs`;
  const cache = `${folder}/dist/app.${process.version}-${process.arch}.cache`;
  const output = async (path, ...args) => (await promisify(execFile)(path, args)).stdout;
  const start = async (path = program) => JSON.parse(await output(path));
  const expected = {
    build: 'first',
    name: manifest.name,
    note: fs.readFileSync('test/commands/fixtures/note.md', 'utf8'),
    addonAtStart: false,
    sum: 2,
    file: 'app.cjs',
    folder: `${folder}/dist`,
    url: pathToFileURL(program).href,
  };

  beforeAll(() => fs.symlinkSync(fs.realpathSync('node_modules'), `${folder}/node_modules`));
  beforeAll(() => void build('bundled.ts', `${folder}/built/app.cjs`));
  beforeEach(() => {
    fs.rmSync(`${folder}/dist`, { recursive: true, force: true });
    fs.cpSync(`${folder}/built`, `${folder}/dist`, { recursive: true });
  });

  it('has its texts, its place and SQLite, through a link as npm makes it', async () => {
    fs.symlinkSync(program, `${folder}/app`);
    expect(await start(`${folder}/app`)).toEqual(expected);
  });

  it('evaluates a dynamic import only when it is reached', async () => {
    expect(await output(program)).not.toContain('late module');
    expect(await output(program, 'late')).toContain('late module');
  });

  it('leaves one cache after parallel starts, and then keeps it', async () => {
    expect(await Promise.all([start(), start(), start()])).toEqual([expected, expected, expected]);
    expect(fs.readdirSync(`${folder}/dist`)).toHaveLength(3);
    const { ino } = fs.statSync(cache);
    expect(await start()).toEqual(expected);
    expect(fs.statSync(cache).ino).toBe(ino);
  });

  it.each([
    ['empty', () => Buffer.alloc(0)],
    ['cut short', (bytes) => bytes.subarray(0, 500)],
    ['damaged within', (bytes) => bytes.fill(0xff, 200)],
  ])('replaces a cache that is %s', async (_, damage) => {
    await start();
    const damaged = damage(fs.readFileSync(cache));
    fs.writeFileSync(cache, damaged);
    expect(await start()).toEqual(expected);
    expect(fs.readFileSync(cache).equals(damaged)).toBe(false);
  });

  it('runs a new bundle of the same length, not the cache of the old one', async () => {
    await start();
    const bundle = `${folder}/dist/app.bundle.cjs`;
    fs.writeFileSync(bundle, fs.readFileSync(bundle, 'utf8').replace('"first"', '"later"'));
    expect(await start()).toEqual({ ...expected, build: 'later' });
  });

  it('adds to its cache once for each new use', async () => {
    const cacheAfter = (use) => output(program, use).then(() => fs.statSync(cache).ctimeMs);
    const stamps = [await cacheAfter('a'), await cacheAfter('b'), await cacheAfter('a'), await cacheAfter('b')];
    expect(stamps.map((stamp) => stamps.indexOf(stamp))).toEqual([0, 1, 1, 1]);
  });

  it('keeps a cache apart for the views', async () => {
    await output(program, 'work', 'inspect', 'a');
    expect([cache, cache.replace('app.', 'app.views.')].map(fs.existsSync)).toEqual([false, true]);
  });

  it('does without a cache that it cannot write', async () => {
    fs.mkdirSync(cache);
    expect(await start()).toEqual(expected);
    expect(fs.readdirSync(`${folder}/dist`)).toHaveLength(3);
  });
});

describe('the install step, with a stand-in for npm that fails', () => {
  const top = scratchFolder();
  const current = { 'node_modules/a': { version: '2.0.0' } };
  const locked = { '': {}, ...current, 'node_modules/other-platform': { version: '1.0.0', optional: true } };

  it.each([
    ['installs into a fresh clone', null, true],
    ['installs over another version', { 'node_modules/a': { version: '1.0.0' } }, true],
    ['installs what is missing', {}, true],
    ['leaves a current install alone', current, false],
  ])('%s', (_, installed, installs) => {
    const clone = fs.mkdtempSync(`${top}/clone-`);
    fs.cpSync('scripts/install.mjs', `${clone}/scripts/install.mjs`);
    fs.writeFileSync(`${clone}/npm`, '#!/bin/sh\necho "npm $1"; exit 7', { mode: 0o755 });
    fs.writeFileSync(`${clone}/package-lock.json`, JSON.stringify({ packages: locked }));
    if (installed) {
      fs.mkdirSync(`${clone}/node_modules/a`, { recursive: true });
      fs.writeFileSync(`${clone}/node_modules/.package-lock.json`, JSON.stringify({ packages: installed }));
    }
    const ran = spawnSync(process.execPath, [`${clone}/scripts/install.mjs`], {
      env: { PATH: clone },
      encoding: 'utf8',
    });
    expect([ran.status, ran.stderr.includes('npm ci'), ran.stdout]).toEqual([installs ? 7 : 0, installs, '']);
  });
});
