import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import { expect, it } from 'vitest';
import { fold, readLedger, sealLedger } from '../../src/library/core.ts';

const LEDGER = readFileSync('test/golden/files/repaired-and-merged/events.jsonl', 'utf8');

it('the core bundles for a browser, without Node or SQLite, and works there', async () => {
  const { outputFiles, metafile } = await build({
    stdin: { contents: "export * from 'assay-harness/core';", resolveDir: process.cwd() },
    bundle: true,
    write: false,
    metafile: true,
    platform: 'browser',
    globalName: 'core',
  });
  expect(Object.keys(metafile.inputs).filter((path) => /sqlite|^node:/.test(path))).toEqual([]);
  const core = runInNewContext(`${outputFiles[0].text};core`, { TextEncoder, TextDecoder, URL, atob });
  const { events, damage } = core.readLedger(LEDGER);
  expect([damage, core.statusOf(core.fold(events)), core.checkInvariants(events)]).toEqual([null, 'archived', []]);
  const text = '## Requirements\n- R1: It adds.\n\n## Validations\n- V1: `true`\n  - covers: R1\n';
  expect(core.parseContract({ file: 'Contract.md', text }).right.requirements).toEqual([
    { id: 'R1', text: 'It adds.' },
  ]);
});

it('importing writes nothing, starts nothing and loads no addon, and the entries share their classes', () => {
  const script = `
    import { createRequire } from 'node:module';
    const ambient = () => JSON.stringify([process.env, process.eventNames(), process.getActiveResourcesInfo().filter((it) => !/Req/.test(it))]);
    // Node opens these when first asked, and Effect asks whether they are terminals.
    void [process.stdout, process.stderr];
    const before = ambient();
    const [assay, , testing] = [await import('assay-harness'), await import('assay-harness/core'), await import('assay-harness/testing')];
    assay.createAssay({ env: {} });
    const unchanged = ambient() === before;
    const sqlite = Object.keys(createRequire(process.cwd() + '/').cache).filter((path) => path.includes('sqlite'));
    const Effect = await import('effect/Effect');
    const error = await (await testing.createWorld({ files: { 'a.txt': '' } })).run(Effect.flip(assay.inspectWork('absent')));
    console.log(JSON.stringify({ unchanged, sqlite, shared: error instanceof assay.BadInput }));`;
  // With these, any write, child process, worker or addon throws.
  const permission = process.allowedNodeEnvironmentFlags.has('--permission')
    ? '--permission'
    : '--experimental-permission';
  const flags = [permission, '--allow-fs-read=*', '--no-warnings', '--input-type=module'];
  const output = execFileSync(process.execPath, [...flags, '--eval', script], { encoding: 'utf8' });
  expect(JSON.parse(output)).toEqual({ unchanged: true, sqlite: [], shared: true });
});

it('a ledger that is read and sealed holds the same events', () => {
  const reading = readLedger(LEDGER);
  expect(readLedger(sealLedger(reading.events))).toEqual(reading);
});

it('a ledger reads the same as an editor saves it, and up to its damage', () => {
  const whole = readLedger(LEDGER);
  expect(readLedger(`\uFEFF${LEDGER.replaceAll('\n', '\r\n')}`)).toEqual(whole);
  expect(readLedger(`${LEDGER}{"seq"`)).toEqual({ ...whole, torn: true });
  const { events, damage } = readLedger(LEDGER.replace('"seq":3', '"seq":9'), 'mine.jsonl');
  expect([fold(events).id, events.length]).toEqual(['fix-sum', 2]);
  expect(damage.message).toContain('mine.jsonl: line 3');
});
