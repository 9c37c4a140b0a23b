import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { lastFiredFile } from '../../../../src/features/sessions/model/hook/places.ts';
import { SESSION_CHECKS } from '../../../../src/features/sessions/operations/doctor.ts';
import {
  installHooks,
  installPlugin,
  uninstallHooks,
  uninstallPlugin,
} from '../../../../src/features/sessions/operations/plugin-install.ts';
import { unlocatedLayer } from '../../../../src/library/live.ts';

const CONFIG = '# Mine.\nmodel = "a"\n';
const SETTINGS = '{\n  "model": "opus"\n}\n';

/** A scratch machine on which Assay and both agents are only empty files. */
function machine({ onTestFinished }, files = {}, variables = () => ({})) {
  const top = fs.mkdtempSync(join(fs.realpathSync(tmpdir()), 'assay-plugin-'));
  onTestFinished(() => fs.rmSync(top, { recursive: true }));
  const at = (path) => join(top, path);
  const write = (path, text, mode) => {
    fs.mkdirSync(dirname(at(path)), { recursive: true });
    fs.writeFileSync(at(path), text, { mode });
  };
  for (const path of ['dist/assay.cjs', 'dist/assay-hook.cjs', 'bin/codex', 'bin/claude']) write(path, '', 0o755);
  for (const [path, text] of Object.entries({ 'repo/README.md': '', ...files })) write(path, text, 0o600);
  fs.symlinkSync(at('dist/assay.cjs'), at('bin/assay'));
  const env = { PATH: `${at('bin')}:/usr/bin:/bin`, HOME: at('home'), ...variables(at) };
  const run = (program) => Effect.runPromise(Effect.provide(program, unlocatedLayer({ cwd: at('repo'), env })));
  return {
    at,
    write,
    run,
    self: { node: process.execPath, assay: at('bin/assay') },
    read: (path) => fs.readFileSync(at(path), 'utf8'),
    has: (path) => fs.existsSync(at(path)),
    modeOf: (path) => fs.statSync(at(path)).mode & 0o777,
    everything: () => fs.readdirSync(top, { recursive: true }).sort(),
    doctor: async () => (await run(SESSION_CHECKS[0].run({}))).map(({ level, message }) => `${level}: ${message}`),
  };
}

it("the plugin is previewed, installed once, and removed, and the user's settings come through whole", async (test) => {
  const m = machine(test, { 'home/.codex/config.toml': CONFIG, 'dotfiles/claude.json': SETTINGS });
  fs.mkdirSync(m.at('home/.claude'));
  fs.symlinkSync('../../dotfiles/claude.json', m.at('home/.claude/settings.json'));
  const before = m.everything();

  const preview = await m.run(installPlugin({ ...m.self, dryRun: true }));
  expect(m.everything()).toEqual(before);
  expect(preview.diff).toContain(' model = "a"\n+\n+[marketplaces.assay-local]\n');

  const done = await m.run(installPlugin(m.self));
  expect(done).toMatchObject({ created: preview.created, diff: preview.diff, warnings: [] });
  expect(done.updated).toEqual([m.at('home/.codex/config.toml'), m.at('dotfiles/claude.json')]);
  expect(done.next[0]).toContain('/hooks');
  expect(m.read('home/.codex/config.toml')).not.toMatch(/trust/);
  expect(fs.readFileSync(join(done.backup, 'config.toml'), 'utf8')).toBe(CONFIG);
  expect(fs.lstatSync(m.at('home/.claude/settings.json')).isSymbolicLink()).toBe(true);
  expect(['home/.codex/config.toml', 'home/.assay'].map(m.modeOf)).toEqual([0o600, 0o700]);
  expect(await m.run(installPlugin(m.self))).toMatchObject({ diff: '', backup: null });

  m.write('home/.claude/plugins/known_marketplaces.json', '{"other": {}, "assay-local": {}}');
  await m.run(uninstallPlugin());
  expect([m.read('home/.codex/config.toml'), m.read('dotfiles/claude.json')]).toEqual([CONFIG, SETTINGS]);
  expect(m.read('home/.claude/plugins/known_marketplaces.json')).toBe('{"other": {}}');
  expect(done.created.filter((path) => !fs.existsSync(path))).toEqual([]);

  m.write('home/.codex/plugins/cache/other/file', '');
  expect((await m.run(uninstallPlugin({ deleteFiles: true }))).removed.toSorted()).toEqual(done.created.toSorted());
  expect(m.everything().filter((path) => /assay-local|plugin\/|cache\/other\//.test(path))).toEqual([
    'home/.codex/plugins/cache/other/file',
  ]);
});

