import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { bareProject, session } from './session.ts';

const VIEW = { id: 'w', branch: 'assay/w', directory: '', may_change: [], protected_paths: [], checks: [] };

// The git that runs the tests may be too old for reftable, so a script gives its answer.
it('asks git for the branch only under reftable, and only if a work is open', (test) => {
  const repo = bareProject(test, { 'bin/git': '#!/bin/sh\necho "$@" >> "$0.log"\necho refs/heads/assay/w\n' });
  fs.chmodSync(join(repo.scratch, 'bin/git'), 0o755);
  vi.stubEnv('PATH', join(repo.scratch, 'bin'));
  test.onTestFinished(() => vi.unstubAllEnvs());
  const log = join(repo.scratch, 'bin/git.log');
  const agent = session(repo);

  repo.write({ 'repo/.git/HEAD': 'ref: refs/heads/.invalid\n' });
  expect(agent.denialOfWrite('AGENTS.md')).toBeNull();
  repo.write({ 'repo/.git/HEAD': 'ref: refs/heads/main\n', 'repo/.git/assay/active/w.json': JSON.stringify(VIEW) });
  expect(agent.denialOfWrite('AGENTS.md')).toBeNull();
  expect(fs.existsSync(log)).toBe(false);

  repo.write({ 'repo/.git/HEAD': 'ref: refs/heads/.invalid\n' });
  expect(agent.denialOfWrite('AGENTS.md')).toContain('protected');
  expect(fs.readFileSync(log, 'utf8')).toBe(`--git-dir ${repo.root}/.git symbolic-ref -q HEAD\n`);
});
