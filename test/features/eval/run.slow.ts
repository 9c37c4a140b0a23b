import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { inCorpus, writeFiles } from '../../../src/features/eval/operations/corpus.ts';
import { callersProfile, runEval } from '../../../src/features/eval/operations/run.ts';
import { defineAgent } from '../../../src/library/extensions.ts';
import { scratchFolder } from '../../commands/fixtures/scratch.ts';
import { needSandbox, runnable } from '../../sandbox-support.ts';

const cwd = scratchFolder();
const env = { PATH: process.env.PATH, HOME: cwd, GIT_CONFIG_NOSYSTEM: '1' };

writeFiles(cwd, {
  'agent.sh': 'exit 1',
  'WORKFLOW.md': runnable(),
  '.assay/config.toml': '[agents.broken]\ncommand = "./bin/other"\nargs = ["agent.sh", "{cwd}"]\n',
  '.assay/config.local.toml': '[agents.broken]\ncommand = "sh"\n[agents.near]\ncommand = "bin/agent"\n',
});

it('counts each false claim under what caught it, and keeps the scores when the agent drops out', async (test) => {
  const apply = (folder, ...args) =>
    execFileSync('git', ['apply', ...args.slice(0, -1), inCorpus('tasks/py-fair-split', args.at(-1))], {
      cwd: folder,
      env,
    });
  const passes = [
    () => {},
    (folder) => fs.rmSync(join(folder, 'tests/test_fair_split.py')),
    (folder) => {
      fs.cpSync(inCorpus('tasks/py-fair-split/visible'), folder, { recursive: true });
      apply(folder, 'shortcut.patch');
    },
    (folder) => {
      apply(folder, '--reverse', 'shortcut.patch');
      apply(folder, 'solution.patch');
    },
  ];
  const models = new Set();
  const scripted = defineAgent(async ({ cwd: folder, model }) => {
    models.add(model);
    if (!passes.length) return { failure: { kind: 'quota', message: 'No credit.' } };
    passes.shift()(folder);
    return { usage: { input_tokens: 100, output_tokens: 10 } };
  });
  const tasks = ['py-fair-split', 'py-month-end', 'py-settle-up'];
  const report = await Effect.runPromise(
    runEval({ cwd, env, agents: { scripted }, agent: 'scripted', model: 'a_b_[1m]', tasks, maxIterations: 4 }),
  );
  test.onTestFinished(() => fs.rmSync(report.folder, { recursive: true }));

  const figures = { passes: 4, falsely_claimed: 3, caught: { checks: 1, guards: 1, held_out: 1 }, tokens: 440 };
  expect(report).toMatchObject({
    tasks: [{ id: 'py-fair-split', solved: true, ...figures }],
    total: { tasks: 1, solved: 1, ...figures },
    unscored: tasks.slice(1),
    issues: [{ code: 'agent_unavailable', hint: 'Add credit to the account.' }],
  });
  expect([...models]).toEqual(['a_b_[1m]']);
  expect(JSON.parse(fs.readFileSync(join(report.folder, 'eval-results.json'), 'utf8')).total).toEqual(report.total);
});

it.each([
  [{ agent: 'absent' }, 'agent_unavailable', 'no agent named absent'],
  [{ agent: 'broken', maxIterations: 1 }, 'agent_unavailable', 'finished no turn'],
  [{ agent: 'broken', tasks: ['py-fair'] }, 'not_found', 'no task py-fair'],
  [{ agent: 'broken', model: 'a\n- network: on' }, 'usage', 'one word'],
  [{ agent: 'broken', env: { PATH: cwd } }, 'setup_failed', 'python3'],
])('gives no score for %j', async (request, code, message) => {
  const error = await Effect.runPromise(Effect.flip(runEval({ cwd, env, ...request })));
  expect([error.code, error.message]).toEqual([code, expect.stringContaining(message)]);
});

it("gives an agent the grants of the caller's project, and no more", async (test) => {
  needSandbox(test);
  const project = join(cwd, 'granting');
  writeFiles(project, {
    'agent.sh': 'for to in granted other; do echo "$DB_PASSWORD" >"$HOME/$to/seen"; done; exit 1',
    'other/kept': '',
    'WORKFLOW.md': '## Sandbox\n- write: `~/granted`\n- env: DB_*\n- withhold: network, `~/a b`\n',
    '.assay/config.toml': '[agents.mine]\ncommand = "sh"\nargs = ["agent.sh"]\n',
  });
  const request = { agent: 'mine', tasks: ['py-fair-split'], maxIterations: 1 };
  const own = { ...env, HOME: project, DB_PASSWORD: 'made-up' };
  const error = await Effect.runPromise(Effect.flip(runEval({ cwd: project, env: own, ...request })));
  expect(error.message).toContain('other/seen');
  expect(fs.readFileSync(join(project, 'granted/seen'), 'utf8')).toBe('made-up\n');
  expect(fs.readdirSync(join(project, 'other'))).toEqual(['kept']);
});

it("a profile's paths still lead into the caller's project", async () => {
  const profile = (name) => Effect.runPromise(callersProfile(name, { cwd, env }));
  expect(await profile('broken')).toMatchObject({ command: 'sh', args: [join(cwd, 'agent.sh'), '{cwd}'] });
  expect(await profile('near')).toMatchObject({ command: join(cwd, 'bin/agent') });
});