it("the agents' own variables say where they live, and an older copy goes", async (test) => {
  const old = 'x/plugins/cache/assay-local/assay/0.0.1';
  const m = machine(test, { [`${old}/hooks/hooks.json`]: '{}' }, (at) => ({
    CODEX_HOME: at('x/'),
    CLAUDE_CONFIG_DIR: at('y'),
  }));
  await m.run(installPlugin(m.self));
  expect(['x/config.toml', 'y/settings.json', old, 'home/.codex'].map(m.has)).toEqual([true, true, false, false]);
});

it.for([
  ['broken', '{"model": }', /settings\.json.* not JSON/],
  ['in UTF-16', Buffer.from('\uFEFF{}', 'utf16le'), /not UTF-8/],
])('nothing is written for either agent if one file is %s', async ([, text, message], test) => {
  const m = machine(test, { 'home/.codex/config.toml': CONFIG, 'home/.claude/settings.json': text });
  const before = m.everything();
  expect((await m.run(Effect.flip(installPlugin(m.self)))).message).toMatch(message);
  expect([m.everything(), m.read('home/.codex/config.toml')]).toEqual([before, CONFIG]);
  expect(await m.doctor()).toEqual([expect.stringMatching(/^warn: .*settings\.json/)]);
});

it('nothing is written for either agent if one file is read-only', async (test) => {
  const m = machine(test, { 'home/.codex/config.toml': CONFIG });
  m.write('home/.claude/settings.json', SETTINGS, 0o444);
  const before = m.everything();
  expect((await m.run(Effect.flip(installPlugin(m.self)))).message).toMatch(/settings\.json is read-only/);
  expect([m.everything(), m.read('home/.codex/config.toml')]).toEqual([before, CONFIG]);
});

it("a repository's hooks call the program by name once that is on the PATH, and leave nothing behind", async (test) => {
  const m = machine(test, { 'repo/.claude/settings.json': SETTINGS });
  const command = () => JSON.parse(m.read('repo/.codex/hooks.json')).hooks.Stop[0].hooks[0].command;
  expect((await m.run(installHooks(m.self))).warnings[0].message).toContain('only this machine');
  expect(command()).toContain(m.at('dist/assay-hook.cjs'));

  fs.symlinkSync(m.at('dist/assay-hook.cjs'), m.at('bin/assay-hook'));
  expect((await m.run(installHooks(m.self))).warnings).toEqual([]);
  expect(command()).toBe('assay-hook codex');

  await m.run(uninstallHooks());
  expect([m.has('repo/.codex/hooks.json'), m.read('repo/.claude/settings.json')]).toEqual([false, SETTINGS]);
});

it('the doctor tells installed hooks from those that fire, and names what is in their way', async (test) => {
  const m = machine(test);
  const codex = { ...m.self, agent: 'codex' };
  const hear = () => m.write(`home/.assay/${lastFiredFile('codex', 'plugin', 'a')}`, '{"at":"2030-01-01T09:00:00Z"}');
  const says = async (...patterns) =>
    expect(await m.doctor()).toEqual(patterns.map((each) => expect.stringMatching(each)));
  await says(/^info: None are installed/);
  await m.run(installPlugin(codex));
  await says(/^warn: .* have not fired/);
  hear();
  await says(/^info: The plugin's hooks for Codex last fired at 2030-01-01/);
  expect((await m.run(installPlugin(codex))).next).toEqual([]);

  await m.run(installPlugin({ ...codex, node: m.at('gone/node') }));
  await says(/^warn: .*gone\/node, which cannot be found/);
  await m.run(installPlugin(codex));
  await says(/^warn: .* have not fired/);

  m.write('repo/.codex/hooks.json', '{} // Mine.');
  fs.appendFileSync(m.at('home/.codex/config.toml'), '[features]\nplugins = false\n');
  await m.run(installHooks(codex));
  await says(/features.plugins = false/, /has comments/, /runs each twice/);

  fs.rmSync(m.at('home/.codex/plugins'), { recursive: true });
  m.write('repo/.codex/hooks.json', '{"hooks": {"Stop": [{"hooks": [{"command": "assay-hook codex"}]}]}}');
  fs.symlinkSync(m.at('dist/assay-hook.cjs'), m.at('bin/assay-hook'));
  await says(/are gone/, /leave out SessionStart/, /twice/);
});
