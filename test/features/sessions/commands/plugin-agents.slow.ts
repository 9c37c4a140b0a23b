import { execFile, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { stringify } from 'smol-toml';
import { expect, it } from 'vitest';
import { PLUGIN_SKILLS } from '../../../../src/features/sessions/model/plugin/plugin-files.ts';
import { createClaudeHome, createCodexHome } from '../../../../src/testing/scripted-model.ts';
import { PACKAGE, project } from '../../../e2e/project.ts';

/** With plugins on, Codex fetches a catalogue from the internet. Here it has loopback and nothing else. */
const OFFLINE = ['unshare', '-rn', 'sh', '-c', 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', 'sh'];
const canGoOffline = spawnSync(OFFLINE[0], [...OFFLINE.slice(1), 'true']).status === 0;

/** Codex has no way to grant trust without a terminal. */
const AS_IF_TRUSTED = '--dangerously-bypass-hook-trust';

const NOTES = 'Not yet committed.\n';

/** A repository with a work checked out, and an Assay and a home whose paths a shell would misread. */
async function machine(test, agent) {
  const repo = project(test, { files: { 'notes.txt': '' } });
  const awkward = join(repo.scratch, `it's "$HOME" \`here\``);
  fs.cpSync(join(PACKAGE, 'dist'), join(awkward, 'dist'), {
    recursive: true,
    filter: (path) => !path.endsWith('/lib'),
  });
  fs.symlinkSync(join(PACKAGE, 'node_modules'), join(awkward, 'node_modules'));
  const home = {
    home: repo.env.HOME,
    modelUrl: 'http://127.0.0.1',
    programFolders: [join(PACKAGE, 'node_modules/.bin')],
  };
  Object.assign(repo.env, await (agent === 'codex' ? createCodexHome : createClaudeHome)(home), {
    ASSAY_HOME: join(repo.scratch, "assay's home"),
  });
  await repo.create('find-the-answer');
  await repo.ok('work', 'checkout', 'find-the-answer');
  repo.write({ 'notes.txt': NOTES });

  const run = async (program, ...args) =>
    (await promisify(execFile)(program, args, { cwd: repo.root, env: repo.env, maxBuffer: 2 ** 26 })).stdout;
  const assay = [process.execPath, join(awkward, 'dist/assay.cjs')];
  return {
    repo,
    run,
    server: { command: assay[0], args: [assay[1], 'mcp'] },
    assay: (...args) => run(...assay, ...args, '--agent', agent),
    doctor: async () => (await repo.assay('doctor')).checks.filter(({ check }) => check === 'hooks'),
    /** Each request that reached the model, as text. */
    async session({ within = [], server, prompt = 'Write add.js', flags = [] }) {
      const driver = [
        process.execPath,
        join(import.meta.dirname, '../fixtures/plugin-session.mjs'),
        agent,
        server,
        prompt,
        ...flags,
      ];
      const { failed, output, requests } = JSON.parse(await run(...within, ...driver));
      expect(failed, output).toBe(false);
      return requests.map((request) => JSON.stringify(request));
    },
  };
}

/** The script reads, resets, asks for the status, edits, and says that it is done. */
async function expectGuarded({ repo, doctor }, requests) {
  const firstWith = (pattern) => requests.findIndex((request) => pattern.test(request));
  expect({
    context: firstWith(/The active Assay work is find-the-answer/),
    denial: firstWith(/hard_reset/),
    status: firstWith(/\\"id\\": ?\\"find-the-answer\\"/),
    raised: firstWith(/changed_without_verification/),
    requests: requests.length,
  }).toEqual({ context: 0, denial: 2, status: 3, raised: 5, requests: 6 });
  expect([repo.read('notes.txt'), repo.has('add.js')]).toEqual([NOTES, true]);
  expect(await doctor()).toMatchObject([{ level: 'info', message: expect.stringContaining('last fired') }]);
}

function expectPlugin([first]) {
  expect(first).toMatch(/project_token\W{1,20}[0-9a-f]{32}/);
  for (const name of Object.keys(PLUGIN_SKILLS)) expect(first).toContain(`assay:${name}`);
  expect(first).toContain('# Plan the tests first');
}

function expectUnguarded({ repo }, requests) {
  expect(requests.join()).not.toMatch(/The active Assay work|changed_without_verification/);
  expect([requests.length, repo.read('notes.txt')]).toEqual([5, '']);
  repo.write({ 'notes.txt': NOTES });
  fs.rmSync(join(repo.root, 'add.js'));
}

it('Claude Code validates the plugin, runs all of it, and none once it is uninstalled', async (test) => {
  const m = await machine(test, 'claude');
  await m.assay('plugin', 'install');
  for (const folder of ['', 'plugins/assay']) {
    const path = join(m.repo.env.ASSAY_HOME, 'plugin/claude', folder);
    expect(await m.run('claude', 'plugin', 'validate', '--strict', path)).toContain('Validation passed');
  }
  const server = 'mcp__plugin_assay_assay';
  const requests = await m.session({ server, prompt: '/assay:plan-tests' });
  await expectGuarded(m, requests);
  expectPlugin(requests);

  await m.assay('plugin', 'uninstall');
  expect(await m.run('claude', 'plugin', 'list')).not.toContain('assay-local');
  fs.rmSync(join(m.repo.root, 'add.js'));
  expectUnguarded(m, await m.session({ server }));
});

it("Claude Code runs a repository's hooks", async (test) => {
  const m = await machine(test, 'claude');
  await m.assay('hooks', 'install');
  const flags = ['--mcp-config', JSON.stringify({ mcpServers: { assay: m.server } })];
  await expectGuarded(m, await m.session({ server: 'mcp__assay', flags }));
});

it('Codex runs all of the plugin, and none once it is uninstalled', async (test) => {
  test.skip(!canGoOffline, 'This needs `unshare -rn` and `ip`, to keep Codex off the network.');
  const m = await machine(test, 'codex');
  await m.assay('plugin', 'install');
  const turn = { within: OFFLINE, server: 'mcp__assay', flags: [AS_IF_TRUSTED] };
  const config = join(m.repo.env.CODEX_HOME, 'config.toml');
  fs.writeFileSync(config, fs.readFileSync(config, 'utf8').replace('\nplugins = false', '\nplugins = true'));
  expect(await m.run(...OFFLINE, 'codex', 'plugin', 'list')).toMatch(/assay@assay-local +installed, enabled/);
  const requests = await m.session({ ...turn, prompt: 'Use $assay:plan-tests' });
  await expectGuarded(m, requests);
  expectPlugin(requests);

  await m.assay('plugin', 'uninstall');
  fs.rmSync(join(m.repo.root, 'add.js'));
  expectUnguarded(m, await m.session(turn));
});

it("Codex runs a repository's hooks, but only once they are trusted", async (test) => {
  const m = await machine(test, 'codex');
  await m.assay('hooks', 'install');
  const settings = {
    projects: { [m.repo.root]: { trust_level: 'trusted' } },
    mcp_servers: { assay: { ...m.server, env_vars: ['ASSAY_HOME'], required: true } },
  };
  fs.appendFileSync(join(m.repo.env.CODEX_HOME, 'config.toml'), `\n${stringify(settings)}`);

  expectUnguarded(m, await m.session({ server: 'mcp__assay' }));
  expect(await m.doctor()).toMatchObject([{ level: 'warn', hint: expect.stringContaining('/hooks') }]);
  await expectGuarded(m, await m.session({ server: 'mcp__assay', flags: [AS_IF_TRUSTED] }));
});
