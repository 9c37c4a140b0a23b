import * as fs from 'node:fs';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import * as Stream from 'effect/Stream';
import { describe, expect, it } from 'vitest';
import { ledgerLayer } from '../../../src/adapters/filesystem/ledger.ts';
import { inMemoryLedger } from '../../../src/adapters/in-memory/store.ts';
import { lockLayer } from '../../../src/adapters/sqlite/lock.ts';
import { Ledger } from '../../../src/services/ledger.ts';
import { ledgerConformance } from '../../../src/testing/conformance/stores.ts';
import { conforms, otherProcesses, scratchStore } from '../store.ts';

const store = scratchStore();
const live = Layer.provide(ledgerLayer, lockLayer);

conforms(store, ledgerConformance, { live, 'in-memory': inMemoryLedger });

describe('on a real disk', () => {
  const start = otherProcesses(store);
  const use = (action) => store.run(live, Effect.flatMap(Ledger, action));
  const append = (after, ...lines) => use((ledger) => ledger.append('works/a', after, lines));
  const read = () => use((ledger) => Stream.mkString(ledger.read('works/a')));
  const file = () => `${store.path}/works/a/events.jsonl`;

  it('keeps the very bytes of a tail torn at any point, within a character too', async () => {
    const line = Buffer.from('{"é":"😀"}');
    await append(null, 'one');
    for (let length = 1; length <= line.length; length++) {
      const torn = line.subarray(0, length);
      fs.writeFileSync(file(), Buffer.concat([Buffer.from('one\n'), torn]));
      const { setAside } = await append('one', 'two');
      expect(fs.readFileSync(setAside)).toEqual(torn);
      expect(await read()).toBe('one\ntwo\n');
    }
  });

  it('keeps what a replacement displaced', async () => {
    await append(null, 'one');
    const { setAside } = await use((ledger) => ledger.replace('works/a', 'uno\n'));
    expect(fs.readFileSync(setAside, 'utf8')).toBe('one\n');
  });

  it('notices a last line that was edited, and a file that was deleted', async () => {
    await append(null, 'one');
    fs.writeFileSync(file(), 'uno\n');
    await expect(append('one', 'two')).rejects.toThrow(/changed after Assay read it/);
    fs.rmSync(file());
    await expect(append('one', 'two')).rejects.toThrow(/changed after Assay read it/);
  });

  it('loses and repeats nothing among three processes', async () => {
    const results = await Promise.all([1, 2, 3].map(() => start('count').result()));
    expect(results).toEqual(['counted', 'counted', 'counted']);
    expect(await read()).toBe(Array.from({ length: 75 }, (_, n) => `${n + 1}\n`).join(''));
  });

  it.each(['append-large', 'replace-large'])('is as it was when the disk takes only a part: %s', async (action) => {
    await append(null, 'one');
    expect(await start(action, { fileLimitKb: 32 }).result()).toEqual({
      code: 'io_failed',
      message: `Could not write ${file()}: the file would pass the size limit.`,
    });
    expect(await read()).toBe('one\n');
    expect(fs.readdirSync(`${store.path}/works/a`).filter((name) => name.endsWith('.tmp'))).toEqual([]);
    expect(await append('one', 'two')).toEqual({ setAside: null });
  });

  it('does not take a ledger that it cannot read for an empty one', async () => {
    fs.mkdirSync(file(), { recursive: true });
    await expect(read()).rejects.toThrow(`Could not read ${file()}: it is a folder.`);
  });

  it('lists past files that are no streams', async () => {
    await append(null, 'one');
    fs.writeFileSync(`${store.path}/works/.DS_Store`, 'x');
    expect(await use((ledger) => ledger.list('works'))).toMatchObject([{ stream: 'works/a' }]);
  });
});
