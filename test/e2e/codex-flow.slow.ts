import { join } from 'node:path';
import { it } from 'vitest';
import { SCRIPTED_USAGE } from '../../src/testing/model-server.ts';
import { createCodexHome, runCommand, say, startScriptedModel } from '../../src/testing/scripted-model.ts';
import { canConfine } from '../sandbox-support.ts';
import { FIX, PACKAGE, project } from './project.ts';

const real = it.skipIf(!canConfine).concurrent;

real('has the real Codex do a task, with the tests detected and a reviewer of its own', async (test) => {
  const { expect } = test;
  const model = await startScriptedModel([
    runCommand(FIX),
    say({ status: 'complete', summary: 'Done.', test_changes: [] }),
    say({ result: 'PASS', summary: 'Sound.', met: ['REQ-1'], blockers: [] }),
  ]);
  test.onTestFinished(model.close);
  const repo = project(test, {
    files: { 'WORKFLOW.md': '## Execution\n- model: writer\n', Makefile: 'test:\n\tsh check.sh\n' },
  });
  const programFolders = [join(PACKAGE, 'node_modules/.bin')];
  Object.assign(repo.env, await createCodexHome({ home: repo.env.HOME, modelUrl: model.url, programFolders }));

  const flags = ['--review-model', 'judge', '--review-reasoning-effort', 'high'];
  const { exit, stdout, stderr } = await repo.text('do', 'Find the answer', ...flags);
  expect(exit, stderr).toBe(0);
  expect(stderr).toContain('Checking with `make test`');
  expect(stdout + stderr).not.toContain('\u001b');
  expect(stdout.trimEnd().split('\n').at(-1)).toBe('Next: assay branch merge --work-id find-answer');
  expect(model.requests).toMatchObject([
    { model: 'writer' },
    { model: 'writer' },
    { model: 'judge', reasoning: { effort: 'high' } },
  ]);

  const { work } = await repo.ok('branch', 'merge', '--work-id', 'find-answer');
  expect(work.tokens).toBe(3 * (SCRIPTED_USAGE.input_tokens + SCRIPTED_USAGE.output_tokens));
  expect(repo.read('answer.txt')).toBe('42\n');
});

real('runs the demo through the real Codex, to a merge', async (test) => {
  const { exit, stdout, stderr } = await project(test).text('demo');
  test.expect(exit, stderr).toBe(0);
  test.expect(stdout + stderr).toContain('the real Codex CLI');
  test.expect(stdout.trimEnd().split('\n').at(-1)).toContain('merged');
});
