import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { addonFailure } from '../../src/adapters/sqlite/driver.ts';
import { PACKAGE, project } from './project.ts';

/** The programs and the driver, as an install that runs no scripts leaves them. */
function installWithoutAddon(folder) {
  const driver = ['better-sqlite3/package.json', 'better-sqlite3/lib', 'bindings', 'file-uri-to-path'];
  const programs = fs.readdirSync(join(PACKAGE, 'dist')).filter((name) => name.endsWith('.cjs'));
  for (const path of [...programs.map((name) => `dist/${name}`), ...driver.map((name) => `node_modules/${name}`)]) {
    fs.cpSync(join(PACKAGE, path), join(folder, path), { recursive: true });
  }
}

it('without the addon, a command and the doctor give the fix, and the hook keeps quiet', async (test) => {
  const repo = project(test);
  const folder = join(repo.env.HOME, 'my tools');
  installWithoutAddon(folder);
  const start = (program, args, input = '') =>
    spawnSync(process.execPath, [program, ...args], { cwd: repo.root, env: repo.env, input, encoding: 'utf8' });
  expect(start(join(PACKAGE, 'dist/assay.cjs'), ['memory', 'add', 'Install packages with pnpm']).status).toBe(0);

  for (const line of ['memory search pnpm', 'ledger rebuild', 'doctor platform']) {
    const { status, stdout } = start(join(folder, 'dist/assay.cjs'), [...line.split(' '), '--json']);
    expect([status, ...JSON.parse(stdout).issues]).toMatchObject([
      3,
      {
        message: expect.stringContaining('The SQLite addon is missing'),
        hint: `Run \`npm rebuild better-sqlite3 --ignore-scripts=false --prefix '${folder}'\`.`,
      },
    ]);
  }

  const prompt = { hook_event_name: 'UserPromptSubmit', session_id: 's', prompt: 'Install the packages with pnpm' };
  const reply = start(join(folder, 'dist/assay-hook.cjs'), ['claude'], JSON.stringify(prompt));
  expect(reply).toMatchObject({ status: 0, stdout: '', stderr: '' });
});

it.each([
  [
    "The module 'a.node'\nwas compiled against a different Node.js version using\nNODE_MODULE_VERSION 115.",
    'was built for another version of Node',
  ],
  ["Module did not self-register: 'a.node'.", 'was built for another version of Node'],
  ['a.node: invalid ELF header\nmore', 'could not be loaded: a.node: invalid ELF header'],
])("Node's %j is put plainly", (said, meant) => {
  expect(addonFailure(new Error(said)).message).toContain(meant);
});
