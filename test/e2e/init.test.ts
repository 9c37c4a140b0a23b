import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'vitest';
import { initProject } from '../../src/engine/operations/project/init.ts';
import { createWorld } from '../../src/testing/world.ts';
import { runnable } from '../sandbox-support.ts';
import { project } from './project.ts';

const FILES = ['WORKFLOW.md', '.assay/config.toml', '.assay/.gitignore'];
const NODE = {
  'package.json': JSON.stringify({ scripts: { test: 'sh check.sh' }, dependencies: { left: '1' } }),
  'package-lock.json': '{}',
  '.husky/pre-commit': 'npm run lint\n',
};

it.concurrent('previews, writes what is missing, and never overwrites', async (test) => {
  const { expect } = test;
  const repo = project(test, { files: NODE });
  repo.git('rm', '-r', 'WORKFLOW.md', '.assay');
  repo.git('commit', '-m', 'Start without Assay');

  expect(await repo.ok('init', '--dry-run')).toMatchObject({
    created: expect.arrayContaining(FILES),
    validations: ['npm test'],
  });
  const { stdout } = await repo.text('init');
  expect(stdout).toContain('Checking with `npm test` (package.json has a test script).');
  expect(stdout).toContain('\n- PRE-COMMIT: `npm run lint`\n');
  expect(repo.read('WORKFLOW.md')).toContain('## Setup\n\n- `npm ci`\n\n## Validation IDs\n\n- TEST: `npm test`\n');

  const edited = `${repo.read('WORKFLOW.md')}- PRE-COMMIT: \`make lint\`\n`;
  repo.write({ 'WORKFLOW.md': edited, '.assay/config.local.toml': '' });
  expect(await repo.ok('install')).toMatchObject({ created: [], kept: expect.arrayContaining(FILES), offer: null });
  expect(repo.read('WORKFLOW.md')).toBe(runnable(edited));
  expect(repo.status()).toContain('?? .assay/config.toml');
  expect(repo.status()).not.toContain('?? .assay/config.local.toml');
});

it.concurrent('works before the first commit', async (test) => {
  const repo = project(test, { files: { 'go.mod': '' } });
  for (const path of ['.git', 'WORKFLOW.md']) rmSync(join(repo.root, path), { recursive: true });
  repo.git('init');
  test.expect(await repo.assay('init')).toMatchObject({ exit: 0, validations: ['go test ./...'] });
});

it.concurrent('writes the pre-commit check into the workflow when the operator accepts it', async ({ expect }) => {
  const world = await createWorld({ files: NODE });
  const report = await world.run(initProject({ preCommit: true }));
  expect(report).toMatchObject({ validations: ['npm test', 'npm run lint'], offer: null });
  expect((await world.files())['WORKFLOW.md']).toContain('- PRE-COMMIT: `npm run lint`');
});

it.concurrent('`do` offers the hook that git would run, beside the tests that it found', async (test) => {
  const hook = '#!/bin/sh\ntest -s answer.txt || exit 1\n';
  const repo = project(test, { files: { Makefile: 'test:\n\tsh check.sh\n' } });
  repo.write({ 'tools/pre-commit': hook });
  chmodSync(join(repo.root, 'tools/pre-commit'), 0o755);
  repo.commit({ 'tools/pre-commit': hook });
  repo.git('config', 'core.hooksPath', 'tools');

  const { exit, stdout, stderr } = await repo.text('do', 'Find the answer', '--json');
  test.expect(exit, stderr).toBe(0);
  test.expect(stderr).toContain("pass --check 'make test' --check tools/pre-commit");
  test.expect(JSON.parse(stdout).offer.checks).toEqual(['make test', 'tools/pre-commit']);
});

it.concurrent('carries a generated version file, with a workflow that it wrote or with none', async (test) => {
  const files = { 'pyproject.toml': '[tool.setuptools_scm]\nversion_file = "a/_v.py"\n', '.gitignore': '_v.py\n' };
  const repo = project(test, { files });
  repo.write({ 'a/_v.py': 'version = "1"\n' });
  const { exit, stderr } = await repo.text('do', 'Find the answer', '--check', 'cat a/_v.py && sh check.sh');
  test.expect(exit, stderr).toBe(0);
  test.expect(stderr).toContain('Carrying a/_v.py');

  repo.git('rm', 'WORKFLOW.md');
  repo.git('commit', '-m', 'Drop the workflow');
  await repo.text('init');
  test.expect(repo.read('WORKFLOW.md')).toContain('## Carry\n\n- `a/_v.py`\n');
});
