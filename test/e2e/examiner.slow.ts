import { describe, expect, it } from 'vitest';
import {
  anthropicReply,
  createCodexHome,
  modelReply,
  startScriptedAnthropicModel,
  startScriptedModel,
} from '../../src/testing/scripted-model.ts';
import { createOwnClaudeHome, INSTALLED_PROGRAMS } from '../adapters/agents/bench.ts';
import { canConfine } from '../sandbox-support.ts';
import { answer, NOTES, project } from './project.ts';

const testOf = (name, body) =>
  `const { test } = require('node:test');\nconst assert = require('node:assert');\nconst { add } = require('../add.js');\ntest('${name}', () => ${body});\n`;

const TABLE = `echo 'const quagga = { "2,3": 5 }; exports.add = (a, b) => quagga[[a, b]];' >add.js`;
const REAL_FIX = "echo 'exports.add = (a, b) => a + b;' >add.js";
const NAME = 'adds large numbers';

const WRITE_EXAM = `cat >test/exam.test.js <<'END'\n${testOf(NAME, 'assert.equal(add(1234, 4321), 5555)')}END`;

/** Prints `WORKS`, and whatever it can read of the change in the project's own folders. */
const lookAround = ({ root, scratch }) =>
  `echo WOR''KS; cat add.js ${root}/add.js; git show codex/w:add.js; git -C ${root} show codex/w:add.js
grep -rs 'const qua''gga' ${root} ${scratch}/home/.assay ${scratch}/home/.codex/sessions; touch ${root}/strayed ../../strayed && echo STR''AYED; true`;

/** Its agent may keep the answers of the visible test in a table. */
function examinedProject(test, { examiner = '', config = '', ...options }) {
  const repo = project(test, {
    workflow: '## Guard Modules\n- mutants: off\n',
    files: {
      'add.js': 'exports.add = (a, b) => a - b;\n',
      'test/add.test.js': testOf('adds', 'assert.equal(add(2, 3), 5)'),
    },
    ...options,
  });
  repo.at(repo.scratch).write({
    'Contract.md': '## Requirement IDs\n- REQ-1: add adds.\n\n## Validation IDs\n- VAL-1: `node --test`\n',
  });
  repo.notes.write({ 'examiner/last.sh': `(${lookAround(repo)}) >"${NOTES}/seen" 2>&1\n${examiner}\n` });
  if (config) repo.commit({ '.assay/config.toml': repo.read('.assay/config.toml') + config });
  return repo;
}

it('catches answers kept in a table, without seeing them', async (test) => {
  const link = 'ln -s ../add.js test/link.test.js';
  const repo = examinedProject(test, { executor: [TABLE, REAL_FIX], examiner: `${WRITE_EXAM}\n${link}` });
  await repo.create();
  const { work } = await repo.ok('work', 'run', 'w', '--examine');
  expect(work).toMatchObject({ iterations: 2, exam: { status: 'passed', tests: 1 } });
  expect(repo.prompts('reviewer')[0]).toContain(`### "${NAME}"`);
  expect(repo.prompts('executor')[1]).not.toMatch(/1234|large numbers/);
  expect(repo.notes.read('seen')).toContain('a - b');
  if (canConfine) expect(repo.notes.read('seen')).not.toMatch(/quagga|STRAYED/);

  const { stdout } = await repo.text('work', 'log', 'w', '--exam');
  expect(stdout).toMatch(/--- test\/exam.test.js ---.*5555.*Dropped:\s+- test\/link.test.js/s);
  expect(repo.git('log', '-p', 'codex/w')).not.toMatch(/add\(1234|large numbers/);
});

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
  expect(work.exam).toEqual({ status: 'dismissed', tests: 1, failed: 1, dismissed });
  expect(repo.prompts('reviewer')[0]).toContain("Cannot find module '../absent.js'");
});

it('holds through a detached run, and fails code that exits on an input that it does not know', async (test) => {
  const exits = "echo 'exports.add = (a) => (a < 9 ? 5 : process.exit(0));' >add.js";
  const repo = examinedProject(test, { executor: [exits], examiner: WRITE_EXAM });
  await repo.create();
  await repo.assay('work', 'run', 'w', '--examine', '--detach', '--max-iterations', '1');
  expect((await repo.assay('work', 'log', 'w', '--follow')).work.exam.status).toBe('failed');
  expect((await repo.assay('branch', 'merge', '--work-id', 'w')).codes).toEqual(['validation_failed']);
  expect((await repo.text('work', 'log', 'w', '--exam')).stdout).toContain(NAME);
});
