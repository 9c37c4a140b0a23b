import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { expect, it, vi } from 'vitest';
import { budgetStatus } from '../../../../src/features/learning/operations/ask.ts';
import { hang, say } from '../../../../src/testing/scripted-model.ts';
import { openLab } from '../fixtures/reflector-lab.ts';

/** Gives a function that starts a worker in the lab. */
async function workersIn({ top, cwd, env }) {
  const outfile = join(top, 'asker.mjs');
  fs.symlinkSync(join(import.meta.dirname, '../../../../node_modules'), join(top, 'node_modules'));
  await build({
    entryPoints: [join(import.meta.dirname, '../fixtures/reflector-asker.ts')],
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    loader: { '.md': 'text', '.py': 'text' },
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  });
  return () => promisify(execFile)(process.execPath, [outfile], { cwd, env: { ...env, TMPDIR: cwd } });
}

const until = (condition) => vi.waitUntil(condition, { timeout: 120_000 });

it('lets four processes make only the two calls that the budget covers', async () => {
  const outcomes = [];
  // No call is settled until the others have been turned away.
  const held = () => until(() => outcomes.length >= 2).then(() => say({ ok: true }));
  const lab = await openLab(() => Array(4).fill(held));
  lab.configure({ daily_tokens: 30_000 });
  const start = await workersIn(lab);
  await Promise.all([1, 2, 3, 4].map(() => start().then(({ stdout }) => outcomes.push(stdout.trim()))));
  expect(outcomes).toEqual(['no_budget', 'no_budget', 'null', 'null']);
  expect(await lab.run(budgetStatus)).toMatchObject({ calls: 2, used: 2100, reserved: 0 });
});

it('keeps the charge of a worker that is killed during its call', async () => {
  const lab = await openLab(() => [hang()]);
  lab.configure({ daily_tokens: 20_000 });
  const start = await workersIn(lab);
  const doomed = start();
  await until(() => lab.model.requests.length);
  doomed.child.kill('SIGKILL');
  await expect(doomed).rejects.toMatchObject({ signal: 'SIGKILL' });
  expect((await start()).stdout.trim()).toBe('no_budget');
  expect(lab.model.requests).toHaveLength(1);
});
