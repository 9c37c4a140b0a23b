import { it } from 'vitest';
import { SCRIPTED_USAGE } from '../../src/testing/model-server.ts';
import {
  anthropicReply,
  createCodexHome,
  runCommand,
  say,
  startScriptedAnthropicModel,
  startScriptedModel,
} from '../../src/testing/scripted-model.ts';
import { createOwnClaudeHome, INSTALLED_PROGRAMS } from '../adapters/agents/bench.ts';
import { needSandbox } from '../sandbox-support.ts';
import { FIX, project } from './project.ts';

it("has the real Claude Code review the real Codex's work, and send it back once", async (test) => {
  needSandbox(test);
  const { expect } = test;
  const done = say({ status: 'complete', summary: 'Done.', test_changes: [] });
  const verdict = (fields) =>
    anthropicReply.say({ summary: 'Read.', met: [], blockers: [], test_changes: [], ...fields });
  const writer = await startScriptedModel([runCommand(FIX), done, runCommand('echo Asked. >why.txt'), done]);
  const judge = await startScriptedAnthropicModel([
    verdict({ result: 'FIX_REQUIRED', blockers: [{ requirement: 'REQ-1', message: 'Give the reason.' }] }),
    verdict({ result: 'PASS', met: ['REQ-1'] }),
  ]);
  for (const { close } of [writer, judge]) test.onTestFinished(close);
  const repo = project(test, {
    files: {
      'WORKFLOW.md': '## Execution\n- model: writer\n\n## Review\n- agent: claude\n- model: judge\n',
      Makefile: 'test:\n\tsh check.sh\n',
    },
  });
  const home = { home: repo.env.HOME, programFolders: [INSTALLED_PROGRAMS] };
  Object.assign(
    repo.env,
    await createCodexHome({ ...home, modelUrl: writer.url }),
    await createOwnClaudeHome({ ...home, modelUrl: judge.url }),
  );

  const { exit, stderr } = await repo.text('do', 'Find the answer');
  expect(exit, stderr).toBe(0);
  expect(judge.requests).toMatchObject([{ model: 'judge' }, { model: 'judge' }]);
  expect(JSON.stringify(judge.requests[0].messages)).toContain('+42');
  expect(JSON.stringify(writer.requests[2].input)).toContain('Give the reason.');

  const { work } = await repo.ok('branch', 'merge', '--work-id', 'find-answer');
  expect(work.tokens).toBe(6 * (SCRIPTED_USAGE.input_tokens + SCRIPTED_USAGE.output_tokens));
  expect([repo.read('answer.txt'), repo.read('why.txt')]).toEqual(['42\n', 'Asked.\n']);
});
