import * as fs from 'node:fs';
import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { artifactsLayer } from '../../../src/adapters/filesystem/artifacts.ts';
import { inMemoryArtifacts } from '../../../src/adapters/in-memory/store.ts';
import { Artifacts } from '../../../src/services/artifacts.ts';
import { artifactsConformance } from '../../../src/testing/conformance/stores.ts';
import { conforms, otherProcesses, scratchStore } from '../store.ts';

const store = scratchStore();

conforms(store, artifactsConformance, { live: artifactsLayer, 'in-memory': inMemoryArtifacts });

describe('on a real disk', () => {
  const start = otherProcesses(store);
  const use = (action) => store.run(artifactsLayer, Effect.flatMap(Artifacts, action));

  it('ignores a damaged copy, and repairs it when the text is stored again', async () => {
    const hash = await use(({ put }) => put('evidence'));
    const path = `${store.path}/artifacts/sha256/${hash.slice(0, 2)}/${hash}`;
    expect(fs.readFileSync(path, 'utf8')).toBe('evidence');
    fs.writeFileSync(path, 'evidenze');
    expect(await use(({ get }) => get(hash))).toBeNull();
    await use(({ put }) => put('evidence'));
    expect(await use(({ get }) => get(hash))).toBe('evidence');
  });

  it('leaves no file when the disk takes only a part', async () => {
    expect(await start('put-large', { fileLimitKb: 32 }).result()).toMatchObject({ code: 'io_failed' });
    const entries = fs.readdirSync(store.path, { recursive: true, withFileTypes: true });
    expect(entries.filter((entry) => entry.isFile())).toEqual([]);
  });
});
