import * as fs from 'node:fs';
import Database from 'better-sqlite3';
import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { inMemoryIndex } from '../../../src/adapters/in-memory/store.ts';
import { indexLayer } from '../../../src/adapters/sqlite/index.ts';
import { Index } from '../../../src/services/index.ts';
import { indexConformance } from '../../../src/testing/conformance/stores.ts';
import { conforms, otherProcesses, scratchStore } from '../store.ts';

const store = scratchStore();

conforms(store, indexConformance, { live: indexLayer, 'in-memory': inMemoryIndex });

describe('on a real disk', () => {
  const start = otherProcesses(store);
  const use = (action) => store.run(indexLayer, Effect.flatMap(Index, action));
  const row = (stream) => ({ stream, stamp: '1', summary: '{}' });
  const put = (stream) => use((index) => index.put([row(stream)]));
  const rows = () => use((index) => index.rows);
  const file = () => `${store.path}/index-v1.sqlite`;
  const withTable = (sql) => () => new Database(file()).exec(`DROP TABLE streams; CREATE TABLE streams ${sql}`).close();

  it('makes no file just to be read', async () => {
    expect(await rows()).toEqual([]);
    expect(fs.existsSync(store.path)).toBe(false);
  });

  describe.each([
    ['deleted', () => fs.rmSync(file())],
    ['emptied', () => fs.truncateSync(file())],
    ['cut short', () => fs.truncateSync(file(), 5000)],
    ['not a database', () => fs.writeFileSync(file(), 'prose '.repeat(1000))],
    ['broken within', () => fs.writeFileSync(file(), fs.readFileSync(file()).fill(0xff, 4096))],
    ['of other columns', withTable('(name TEXT)')],
    ['of stricter columns', withTable('(stream, stamp, summary, more NOT NULL)')],
  ])('a file that is %s', (_, damage) => {
    it('reads as empty', async () => {
      await put('works/old');
      damage();
      expect(await rows()).toEqual([]);
    });

    it('is made anew by the next write', async () => {
      await put('works/old');
      damage();
      await put('works/new');
      expect(await rows()).toEqual([row('works/new')]);
    });
  });

  it('recovers from rows that it cannot decode', async () => {
    await put('works/old');
    withTable('AS SELECT 1 AS stream, 2 AS stamp, 3 AS summary')();
    expect(await rows()).toEqual([]);
    await put('works/new');
    expect(await rows()).toEqual([row('works/new')]);
  });

  it('leaves the file of another schema version alone', async () => {
    await put('works/old');
    fs.renameSync(file(), `${store.path}/index-v0.sqlite`);
    await put('works/new');
    expect(await rows()).toEqual([row('works/new')]);
    expect(fs.readdirSync(store.path).sort()).toEqual(['index-v0.sqlite', 'index-v1.sqlite']);
  });

  it('only forgets when it can have no file', async () => {
    fs.mkdirSync(file(), { recursive: true });
    await put('works/a');
    expect(await rows()).toEqual([]);
  });

  it('keeps its rows when the disk refuses more', async () => {
    await put('works/a');
    expect(await start('index-large', { fileLimitKb: 32 }).result()).toBe('done');
    expect(await rows()).toEqual([row('works/a')]);
  });

  it('is made and filled by three processes at once', async () => {
    await Promise.all([1, 2, 3].map(() => start('index').result()));
    expect(await rows()).toHaveLength(15);
  });
});
