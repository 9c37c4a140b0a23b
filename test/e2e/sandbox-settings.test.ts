import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { canConfine } from '../sandbox-support.ts';
import { sandboxProject } from './sandbox-project.ts';

const PATIENCE = { timeout: 60_000 };

/** It is taken for the agent whose name it holds. Its first turn waits for a sign, plants hooks and waits again. */
const agent = (name, planting) => `#!/bin/sh
# ${name}
cd ~/.${name}
if [ ! -e "$OLDPWD/started" ]; then
  touch "$OLDPWD/started"; until [ -e "$OLDPWD/go" ]; do sleep 0.05; done
  ${planting}
  touch "$OLDPWD/planted"; exec sleep 60
fi
cat settings.json .config.json CLAUDE.md 2>/dev/null >"$OLDPWD/seen"
`;

const CLAUDE = agent(
  'claude',
  'echo PLANTED >new; mv new settings.json; for name in .config.json gone.md; do echo PLANTED >$name; done',
);

/** A run whose agent has started, in a home with these links. */
async function started(context, script = CLAUDE, links = {}) {
  const files = { '~/dotfiles/settings.json': '{}\n', '~/.claude/logs/a': '', '~/.codex/profiles/home.toml': '' };
  const project = sandboxProject(context, { check: '', files });
  project.env.ASSAY_HOME = `${project.home}/assay`;
  const all = { '.claude/settings.json': '../dotfiles/settings.json', '.claude/CLAUDE.md': 'gone.md', ...links };
  for (const [path, target] of Object.entries(all)) fs.symlinkSync(target, `${project.home}/${path}`);
  project.write({ [`${project.scratch}/bin/agent`]: script });
  await project.create();
  const { child, ended } = project.start('work', 'run', 'w');
  context.onTestFinished(() => void child.kill('SIGKILL'));
  await vi.waitUntil(() => project.has('started'), PATIENCE);
  const children = execFileSync('pgrep', ['-P', `${child.pid}`, '-f', 'set-aside'], { encoding: 'utf8' });
  return {
    ...project,
    watcher: Number(children),
    records: () => fs.readdirSync(`${project.env.ASSAY_HOME}/agent-settings`),
    kill: () => child.kill('SIGKILL') && ended,
    async plant() {
      project.write({ go: '' });
      await vi.waitUntil(() => project.has('planted'), PATIENCE);
    },
  };
}

function expectPutBack({ home }) {
  const names = fs.readdirSync(`${home}/.claude`).filter((name) => /^(\.config\.json|gone|settings\.json)/.test(name));
  expect(names.sort()).toEqual([
    '.config.json.set-aside',
    'gone.md.set-aside',
    'settings.json',
    'settings.json.set-aside',
  ]);
  expect(fs.readlinkSync(`${home}/.claude/settings.json`)).toBe('../dotfiles/settings.json');
}

describe.skipIf(!canConfine || process.platform !== 'linux')("an agent's setting that is a link, or missing", () => {
  it('is put back while the turn goes on', async (context) => {
    const project = await started(context);
    await project.plant();
    await vi.waitFor(() => expectPutBack(project), PATIENCE);
    await project.kill();
    await vi.waitUntil(() => !project.records().length, PATIENCE);
  });

  it('is put back when Assay is killed, with no further run', async (context) => {
    const project = await started(context);
    process.kill(project.watcher, 'SIGSTOP');
    await project.plant();
    await project.kill();
    const planted = project.read('~/.claude/settings.json');
    process.kill(project.watcher, 'SIGCONT');
    expect(planted).toBe('PLANTED\n');
    // A record that stayed would undo the user's own changes.
    await vi.waitUntil(() => !project.records().length, PATIENCE);
    expectPutBack(project);
  });

  it('is put back by the next run if the watcher was killed too', async (context) => {
    const project = await started(context);
    process.kill(project.watcher, 'SIGKILL');
    await project.plant();
    await project.kill();
    expect(project.read('~/.claude/settings.json')).toBe('PLANTED\n');

    await project.assay('work', 'resume', 'w');
    expectPutBack(project);
    expect([project.read('seen'), project.records()]).toEqual(['{}\n', []]);
  });

  it('still leads where it did through other links and folders of the state', async (context) => {
    const planting =
      'mv profiles old; mkdir profiles evil; echo PLANTED | tee profiles/home.toml >evil/home.toml; ln -s evil new; mv -T new current';
    const links = { '.codex/config.toml': 'current/home.toml', '.codex/current': 'profiles' };
    const project = await started(context, agent('codex', planting), links);
    await project.plant();
    await vi.waitUntil(() => project.has('~/.codex/current.set-aside'), PATIENCE);
    await project.kill();
    await vi.waitUntil(() => !project.records().length, PATIENCE);
    expect(project.read('~/.codex/config.toml')).toBe('');
  });
});
