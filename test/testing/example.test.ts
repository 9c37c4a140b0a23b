import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';

const LEDGER = 'test/golden/files/base-moved/events.jsonl';

const example = (path) =>
  spawnSync(process.execPath, ['--test-reporter=tap', 'examples/ledger-properties.mjs', path], {
    encoding: 'utf8',
    env: {},
  });

it('passes a ledger that the engine wrote, under node:test', () => {
  const { status, stdout, stderr } = example(LEDGER);
  expect([status, /^# pass (\d+)/m.exec(stdout)?.[1]], stdout + stderr).toEqual([0, '4']);
});

it('fails one that was edited, and names the line', ({ onTestFinished }) => {
  const folder = mkdtempSync(join(tmpdir(), 'assay-example-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'events.jsonl'), readFileSync(LEDGER, 'utf8').replace('"complete"', '"review"'));
  const { status, stdout } = example(join(folder, 'events.jsonl'));
  expect([status, stdout]).toEqual([1, expect.stringContaining('line 2 is damaged')]);
});
