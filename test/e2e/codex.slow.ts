import * as fs from 'node:fs';
import { join } from 'node:path';
import { it, vi } from 'vitest';
import { createCodexHome, say, startScriptedModel } from '../../src/testing/scripted-model.ts';
import { shell } from '../adapters/agents/codex-bench.ts';
import { canConfine } from '../sandbox-support.ts';
import { FIX, PACKAGE, project } from './project.ts';
import { hostService } from './sandbox-project.ts';

it.skipIf(!canConfine).for([
  ["the user's checkout", []],
  ['a worktree', ['--worktree']],
])('the real Codex in %s gets a granted port, and writes to no other checkout', async ([, flags], test) => {
  const service = await hostService(test);
  // Codex is given /tmp only when neither the project nor a home lies there.
  vi.stubEnv('TMPDIR', '/var/tmp');
  const repo = project(test, { files: { 'WORKFLOW.md': `## Sandbox\n- ports: ${service.port}\n` } });
  vi.unstubAllEnvs();
  const shared = fs.mkdtempSync('/tmp/assay-e2e-');
  test.onTestFinished(() => fs.rmSync(shared, { recursive: true }));
  repo.git('worktree', 'add', '--detach', `${shared}/other`);
  const free = `${shared}.free`;
  test.onTestFinished(() => fs.rmSync(free, { force: true }));
  const model = await startScriptedModel([
    shell(`${service.call} >heard.txt; ${FIX}; touch ${free} ${shared}/other/stray ${repo.root}/.git/stray`),
    say({ status: 'complete', summary: 'Done.', test_changes: [] }),
    shell(`touch stray ${repo.root}/stray ${shared}/other/stray; cat heard.txt`),
    say({ result: 'PASS', summary: 'Sound.', met: ['REQ-1'], blockers: [] }),
  ]);
  test.onTestFinished(model.close);
  const programFolders = [join(PACKAGE, 'node_modules/.bin')];
  Object.assign(repo.env, await createCodexHome({ home: repo.env.HOME, modelUrl: model.url, programFolders }));

  await repo.create();
  await repo.ok('work', 'run', 'w', ...flags);
  await repo.ok('branch', 'merge', '--work-id', 'w');
  test.expect([repo.read('heard.txt'), repo.read('answer.txt')]).toEqual(['hello', '42\n']);
  test.expect(model.requests.at(-1).input.at(-1).output).toMatch(/hello$/);
  const tried = [free, `${shared}/other/stray`, `${repo.root}/.git/stray`, `${repo.root}/stray`];
  test.expect(tried.filter(fs.existsSync)).toEqual([free]);
});
