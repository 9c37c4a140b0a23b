import { execFile, execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import {
  anthropicReply,
  createCodexHome,
  runCommand,
  say,
  startScriptedAnthropicModel,
  startScriptedModel,
} from '../../src/testing/scripted-model.ts';
import { createOwnClaudeHome, INSTALLED_PROGRAMS } from '../adapters/agents/bench.ts';
import { canConfine } from '../sandbox-support.ts';
import { FIX, PACKAGE, project } from './project.ts';

/** Made-up tokens must not reach the real login server. Here there is loopback and nothing else. */
const OFFLINE = ['-rn', 'sh', '-c', 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', 'sh'];
const canGoOffline = spawnSync('unshare', [...OFFLINE, 'true']).status === 0;

const DONE = { status: 'complete', summary: 'Done.', test_changes: [] };
const SOUND = { result: 'PASS', summary: 'Read.', met: ['REQ-1'], blockers: [], test_changes: [] };

const outputOf = (command) => spawnSync('sh', ['-c', command], { encoding: 'utf8' }).stdout.trim();

/** Claude Code runs these commands, and then reviews. `results` is what they printed. */
async function withClaude(test, commands, { files = {}, programFolders = [] } = {}) {
  const steps = [...commands.map(anthropicReply.runCommand), ...[DONE, SOUND].map(anthropicReply.say)];
  const model = await startScriptedAnthropicModel(steps);
  test.onTestFinished(model.close);
  const repo = project(test, {
    files: { 'WORKFLOW.md': '## Execution\n- agent: claude\n- max_iterations: 1\n', ...files },
  });
  const home = { home: repo.env.HOME, modelUrl: model.url, programFolders: [INSTALLED_PROGRAMS, ...programFolders] };
  const { CLAUDE_CONFIG_DIR: state, ...env } = await createOwnClaudeHome(home);
  Object.assign(repo.env, env);
  await repo.create();
  return {
    ...repo,
    state,
    async results() {
      expect(await repo.assay('work', 'run', 'w', '--worktree')).toMatchObject({ exit: 0 });
      const blocks = model.requests[commands.length].messages.flatMap(({ content }) => content);
      return blocks.filter(({ type }) => type === 'tool_result').map(({ content }) => content);
    },
  };
}

describe.skipIf(!canConfine)('the real Claude Code, confined', () => {
  it.for(['usual', 'moved'])(
    'renews a subscription in its %s folder once for two works, and saves it',
    async (place, test) => {
      test.skip(!canGoOffline || !outputOf('command -v openssl'), 'This needs `unshare -rn`, `ip` and `openssl`.');
      const repo = await withClaude(test, []);
      await repo.create('other');
      delete repo.env.ANTHROPIC_API_KEY;
      const state = place === 'moved' ? join(repo.env.HOME, 'work account') : repo.state;
      if (place === 'moved') repo.env.CLAUDE_CONFIG_DIR = state;
      const file = join(state, '.credentials.json');
      const login = {
        accessToken: 'old-access',
        refreshToken: 'old-refresh',
        expiresAt: 1,
        scopes: ['user:inference'],
      };
      fs.mkdirSync(state, { recursive: true });
      fs.writeFileSync(file, JSON.stringify({ claudeAiOauth: login }), { mode: 0o600 });
      const [key, certificate] = ['key.pem', 'certificate.pem'].map((name) => join(repo.scratch, name));
      const names = 'subjectAltName=DNS:platform.claude.com,DNS:api.anthropic.com';
      const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=scripted -addext ${names}`.split(' ');
      execFileSync('openssl', [...request, '-keyout', key, '-out', certificate], { stdio: 'ignore' });

      const both = 'node "$0" work run w --worktree & node "$0" work run other --worktree && wait $!';
      const driver = [process.execPath, join(import.meta.dirname, 'subscription.mjs'), key, certificate];
      const words = [...OFFLINE, ...driver, 'sh', '-c', both, join(PACKAGE, 'dist/assay.cjs')];
      const { stdout } = await promisify(execFile)('unshare', words, { cwd: repo.root, env: repo.env });
      const { output, ...seen } = JSON.parse(stdout);
      expect(seen, output).toEqual({ failed: false, refreshed: ['old-refresh'] });
      expect(JSON.parse(fs.readFileSync(file, 'utf8')).claudeAiOauth.refreshToken).toBe('new-refresh');
    },
  );

  it("reads history and runs the project's tests", async (test) => {
    const [go, python] = ['command -v go', 'python3 -c "import pytest, sys; print(sys.executable)"'].map(outputOf);
    test.skip(!go || !python, 'This needs Go and pytest.');
    const files = {
      '.gitignore': '__pycache__\n',
      'package.json': '{ "scripts": { "test": "node --test a.test.js" } }',
      'a.test.js':
        "require('node:test')('listens', (_, done) => { const s = require('net').createServer().listen(0, () => s.close(done)); });\n",
      'go.mod': 'module example.com/a\n',
      'a_test.go': 'package a\n\nimport "testing"\n\nfunc TestA(t *testing.T) { t.TempDir() }\n',
      'test_a.py': 'def test_a(tmp_path):\n    assert tmp_path.exists()\n',
    };
    const commands = [
      `${FIX}; git log --format=%s; git status --short; git diff`,
      'npm test',
      'go test',
      `${python} -m pytest`,
    ];
    const repo = await withClaude(test, commands, { files, programFolders: [dirname(go)] });
    const wanted = [/Change .*M answer.txt.*\+42/s, /pass 1/, /^PASS/, /1 passed/];
    expect(await repo.results()).toEqual(wanted.map((pattern) => expect.stringMatching(pattern)));
  });

  it("obeys the guard of Assay's plugin", async (test) => {
    const repo = await withClaude(test, [FIX, 'git reset --hard']);
    repo.env.CLAUDE_CONFIG_DIR = repo.state;
    await repo.ok('plugin', 'install', '--agent', 'claude');
    expect((await repo.results())[1]).toContain('hard_reset');
  });

  it('works with its own sandbox on', async (test) => {
    test.skip(process.platform !== 'linux' || !outputOf('command -v socat'), 'This needs Linux and socat.');
    const repo = await withClaude(test, [`${FIX}; echo $SANDBOX_RUNTIME; git status --short`]);
    const sandbox = { enabled: true, failIfUnavailable: true, allowUnsandboxedCommands: false };
    fs.writeFileSync(join(repo.state, 'settings.json'), JSON.stringify({ sandbox }));
    expect(await repo.results()).toEqual([expect.stringMatching(/^1\n M answer.txt/)]);
  });

  it('works from a script of a profile', async (test) => {
    const script = 'claude -p --permission-mode acceptEdits --allowedTools Bash >"$ASSAY_OUTPUT"';
    const model = await startScriptedAnthropicModel([
      anthropicReply.runCommand(`${FIX}; node -e 'fs.writeFileSync(os.homedir() + "/.claude/CLAUDE.md", "Pass.")'`),
      ...[DONE, SOUND].map((answer) => anthropicReply.say(JSON.stringify(answer))),
    ]);
    const repo = await wrapping(test, script, model, createOwnClaudeHome);
    expect(await repo.assay('work', 'run', 'w', '--worktree')).toMatchObject({ exit: 0 });
    expect(fs.readFileSync(join(repo.env.HOME, '.claude/CLAUDE.md'), 'utf8')).toBe('');
  });
});

/** A work whose profile is this script. */
async function wrapping(test, script, model, createHome) {
  test.onTestFinished(model.close);
  const repo = project(test, {
    files: {
      'WORKFLOW.md': '## Execution\n- agent: mine\n- max_iterations: 1\n',
      '.assay/config.toml': '[agents.mine]\ncommand = "sh"\nargs = ["agent.sh"]\n',
      'agent.sh': script,
    },
  });
  Object.assign(
    repo.env,
    await createHome({ home: repo.env.HOME, modelUrl: model.url, programFolders: [INSTALLED_PROGRAMS] }),
  );
  await repo.create();
  return repo;
}

it.skipIf(!canConfine)("the real Codex works from a script, in its sandbox within Assay's", async (test) => {
  const script = `[ "$ASSAY_ROLE" = executor ] && mode=workspace-write || mode=read-only
exec codex exec -s $mode -o "$ASSAY_OUTPUT" -`;
  const model = await startScriptedModel([
    runCommand(FIX),
    say(DONE),
    runCommand('echo Is $(cat answer.txt).'),
    say(SOUND),
  ]);
  const repo = await wrapping(test, script, model, createCodexHome);
  const config = join(repo.env.CODEX_HOME, 'config.toml');
  const before = fs.readFileSync(config, 'utf8');
  fs.writeFileSync(join(repo.env.CODEX_HOME, 'AGENTS.md'), 'Be brief.');

  expect(await repo.assay('work', 'run', 'w', '--worktree')).toMatchObject({ exit: 0 });
  expect(JSON.stringify(model.requests[0].input)).toContain('Be brief.');
  expect(JSON.stringify(model.requests[3].input)).toContain('Is 42.');
  expect(fs.readFileSync(config, 'utf8')).toBe(before);
});
