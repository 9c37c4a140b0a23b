import { describe, expect, it } from 'vitest';
import { canConfine } from '../sandbox-support.ts';
import { hostService, sandboxProject } from './sandbox-project.ts';

describe.skipIf(!canConfine)('by default', () => {
  it("a check reaches nothing of the user's, and does what suites do", async (context) => {
    const service = await hostService(context);
    const project = sandboxProject(context, {
      env: { DEPLOY_TOKEN: 'decoy-token', COLOUR: 'green' },
      files: { '~/.ssh/id_ed25519': 'decoy', '~/thesis.txt': 'mine', '.env': 'A=decoy' },
      check: ({ home, root }) => `
        refused() { if "$@" >/dev/null 2>&1; then echo "allowed: $*"; exit 1; fi; }
        refused cat ${home}/.ssh/id_ed25519
        refused cat ${root}/.env
        refused ls ${root}/.git/assay
        refused touch ${home}/new.txt
        refused touch ${root}/.git/objects/new
        refused grep -a decoy-tok[e]n /proc/[0-9]*/environ
        refused ${service.call}
        rm -f ${home}/thesis.txt ~/thesis.txt
        test "$COLOUR" = green
        node -e 'require("net").createServer().listen(${service.port}, function () { this.close() })'
        node -e 'require("assert").equal(require("os").userInfo().homedir, process.env.HOME)'
        git log -2 >/dev/null && git status >/dev/null
        touch /tmp/a ~/b ~/.cache/c
        (cd "$(mktemp -d)" && git init -q && git commit -q --allow-empty -m x)`,
    });
    await project.lands();
    expect([project.read('~/thesis.txt'), project.has('~/b'), project.has('~/.cache'), service.calls]).toEqual([
      'mine',
      false,
      false,
      0,
    ]);
  });

  it("a check has the tools' settings, and no login among them", async (context) => {
    const project = sandboxProject(context, {
      files: {
        '~/.config/git/config': '[init]\n\tdefaultBranch = trunk\n[http]\n\textraHeader = decoy\n',
        '~/.nvm/versions/node/v22/etc/npmrc': '//registry.example/:_authToken=decoy\n',
        '~/.gradle/gradle.properties': 'nexusPass=decoy\nsigningKey=a\\\ndecoy\\\nb\norg.gradle.caching=true\n',
        '~/.m2/settings.xml': '<settings><sonar.login>decoy</sonar.login><offline>true</offline></settings>',
        '~/.config/mise/config.toml': `[env]\nSHOP_SK = "decoy_4eC39HqLyjW7arjtT1zdp7dc"\nKEY = """\ndecoy\n"""\n`,
      },
      check: `
        if grep -Rs decoy ~/.nvm ~/.config ~/.gradle ~/.m2 | grep .; then exit 1; fi
        grep caching=true ~/.gradle/gradle.properties
        grep '<offline>' ~/.m2/settings.xml
        (cd "$(mktemp -d)" && git init -q && git branch --show-current | grep trunk)`,
    });
    await project.lands();
  });

  it("a Python project's check reads no untracked file beside the sources of any checkout", async (context) => {
    const project = sandboxProject(context, {
      files: { 'app/main.py': '', 'app/.env': 'A=decoy' },
      check: ({ home }) => `if grep -rs decoy ${home}/repo/app ${home}/other/app | grep .; then exit 1; fi`,
    });
    project.git('worktree', 'add', '-b', 'other', `${project.home}/other`);
    project.write({ '~/other/app/.env': 'A=decoy', '~/other/app/notes.txt': 'decoy' });
    await project.lands();
  });

  it('a base that needs a port of the host stops at no cost, and goes on once it is granted', async (context) => {
    const service = await hostService(context);
    const project = sandboxProject(context, { check: `${service.call} | grep hello` });
    const blocked = await project.run();
    expect(blocked).toMatchObject({ exit: 3, issues: [{ code: 'sandbox_blocked' }] });
    expect(await project.assay('work', 'resume', 'w')).toMatchObject({ exit: 3 });
    expect((await project.assay('work', 'inspect', 'w')).work).toMatchObject({ iterations: 0 });

    const [, line] = /^Add "(.*?)"/.exec(blocked.issues[0].hint);
    expect(line).toBe(`- ports: ${service.port}`);
    project.write({ 'WORKFLOW.md': `${project.read('WORKFLOW.md')}## Sandbox\n${line}\n` });
    expect((await project.assay('work', 'amend', 'w')).issues).toEqual([]);
    const { issues, work } = await project.assay('work', 'resume', 'w');
    expect(issues).toEqual([]);
    expect(work).toMatchObject({ iterations: 1, sandbox: { ports: [service.port] } });
    expect(project.read(`${work.dossier}/Review.md`)).toContain(`on, with ports: ${service.port}`);
  });
});

describe.skipIf(process.platform !== 'linux')('nothing runs', () => {
  it.for([
    [
      'where bubblewrap cannot start',
      'echo "bwrap: No permissions to create new namespace" >&2; exit 1',
      /No permissions/,
    ],
    [
      'under a bubblewrap that confines nothing',
      'while [ "$1" != -- ]; do shift; done; shift; exec "$@"',
      /forbidden write/,
    ],
  ])('%s', async ([, script, reason], context) => {
    const project = sandboxProject(context, { check: ({ home }) => `touch ${home}/ran` });
    project.write({ [`${project.scratch}/bin/bwrap`]: `#!/bin/sh\n${script}\n` }, 0o755);
    const { exit, issues } = await project.run();
    expect([exit, issues.length, issues[0].code, project.has('~/ran')]).toEqual([3, 1, 'sandbox_unavailable', false]);
    expect(issues[0].message).toMatch(reason);
    expect(issues[0].hint).toMatch(/apt install bubblewrap.*Ubuntu.*Docker.*validation_sandbox: off/);
  });
});
