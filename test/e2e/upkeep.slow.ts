import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { it } from 'vitest';
import { PACKAGE, project } from './project.ts';

const levelsOf = ({ checks }) => Object.fromEntries(checks.map(({ check, level }) => [check, level]));

it.concurrent('the wrappers take a work to the archive, with spaces in paths and init uncommitted', async (test) => {
  const made = project(test, { files: { 'AGENTS.md': 'Use tabs.\n' } });
  const { scratch } = made;
  const repo = made.at(join(scratch, "my repo's $root"));
  fs.renameSync(made.root, repo.root);
  fs.renameSync(join(scratch, 'Brief.md'), join(scratch, 'the brief.md'));
  await repo.assay('init', '--wrappers');
  const loose = repo.status();

  const env = { ...made.env, ASSAY_BIN: join(PACKAGE, 'dist/assay.cjs') };
  const call = (name, ...args) =>
    promisify(execFile)(join(repo.root, '.assay/agents/codex', `${name}.sh`), ['w', ...args], { cwd: scratch, env });
  await call('create-long-horizon-work', '--brief', 'the brief.md', '--contract', 'Contract.md');
  await call('prepare-long-horizon-work');
  await call('run-long-horizon-work', '--review-budget', '0');
  await test.expect(call('merge-work-branch')).rejects.toMatchObject({ code: 1 });
  await call('review-long-horizon-work');
  await call('merge-work-branch', '--branch', 'codex/w');
  await call('archive-long-horizon-work');
  test.expect(repo.git('show', 'main:answer.txt')).toBe('42');
  test.expect(repo.has('docs/exec-plans/completed/w')).toBe(true);
  test.expect(repo.status()).toEqual(loose);
});

it.concurrent('init patches the file behind a linked AGENTS.md, unless it lies outside', async (test) => {
  const { expect } = test;
  const text = '\uFEFFUse tabs.\r\n';
  const repo = project(test, { files: { 'CLAUDE.md': text } });
  const link = join(repo.root, 'AGENTS.md');
  fs.symlinkSync('../Brief.md', link);
  // Any command may leave these folders, empty.
  const isAnyCommands = (path) => /(home\/\.assay(\/projects)?|\.git\/assay(\/processes)?)$/.test(path);
  const filesNow = () => fs.readdirSync(repo.scratch, { recursive: true }).filter((path) => !isAnyCommands(path));
  const before = filesNow();
  const { warnings } = await repo.assay('init', '--dry-run', '--wrappers', '--register');
  expect(warnings[0].message).toContain('no file of this project');
  expect(filesNow()).toEqual(before);

  fs.rmSync(link);
  fs.symlinkSync('CLAUDE.md', link);
  repo.git('add', 'AGENTS.md');
  repo.git('commit', '-m', 'Share the rules');
  const { updated, backup } = await repo.assay('init');
  expect([updated, fs.readlinkSync(link)]).toEqual([['CLAUDE.md'], 'CLAUDE.md']);
  expect(fs.readFileSync(join(backup, 'CLAUDE.md'), 'utf8')).toBe(text);
  expect(repo.read('CLAUDE.md')).toMatch(/^\uFEFFUse tabs\.\r\n\r\n<!-- assay:begin -->(.*\r\n)+$/);
  await repo.create();
  await repo.ok('work', 'prepare', 'w');
});

it.concurrent('doctor answers outside a repository, and without git', async (test) => {
  const { expect } = test;
  const repo = project(test, { workflow: '## Validation IDs\n- LINT: `no-such-linter .`\n' });
  const outside = repo.at(repo.scratch);
  outside.write({ 'WORKFLOW.md': '## Execution\n- agent: nobody\n\n## Setup\n- `true`\n' });
  expect(await outside.assay('doctor')).toMatchObject({ codes: ['invalid_input', 'agent_unavailable'] });
  expect(levelsOf(await outside.assay('doctor', 'commands'))).toMatchObject({ repository: 'warn', bash: 'info' });
  expect(repo.has('../home/.assay')).toBe(false);
  const commands = await outside.assay('doctor', 'commands', '--project-root', 'repo');
  expect([commands.exit, levelsOf(commands).command]).toEqual([0, 'warn']);

  fs.symlinkSync('/usr/bin/mkfifo', join(repo.scratch, 'mkfifo'));
  repo.env.PATH = repo.scratch;
  const bare = await repo.assay('doctor');
  expect(levelsOf(bare)).toMatchObject({ node: 'info', git: 'fatal', sqlite: 'info', config: 'info', agent: 'fatal' });
  expect([bare.exit, bare.codes]).toEqual([3, ['git_failed', 'setup_failed', 'agent_unavailable']]);
});

it.concurrent('doctor --all checks registered projects from anywhere, and names one that is gone', async (test) => {
  const repo = project(test, { files: { 'app/WORKFLOW.md': '' } });
  await repo.assay('init', '--register');
  await repo.assay('init', '--register', '--project-root', 'app');
  fs.rmSync(join(repo.root, 'app'), { recursive: true });
  const { exit, projects } = await repo.at(repo.scratch).assay('doctor', '--all');
  test.expect(exit).toBe(0);
  test.expect(projects.map(({ root }) => root)).toEqual([repo.root, join(repo.root, 'app')]);
  test.expect(projects.map(levelsOf)).toMatchObject([{ install: 'info', agent: 'info' }, { registry: 'warn' }]);
});
