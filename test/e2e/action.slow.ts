// GitHub's runner is played here: it fills in the expressions, and runs each step with bash.
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { PACKAGE, project } from './project.ts';

const read = (path) => fs.readFileSync(join(PACKAGE, path), 'utf8');
const ACTION = parse(read('action.yml'));
const { ACTIONLINT } = process.env;

/** Stands in for `npm ci`, which would need the registry. */
const NPM = `#!/bin/sh\n[ "$1" = ci ] && [ -f package-lock.json ] && ln -s '${PACKAGE}/dist' dist\n`;

function play(repo, name, { inputs = {}, pull = {}, cwd = repo.root, env = {} } = {}) {
  const valueFor = (expression) => {
    const input = /^inputs\.(.+)/.exec(expression)?.[1];
    if (input) return inputs[input] ?? ACTION.inputs[input].default;
    return pull[expression.replace('github.event.pull_request.', '')] ?? '';
  };
  const step = ACTION.runs.steps.find((each) => each.name === name);
  const filled = Object.entries(step.env ?? {}).map(([key, text]) => [
    key,
    valueFor(/^\$\{\{ (.+) \}\}$/.exec(text)[1]),
  ]);
  const runner = { RUNNER_TEMP: join(repo.scratch, 'temp'), GITHUB_ACTION_PATH: PACKAGE };
  const PATH = `${join(repo.scratch, 'bin')}:${repo.env.PATH}`;
  const { status, stdout, stderr } = spawnSync('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run], {
    cwd,
    encoding: 'utf8',
    env: { ...repo.env, PATH, ...runner, ...Object.fromEntries(filled), ...env },
  });
  return { status, output: stdout + stderr };
}

function tool(repo, name, script) {
  fs.mkdirSync(join(repo.scratch, 'bin'), { recursive: true });
  fs.writeFileSync(join(repo.scratch, 'bin', name), script, { mode: 0o755 });
}

/** A clone as actions/checkout leaves it: at a trial merge, with no local branch and no identity. */
function onRunner(repo, branch) {
  tool(repo, 'npm', NPM);
  expect(play(repo, 'Build Assay').status).toBe(0);
  repo.git('clone', '--branch', 'main', repo.root, '../runner');
  const runner = repo.at(join(repo.scratch, 'runner'));
  runner.git('switch', '--detach');
  runner.git('branch', '-D', 'main');
  runner.git('merge', '--no-ff', '-m', 'Trial', `origin/${branch}`);
  const pull = { 'base.ref': 'main', 'head.sha': repo.git('rev-parse', branch), 'head.repo.clone_url': repo.root };
  const env = { GIT_CONFIG_GLOBAL: '/dev/null' };
  return (inputs, more = {}) => play(repo, 'Run Assay', { inputs, pull: { ...pull, ...more }, cwd: runner.root, env });
}

test('no expression is part of a script', () => {
  expect(ACTION.runs.steps.map(({ run }) => run).join()).not.toContain('${{');
});

test.skipIf(!ACTIONLINT)('actionlint accepts the action, its scripts and the example (needs ACTIONLINT)', (context) => {
  const repo = project(context);
  const lint = (workflow) => {
    repo.write({ 'action.yml': read('action.yml'), '.github/workflows/assay.yml': workflow });
    const { status, stdout } = spawnSync(ACTIONLINT, ['-no-color'], { cwd: repo.root, encoding: 'utf8' });
    return `${status}${stdout}`;
  };
  const example = read('examples/pull-request.yml').replaceAll('OWNER/assay@COMMIT', './');
  expect(lint(example)).toBe('0');
  expect(lint(example.replace('signers:', 'signer:'))).toContain('input "signer" is not defined');
  // It does not read the steps of a composite action, so they are given to it as a job.
  const inputs = Object.fromEntries(Object.keys(ACTION.inputs).map((name) => [name, { type: 'string' }]));
  const job = { 'runs-on': 'ubuntu-latest', steps: ACTION.runs.steps };
  expect(lint(JSON.stringify({ on: { workflow_call: { inputs } }, jobs: { job } }))).toBe('0');
});

test("the sandbox's step lifts Ubuntu's restriction only where bubblewrap cannot start", (context) => {
  const repo = project(context);
  tool(repo, 'sudo', '#!/bin/sh\nexec "$@"\n');
  tool(repo, 'sysctl', '#!/bin/sh\necho "$@"\n');
  for (const [exit, output] of [
    [0, ''],
    [1, '-w kernel.apparmor_restrict_unprivileged_userns=0\n'],
  ]) {
    tool(repo, 'bwrap', `#!/bin/sh\nexit ${exit}\n`);
    expect(play(repo, 'Install the sandbox')).toEqual({ status: 0, output });
  }
});

test("gate judges the pull request's head, with each line of `checks` as a check", (context) => {
  const repo = project(context);
  repo.git('switch', '-c', 'topic');
  repo.commit({ 'answer.txt': '42\n' });
  const run = onRunner(repo, 'topic');
  const passed = run({ checks: 'sh check.sh\n\ntest "$(echo a b)" = "a b"\n' });
  expect(passed.output).toMatch(/^::stop-commands::(\S+)\n.*VAL-2.*passes the gate.*\n::\1::\n$/s);
  expect([passed.status, run({ checks: 'sh check.sh\nfalse' }).status]).toEqual([0, 1]);
  expect(run({ command: 'gate; true' })).toEqual({ status: 2, output: '::error::"command" must be gate or verify.\n' });
  expect(run({}, { 'head.sha': '' }).output).toContain('pull requests only');
  expect(run({}, { 'base.ref': 'other' }).output).toContain('fetch-depth: 0');
});

test("verify checks the head's evidence, and takes the signers from the base", async (context) => {
  const repo = project(context);
  const signerOf = (name) => {
    spawnSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', join(repo.scratch, name)]);
    return `operator@example.com ${fs.readFileSync(join(repo.scratch, `${name}.pub`), 'utf8')}`;
  };
  const [own, other] = [signerOf('own'), signerOf('other')];
  repo.commit({ ours: own, theirs: other });
  repo.git('config', 'gpg.format', 'ssh');
  repo.git('config', 'user.signingKey', join(repo.scratch, 'own'));
  repo.git('config', 'commit.gpgSign', 'true');
  repo.git('switch', '-c', 'topic');
  repo.commit({ theirs: own });
  await repo.ok('do', 'Find the answer', '--id', 'w', '--check', 'sh check.sh');
  await repo.ok('branch', 'merge', 'w');
  const run = onRunner(repo, 'topic');
  expect(run({ command: 'verify', signers: 'ours' })).toEqual({
    status: 0,
    output: expect.stringContaining('signed by'),
  });
  expect(run({ command: 'verify', signers: 'theirs' }).status).toBe(1);
  expect(run({ command: 'verify', signers: 'absent' }).status).toBe(2);
});
