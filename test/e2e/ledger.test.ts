import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { project } from './project.ts';

it('an export verifies outside any repository, a clone lists the work, and a spoiled artifact shows', async (context) => {
  const repo = project(context);
  await repo.create();
  await repo.assay('work', 'run', 'w');
  await repo.ok('branch', 'merge', '--work-id', 'w');
  await repo.ok('ledger', 'export', '--out', '../out');

  const outside = repo.at(repo.scratch);
  expect(await outside.assay('ledger', 'verify', 'out')).toMatchObject({ exit: 0, ledgers: [{ id: 'w', ok: true }] });
  expect(await outside.assay('ledger', 'replay', 'out/works/w', '--at', '2')).toMatchObject({ gate: { open: false } });
  expect(await outside.assay('ledger', 'verify')).toMatchObject({ exit: 2 });

  repo.git('clone', '--quiet', '.', '../clone');
  const clone = repo.at(join(repo.scratch, 'clone'));
  expect(await clone.assay('status')).toMatchObject({ works: [{ id: 'w', status: 'merged' }] });
  expect(await clone.assay('ledger', 'verify')).toMatchObject({ exit: 0, ledgers: [{ artifacts: { intact: 0 } }] });

  const store = join(repo.root, '.git/assay/artifacts/sha256');
  const artifact = fs.readdirSync(store, { recursive: true }).find((path) => path.includes('/'));
  fs.writeFileSync(join(store, artifact), 'Something else.');
  expect(await repo.assay('ledger', 'verify')).toMatchObject({ exit: 1, codes: ['artifact_missing'] });
});
