import { describe, it } from 'vitest';
import {
  anthropicReply,
  createCodexHome,
  modelReply,
  startScriptedAnthropicModel,
  startScriptedModel,
} from '../../src/testing/scripted-model.ts';
import { createOwnClaudeHome, INSTALLED_PROGRAMS } from '../adapters/agents/bench.ts';
import { canConfine } from '../sandbox-support.ts';
import { examinedProject, lookAround, NAME, REAL_FIX, TABLE, WRITE_EXAM } from './examined.ts';
import { answer } from './project.ts';

const AGENTS = {
  codex: [startScriptedModel, modelReply, createCodexHome],
  claude: [startScriptedAnthropicModel, anthropicReply, createOwnClaudeHome],
};

describe.skipIf(!canConfine)('the real agent as examiner', () => {
  it.for([
    ['codex', 'checkout'],
    ['codex', 'worktree'],
    ['claude', 'checkout'],
    ['claude', 'worktree'],
  ])('%s writes in its copy, and cannot read the work in a %s', async ([agent, place], test) => {
    const { expect } = test;
    const [start, reply, createHome] = AGENTS[agent];
    const config = `[execution_policy.examiner]\nagent = "${agent}"\n`;
    const repo = examinedProject(test, { executor: [TABLE], config });
    const model = await start([reply.runCommand(lookAround(repo)), reply.runCommand(WRITE_EXAM), reply.say('Done.')]);
    test.onTestFinished(model.close);
    const home = { home: repo.env.HOME, modelUrl: model.url, programFolders: [INSTALLED_PROGRAMS] };
    Object.assign(repo.env, await createHome(home));
    if (agent === 'codex') repo.at(repo.env.CODEX_HOME).write({ 'sessions/executor.jsonl': TABLE });
    await repo.create();

    const flags = ['--examine', '--max-iterations', '1', ...(place === 'worktree' ? ['--worktree'] : [])];
    const { work, codes } = await repo.assay('work', 'run', 'w', ...flags);
    expect(codes).toEqual(['budget_spent', 'validation_failed']);
    expect(work).toMatchObject({ exam: { status: 'failed', tests: 1 }, tokens: 3150 });
    const sent = JSON.stringify(model.requests);
    expect(sent).toMatch(/WORKS.*a - b/);
    expect(sent).not.toMatch(/quagga|STRAYED/);
  });
});

it('names a file that does not load, for the reviewer to dismiss', async (test) => {
  const dismissed = [{ test: 'test/broken.test.js', reason: 'It imports what the task does not ask for.' }];
  const repo = examinedProject(test, {
    executor: [REAL_FIX],
    reviewer: [answer({ result: 'PASS', met: ['REQ-1'], dismissed })],
    examiner: `${WRITE_EXAM}\necho "require('../absent.js');" >test/broken.test.js`,
  });
  await repo.create();
  const { work } = await repo.ok('work', 'run', 'w', '--examine');
  test.expect(work.exam).toEqual({ status: 'dismissed', tests: 1, failed: 1, dismissed });
  test.expect(repo.prompts('reviewer')[0]).toContain("Cannot find module '../absent.js'");
});

it('holds through a detached run, and fails code that exits on an input that it does not know', async (test) => {
  const exits = "echo 'exports.add = (a) => (a < 9 ? 5 : process.exit(0));' >add.js";
  const repo = examinedProject(test, { executor: [exits], examiner: WRITE_EXAM });
  await repo.create();
  await repo.assay('work', 'run', 'w', '--examine', '--detach', '--max-iterations', '1');
  test.expect((await repo.assay('work', 'log', 'w', '--follow')).work.exam.status).toBe('failed');
  test.expect((await repo.assay('branch', 'merge', '--work-id', 'w')).codes).toEqual(['validation_failed']);
  test.expect((await repo.text('work', 'log', 'w', '--exam')).stdout).toContain(NAME);
});
