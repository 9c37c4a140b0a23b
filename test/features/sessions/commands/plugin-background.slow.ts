import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import {
  anthropicReply,
  createClaudeHome,
  startScriptedAnthropicModel,
} from '../../../../src/testing/scripted-model.ts';
import { PACKAGE, project } from '../../../e2e/project.ts';

it('Claude Code is given no memory for its own notice that a background task has ended', async (test) => {
  const repo = project(test);
  const description = 'Run database migrations before deploying';
  const model = await startScriptedAnthropicModel([
    anthropicReply.useTool('Bash', { command: 'sleep 2', description, run_in_background: true }),
    ...['Started.', 'It has ended.', 'Yes.'].map(anthropicReply.say),
  ]);
  test.onTestFinished(() => model.close());
  const programFolders = [join(PACKAGE, 'node_modules/.bin')];
  Object.assign(repo.env, await createClaudeHome({ home: repo.env.HOME, modelUrl: model.url, programFolders }));
  await repo.assay('hooks', 'install', '--agent', 'claude');
  await repo.ok('memory', 'add', 'Run database migrations with the staging flag before deploying');
  const ask = async (prompt) => {
    const run = promisify(execFile)('claude', ['-p', '--allowedTools', 'Bash'], { cwd: repo.root, env: repo.env });
    run.child.stdin.end(prompt);
    await run;
    return JSON.stringify(model.requests.at(-1));
  };

  expect(await ask('Wait a while')).not.toContain('staging flag');
  const { traces } = await repo.ok('traces', 'list');
  expect(traces.map(({ prompt }) => prompt.text)).toEqual([expect.stringContaining(description), 'Wait a while']);
  expect(await ask(description)).toContain('staging flag');
});
