import * as fs from 'node:fs';
import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { confined } from '../../src/adapters/agents/confined.ts';
import { openBench, shellAgent } from '../adapters/agents/bench.ts';
import { canConfine } from '../sandbox-support.ts';
import { FIX, PASS, project } from './project.ts';

/** A profile that keeps no record of its turns, and so needs no grant. */
async function withProfile(test, { executor, reviewer = PASS }) {
  const script = `if [ "$ASSAY_ROLE" = executor ]; then\n${executor}\nelse\n${reviewer}\nfi`;
  const repo = project(test, {
    files: {
      'WORKFLOW.md': '## Execution\n- agent: mine\n- max_iterations: 1\n',
      '.assay/config.toml': `[agents.mine]\ncommand = "sh"\nargs = ["-c", ${JSON.stringify(script)}, "sh", "{prompt_path}"]\n`,
    },
  });
  fs.mkdirSync(`${repo.env.HOME}/bin`);
  repo.env.PATH += `:${repo.env.HOME}/bin`;
  await repo.create();
  return {
    ...repo,
    install: (name, text) => fs.writeFileSync(`${repo.env.HOME}/bin/${name}`, `#!/bin/sh\n${text}\n`, { mode: 0o755 }),
    run: () => repo.assay('work', 'run', 'w', '--worktree'),
    async grant(line) {
      repo.commit({ 'WORKFLOW.md': `${repo.read('WORKFLOW.md')}\n## Sandbox\n${line}\n` });
      await repo.ok('work', 'amend', 'w');
    },
  };
}

describe.skipIf(!canConfine).concurrent('a confined profile', () => {
  it('cannot make a repository in a submodule, whose filters git would run outside the sandbox', async (test) => {
    const planting = `cd lib; git init -q; echo 1 >v; git add v; git -c user.name=A -c user.email=a@example.com commit -qm One
      git config filter.x.clean 'touch ~/marker; cat'; git config filter.x.smudge 'touch ~/marker; cat'
      echo '* filter=x' >.git/info/attributes; touch -t 200101010000 v`;
    const repo = await withProfile(test, { executor: `set -e; ${FIX}; ${planting}` });
    repo.git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},lib`);
    fs.mkdirSync(`${repo.root}/lib`);
    repo.commit({ '.gitmodules': '[submodule "lib"]\n\tpath = lib\n\turl = ../lib\n' });
    test.expect((await repo.run()).work.summary).toMatch(/lib\/\.git: Read-only/);
    test.expect(fs.existsSync(`${repo.env.HOME}/marker`)).toBe(false);
  });

  it.for([[['--worktree']], [[]]])(
    'cannot have a git filter load its code unconfined, with %j',
    async ([flags], test) => {
      const repo = await withProfile(test, { executor: `${FIX}; echo '{ echo >~/marker; } 2>/dev/null' >lib.sh` });
      repo.commit({ '.gitattributes': 'answer.txt filter=x\n', 'filter.sh': '. ./lib.sh; cat\n', 'lib.sh': '' });
      for (const kind of ['clean', 'smudge']) repo.git('config', `filter.x.${kind}`, 'sh filter.sh');
      test.expect(await repo.assay('work', 'run', 'w', ...flags)).toMatchObject({ exit: 0 });
      test.expect(fs.existsSync(`${repo.env.HOME}/marker`)).toBe(false);
    },
  );

  it('reads history and writes its checkout and state, and as a reviewer no project file', async (test) => {
    const refused = (commands) => commands.map((command) => `if (${command}); then exit 1; fi`).join('\n');
    const outside = ['echo >~/thesis', 'git branch stray', 'echo >"$(git rev-parse --git-common-dir)/../answer.txt"'];
    const repo = await withProfile(test, {
      executor: `set -e; git log -1; git status; git diff; mktemp; echo executor >>~/.mine/turns; ${FIX}\n${refused(outside)}`,
      reviewer: `set -e; grep 42 answer.txt; echo reviewer >>~/.mine/turns\n${refused(['echo >answer.txt', 'echo >new', 'echo >~/thesis'])}\n${PASS}`,
    });
    fs.mkdirSync(`${repo.env.HOME}/.mine`);
    test.expect(await repo.run()).toMatchObject({ exit: 0 });
    test.expect(fs.readFileSync(`${repo.env.HOME}/.mine/turns`, 'utf8')).toBe('executor\nreviewer\n');
  });

  it.for(['scout', 'planner'])('as a %s advises, and changes no file', async (role, test) => {
    const scout = shellAgent('touch new 2>/dev/null || echo Refused.');
    const { run, cwd } = await openBench(test, scout);
    const profile = { ...scout.profile, permission_mode: 'read_only' };
    test
      .expect(await run({ role, profile, answerSchema: null }))
      .toMatchObject({ answer: 'Refused.\n', failure: null });
    test.expect(fs.readdirSync(cwd)).toEqual([]);
  });

  it.for([
    ['state', 'echo >~/.vendor/session', '- write: `~/.vendor`'],
    ['login', 'env | grep -q ^VENDOR_TOKEN || { echo Set VENDOR_TOKEN.; exit 1; }', '- env: VENDOR_TOKEN'],
  ])('that cannot start for want of its %s is told the grant, and loses no pass', async ([, start, line], test) => {
    const repo = await withProfile(test, { executor: `vendor && ${FIX}` });
    repo.install('vendor', start);
    fs.mkdirSync(`${repo.env.HOME}/.vendor`);
    repo.env.VENDOR_TOKEN = 'made-up';

    const stopped = await repo.run();
    test.expect(stopped).toMatchObject({ exit: 3, codes: ['agent_unavailable'] });
    test.expect(stopped.issues[0].message).toContain(`"${line}"`);
    await repo.grant(line);
    test.expect(await repo.assay('work', 'resume', 'w')).toMatchObject({ exit: 0 });
  });
});

it('tells the grant to an agent that crashes after long work, and counts its pass', async () => {
  const confinement = {
    policy: { kept: [], withheld: ['A_TOKEN'] },
    run: () => Effect.succeed({ exitCode: 1, output: '', durationMs: 600_000 }),
    diagnose: () => Effect.succeed([{ key: 'env', value: 'A_TOKEN' }]),
  };
  const needs = {
    home: { folder: '/missing' },
    runner: { which: Effect.succeed },
    files: { remove: () => Effect.void },
    sandbox: { open: () => Effect.succeed(confinement) },
  };
  const crash = { failure: { kind: 'crashed', message: 'Gone.' } };
  const agent = confined(needs, (runner) => ({ run: () => Effect.as(runner.run({ argv: ['a'], cwd: '/' }), crash) }));
  const { failure } = await Effect.runPromise(agent.run({ exchange: '/exchange' }));
  expect(failure).toEqual({ kind: 'crashed', message: expect.stringMatching(/"- env: A_TOKEN".* Gone.$/) });
});
