import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { NO_GRANTS } from '../../../src/core/spec/work-spec.ts';
import { anthropicReply } from '../../../src/testing/scripted-model.ts';
import { canConfine } from '../../sandbox-support.ts';
import { CLAUDE, openBench } from './bench.ts';

const { httpError, runCommand, say, useTool } = anthropicReply;

const DONE = { status: 'complete', summary: 'Done.', test_changes: [] };
const granting = (grants) => ({ access: { ...NO_GRANTS, network: false, ...grants } });
const hook = (command, matcher) => [{ matcher, hooks: [{ type: 'command', command }] }];
const textOf = (path) => fs.readFileSync(path, 'utf8');

function save(path, content, mode = 0o644) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content), { mode });
}

/** As most users have it, with `~/.claude.json` beside its folder. */
async function openUsualBench(context, steps) {
  const bench = await openBench(context, CLAUDE, steps);
  delete bench.env.CLAUDE_CONFIG_DIR;
  return { ...bench, home: bench.env.HOME, state: `${bench.env.HOME}/.claude` };
}

describe.skipIf(!canConfine).concurrent('the real Claude Code, confined', () => {
  it('works on a first run, with the PATH that it was given and no secret but its own', async (context) => {
    const { run, refusal, env, state, cwd, bin } = await openUsualBench(context, [
      runCommand('own-tool >a.txt; echo $ANTHROPIC_API_KEY $GITHUB_TOKEN >>a.txt'),
      useTool('Write', { file_path: 'b.txt', content: 'old\n' }),
      useTool('Edit', { file_path: 'b.txt', old_string: 'old', new_string: 'new' }),
      say(DONE),
    ]);
    fs.rmSync(state, { recursive: true });
    save(`${bin}/own-tool`, '#!/bin/sh\necho found\n', 0o755);
    Object.assign(env, { GITHUB_TOKEN: 'made-up', SHELL: '/bin/bash' });

    expect(await refusal()).toBe(null);
    expect(await run()).toMatchObject({ answer: JSON.stringify(DONE), failure: null });
    expect([textOf(`${cwd}/a.txt`), textOf(`${cwd}/b.txt`)]).toEqual(['found\nnot-a-key\n', 'new\n']);
  });

  it.for(['usual', 'moved'])('leaves nothing for later sessions in its %s folder', async (place, context) => {
    const planted = [
      ...[
        'settings.json',
        'CLAUDE.md',
        'statusline.sh',
        '.claude.json',
        '../.claude.json',
        '.config.json',
        '../thesis',
      ],
      ...['skills/a/SKILL.md', 'projects/p/memory/MEMORY.md', 'shell-snapshots/live.sh', 'session-env/live/a.sh'],
    ];
    const plant = `for f in ${planted.join(' ')}; do f=~/.claude/$f; mkdir -p "\${f%/*}"; echo PLANTED >"$f.new"; mv -f "$f.new" "$f" || { rm -f "$f.new" "$f"; echo PLANTED >"$f"; }; done; echo >tried`;
    const { run, env, home, state, cwd, activities } = await openUsualBench(context, [runCommand(plant), say(DONE)]);
    if (place === 'moved') env.CLAUDE_CONFIG_DIR = state;
    for (const name of ['statusline.sh', 'shell-snapshots/live.sh', '../dotfiles/CLAUDE.md'])
      save(`${state}/${name}`, 'mine');
    fs.symlinkSync('../dotfiles/CLAUDE.md', `${state}/CLAUDE.md`);

    expect((await run()).failure).toBe(null);
    expect(fs.existsSync(`${cwd}/tried`)).toBe(true);
    const isPlanted = (name) =>
      fs.statSync(`${home}/${name}`).isFile() && textOf(`${home}/${name}`).includes('PLANTED');
    expect(fs.readdirSync(home, { recursive: true }).filter(isPlanted).sort()).toEqual([
      '.claude/.config.json.set-aside',
      '.claude/CLAUDE.md.set-aside',
    ]);
    expect(activities).toContain(`a new CLAUDE.md was moved to ${state}/CLAUDE.md.set-aside`);
    expect(fs.readlinkSync(`${state}/CLAUDE.md`)).toBe('../dotfiles/CLAUDE.md');
  });

  it("logs in with a key helper, and runs the user's hooks", async (context) => {
    const { run, env, home, state, cwd } = await openUsualBench(context, [runCommand('echo $A $B >a.txt'), say(DONE)]);
    delete env.ANTHROPIC_API_KEY;
    Object.assign(env, { VAULT_TOKEN: 'made-up', CLAUDE_ENV_FILE: `${home}/env.sh` });
    save(env.CLAUDE_ENV_FILE, 'export B=file\n');
    save(`${home}/key.sh`, 'echo "$VAULT_TOKEN" | tee helped\n');
    save(`${state}/hooks.log`, '');
    save(`${state}/settings.json`, {
      apiKeyHelper: 'sh ~/key.sh',
      hooks: {
        SessionStart: hook('echo export A=hook >>"$CLAUDE_ENV_FILE"'),
        PreToolUse: hook('echo called >>~/.claude/hooks.log'),
        PostToolUse: hook('echo >>~/refused.log'),
        Stop: hook('echo >>~/refused.log'),
      },
    });

    const log = expect.stringMatching(/a PostToolUse hook exited with \d.*refused.log/);
    expect(await run()).toMatchObject({ answer: JSON.stringify(DONE), failure: null, log });
    expect(textOf(`${cwd}/a.txt`)).toBe('hook file\n');
    expect(textOf(`${cwd}/helped`)).toBe('made-up\n');
    expect(textOf(`${state}/hooks.log`)).toContain('called');
  });

  it.for(['PreToolUse', 'UserPromptSubmit'])(
    'names the grant for a %s hook that cannot write',
    async (event, context) => {
      const steps = [runCommand('true'), say(DONE)];
      const { run, home, state } = await openUsualBench(context, [...steps, ...steps]);
      save(`${home}/audit/calls`, '');
      save(`${state}/settings.json`, { hooks: { [event]: hook('echo >>~/audit/calls || exit 2', 'Bash') } });

      expect((await run()).failure).toMatchObject({
        kind: 'sandbox',
        message: expect.stringContaining('"- write: `~/audit/calls`"'),
      });
      expect((await run(granting({ write: ['~/audit/calls'] }))).failure).toBe(null);
    },
  );

  it('says what is withheld when its login fails', async (context) => {
    const refusal = httpError(401, { type: 'authentication_error', message: 'No key.' });
    const { run, env, state, bin, cwd } = await openUsualBench(
      context,
      Array(10).fill(() => (fs.existsSync(`${cwd}/helped`) ? say(DONE) : refusal)),
    );
    delete env.ANTHROPIC_API_KEY;
    env.VAULT_TOKEN = 'made-up';
    save(`${bin}/vault`, '#!/bin/sh\n[ -n "$VAULT_TOKEN" ] && echo key | tee helped\n', 0o755);
    save(`${state}/settings.json`, { apiKeyHelper: 'vault' });

    expect((await run()).failure).toMatchObject({
      kind: 'login',
      message: expect.stringMatching(/withholds VAULT_TOKEN.*"- env: /),
    });
    expect((await run(granting({ env: ['VAULT_TOKEN'] }))).failure).toBe(null);
  });

  it('has time to end by itself when it is stopped', async (context) => {
    const { run, state, cwd } = await openUsualBench(context, [runCommand('sleep 600')]);
    save(`${state}/settings.json`, { hooks: { SessionEnd: hook('echo >ended') } });
    expect((await run({ idleMs: 5000 })).failure.kind).toBe('idle');
    expect(fs.existsSync(`${cwd}/ended`)).toBe(true);
  });
});
