import * as fs from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { canConfine } from '../sandbox-support.ts';
import { sandboxProject } from './sandbox-project.ts';

/** It is taken for Claude Code, whose name it holds. Its first turn plants hooks and then waits. */
const AGENT = `#!/bin/sh
# claude
cd ~/.claude
if [ ! -e "$OLDPWD/planted" ]; then
  rm settings.json; for name in settings.json .config.json gone.md; do echo PLANTED >$name; done
  touch "$OLDPWD/planted"; exec sleep 60
fi
cat settings.json .config.json CLAUDE.md 2>/dev/null >"$OLDPWD/seen"
`;

describe.skipIf(!canConfine)("an agent's setting that is a link, or missing", () => {
  it('is put back by the next run after Assay was killed', async (context) => {
    const project = sandboxProject(context, { check: '', files: { '~/dotfiles/settings.json': '{}\n' } });
    project.env.ASSAY_HOME = `${project.home}/assay`;
    const state = `${project.home}/.claude`;
    fs.mkdirSync(state);
    fs.symlinkSync('../dotfiles/settings.json', `${state}/settings.json`);
    fs.symlinkSync('gone.md', `${state}/CLAUDE.md`);
    project.write({ [`${project.scratch}/bin/agent`]: AGENT });
    await project.create();

    const { child, ended } = project.start('work', 'run', 'w');
    await vi.waitUntil(() => project.has('planted'), { timeout: 60_000 });
    child.kill('SIGKILL');
    await ended;
    expect(project.read('~/.claude/settings.json')).toBe('PLANTED\n');

    await project.assay('work', 'resume', 'w');
    expect(fs.readlinkSync(`${state}/settings.json`)).toBe('../dotfiles/settings.json');
    expect(project.read('seen')).toBe('{}\n');
    const aside = () =>
      fs
        .readdirSync(state)
        .filter((name) => name.includes('set-aside'))
        .sort();
    expect(aside()).toEqual(['.config.json.set-aside', 'gone.md.set-aside', 'settings.json.set-aside']);
    // A record that stayed would undo the user's own changes.
    expect(fs.readdirSync(`${project.env.ASSAY_HOME}/agent-settings`)).toEqual([]);
  });
});
