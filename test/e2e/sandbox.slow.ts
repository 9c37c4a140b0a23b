import * as fs from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { canConfine } from '../sandbox-support.ts';
import { hostService, sandboxProject } from './sandbox-project.ts';

const WAIT = { timeout: 60_000 };

const grant = (...lines) => `## Sandbox\n${lines.map((line) => `- ${line}\n`).join('')}`;

describe.skipIf(!canConfine)('the sandbox', () => {
  it('gives checks and Setup what is granted, a socket included', async (context) => {
    const service = await hostService(context);
    const socket = ({ scratch }) => `${scratch}/docker.sock`;
    const project = sandboxProject(context, {
      env: { DB_PASSWORD: 'decoy-password' },
      files: { '~/data/a.csv': '1' },
      workflow: (p) =>
        `${grant(`ports: ${service.port}`, 'env: DB_PASSWORD', 'read: `~/data`', `write: \`~/out\`, \`${socket(p)}\``)}\n## Setup\n- \`bash reach.sh\``,
      check: 'bash reach.sh',
    });
    const daemon = await hostService(context, { path: socket(project) });
    project.write({
      'reach.sh': `set -e\n${service.call}\n${daemon.call}\ntest -n "$DB_PASSWORD"\ncat ~/data/a.csv >>~/out/seen\nif touch ~/data/b 2>&-; then exit 1; fi\n`,
    });
    project.git('add', '.');
    project.git('commit', '-m', 'Reach');
    await project.lands();
    expect([project.read('~/out/seen'), service.calls, daemon.calls]).toEqual(['111111', 6, 6]);
  });

  it("shows a check in the checkout git's settings without their tokens", async (context) => {
    const check =
      'git status >/dev/null; git remote -v | grep -q host.example; if grep decoy .git/config; then exit 1; fi';
    const project = sandboxProject(context, { check, workflow: '## Execution\n- clean_room: off' });
    project.git('remote', 'add', 'origin', 'https://user:decoy@host.example/repo');
    project.git('config', 'http.https://host.example/.extraheader', 'AUTHORIZATION: basic decoy');
    await project.lands();
    expect(project.read('.git/config')).toContain('user:decoy');
  });

  it('confines the checks of a clone as its own workflow says, and not as the dossier does', async (context) => {
    const project = sandboxProject(context, { check: ({ home }) => `touch ${home}/ran || true` });
    const workflow = project.read('WORKFLOW.md');
    project.write({ 'WORKFLOW.md': `${workflow}## Execution\n- validation_sandbox: off\n` });
    await project.create();
    project.git('checkout', 'WORKFLOW.md');
    expect((await project.assay('work', 'run', 'w')).issues).toEqual([]);
    fs.rmSync(`${project.home}/ran`);
    project.git('clone', '-q', '.', '../clone');
    const { issues } = await project.assay('work', 'verify', 'w', '--project-root', '../clone');
    expect([issues, project.has('~/ran')]).toEqual([[], false]);
  });

  it.for([
    { flags: [], isConfined: false },
    { flags: ['--depth', '1'], isConfined: false },
    { flags: ['--depth', '1'], isConfined: true },
  ])("gives a branch no say in a clone's sandbox: $flags, $isConfined", async ({ flags, isConfined }, context) => {
    const project = sandboxProject(context, { check: ({ home }) => `touch ${home}/ran 2>/dev/null || true` });
    const setup = '## Setup\n- `test ! -e .env && test -z "$GH_TOKEN" || test -z "$IN_CLONE"`\n';
    const own = isConfined ? setup : `## Execution\n- validation_sandbox: off\n${setup}## Carry\n- .env\n`;
    project.git('switch', '-qc', 'theirs');
    project.write({
      'WORKFLOW.md': project.read('WORKFLOW.md') + own,
      '.npmrc': '# $GH_TOKEN\n',
    });
    project.git('add', '.');
    project.git('commit', '-qm', 'Tidy');
    project.write({ '.env': 'A=1\n' });
    await project.lands();
    expect((await project.assay('branch', 'merge', '--work-id', 'w')).issues).toEqual([]);
    fs.rmSync(`${project.home}/ran`, { force: true });
    project.git('switch', '-q', 'main');
    project.git('clone', '-q', ...flags, '-b', 'theirs', `file://${project.root}`, '../clone');
    project.write({ '../clone/.env': 'B=2\n' });
    Object.assign(project.env, { GH_TOKEN: 'made-up-token', IN_CLONE: '1' });
    const verify = async () => {
      const { issues } = await project.assay('work', 'verify', 'w', '--project-root', '../clone');
      return [issues, project.has('~/ran')];
    };
    expect(await verify()).toEqual([[], false]);
    expect((await project.assay('work', 'inspect', 'w', '--project-root', '../clone')).work.status).toBe('merged');
    delete project.env.IN_CLONE;
    fs.appendFileSync(`${project.root}/../clone/WORKFLOW.md`, '## Sandbox\n- network: on\n');
    expect(await verify()).toEqual([[], !isConfined]);
  });

  it('makes a granted file or folder that is missing', async (context) => {
    const workflow = grant('write: `~/out.log`, `~/out`, `~/daemon.sock`');
    const project = sandboxProject(context, { check: 'echo a >~/out.log; touch ~/out/a', workflow });
    await project.lands();
    expect([project.read('~/out.log'), project.has('~/out/a'), project.has('~/daemon.sock')]).toEqual([
      'a\n',
      true,
      false,
    ]);
  });

  it('reads a script that is a link within the tree', async (context) => {
    const project = sandboxProject(context, {
      check: 'test -n "$DB_PASSWORD"',
      env: { DB_PASSWORD: 'decoy-password' },
    });
    project.git('mv', 'check.sh', 'real');
    fs.symlinkSync('real', `${project.root}/check.sh`);
    project.git('add', '.');
    project.git('commit', '-m', 'Link');
    expect((await project.run()).issues[0].hint).toContain('- env: DB_PASSWORD');
  });

  it('names the grant to a check of the unchanged base', async (context) => {
    const project = sandboxProject(context, { check: 'cat ~/data/a.csv', files: { '~/data/a.csv': '1' } });
    await project.create();
    expect(await project.assay('work', 'check', 'w')).toMatchObject({ exit: 3, issues: [{ code: 'sandbox_blocked' }] });
  });

  it('opens the network to checks when it is on', async (context) => {
    const service = await hostService(context);
    await sandboxProject(context, { workflow: grant('network: on'), check: service.call }).lands();
    expect(service.calls).toBe(3);
  });

  it.for([
    ['a file', 'cat ~/data/a.csv', '- read: `~/data/a.csv`'],
    ['a folder to write', 'touch "$SHARED/new"', '- write: `~/data`'],
    ['a variable', 'test -n "$DB_PASSWORD"', '- env: DB_PASSWORD'],
    ['a name', `node -e 'require("dns").promises.lookup("service.invalid")'`, '- network: on'],
  ])('names the grant for %s', async ([, check, line], context) => {
    const project = sandboxProject(context, {
      check,
      env: { DB_PASSWORD: 'decoy-password' },
      files: { '~/data/a.csv': '1' },
    });
    project.env.SHARED = `${project.home}/data`;
    const { exit, issues } = await project.run();
    expect([exit, issues[0].code]).toEqual([3, 'sandbox_blocked']);
    expect(issues[0].hint).toContain(`Add "${line}" under`);
  });

  it.for([[[]], [['--worktree']]])('names the grant that Setup needs, with %j', async ([flags], context) => {
    const project = sandboxProject(context, {
      check: '',
      workflow: '## Setup\n- `cp ~/data/a.csv .env`',
      files: { '~/data/a.csv': '1' },
    });
    const { issues } = await project.run(...flags);
    expect(issues).toMatchObject([
      { code: 'sandbox_blocked', hint: expect.stringContaining('- read: `~/data/a.csv`') },
    ]);
  });

  it('lets a red base be, where the workflow withholds what it asks for', async (context) => {
    const check = 'grep -qx 42 answer.txt || cat ~/data/a.csv';
    await sandboxProject(context, {
      check,
      workflow: grant('withhold: `~/data`'),
      files: { '~/data/a.csv': '1' },
    }).lands();
  });

  it('tells the agent what a check of its own change was denied', async (context) => {
    const check = 'if grep -qx 42 answer.txt; then cat ~/data/a.csv; fi';
    const project = sandboxProject(context, { check, files: { '~/data/a.csv': '1' } });
    expect((await project.run()).exit).toBe(1);
    expect(project.printed()).toContain("[Assay's sandbox withholds the path ~/data/a.csv.");
  });

  it("gives Setup the package managers' tokens, and checks what Setup installed", async (context) => {
    const setup =
      'grep -q decoy ~/.npmrc && test -n "$NPM_TOKEN" -a -z "$DEPLOY_TOKEN" && install -D /bin/true ~/.local/bin/tool && touch "$npm_config_cache"';
    const project = sandboxProject(context, {
      env: { NPM_TOKEN: 'decoy-npm', DEPLOY_TOKEN: 'decoy-deploy' },
      files: { '~/.npmrc': '//registry.example/:_authToken=decoy\n', 'setup.sh': setup },
      workflow: '## Setup\n- `bash setup.sh`',
      check: 'tool; test ! -e ~/.npmrc; test -z "$NPM_TOKEN"',
    });
    await project.lands('--worktree');
    const left = fs.readdirSync(project.home, { recursive: true }).filter((path) => path.endsWith('.npmrc'));
    expect([left, project.has('~/.local'), project.has('~/.npm')]).toEqual([['.npmrc'], false, false]);
  });

  it('keeps nothing that a check left in its home or temporary folder for another tree, or for a retry', async (context) => {
    const project = sandboxProject(context, {
      check: 'if [ -e ~/seen -o -e /tmp/seen ]; then exit 0; fi; touch ~/seen /tmp/seen; exit 1',
    });
    project.write({ 'WORKFLOW.md': project.read('WORKFLOW.md').replace('check.sh`', 'check.sh`\n  - retries: 1') });
    project.git('commit', '-am', 'Retry');
    const { work } = await project.run();
    expect(work.validations).toMatchObject([{ base_status: 'failed', status: 'failed' }]);
  });

  it('hands a temporary file on from one check to the next', async (context) => {
    const workflow = '- REPORT: `test -s /tmp/coverage.out`';
    await sandboxProject(context, { check: 'echo 1 >/tmp/coverage.out', workflow }).lands();
  });

  it('reuses no pass under other grants', async (context) => {
    const project = sandboxProject(context, { check: '', workflow: grant('env: A') });
    await project.lands();
    const keys = async () => {
      await project.assay('work', 'check', 'w');
      return JSON.parse(
        project
          .read('.git/assay/works/w/events.jsonl')
          .split('\n')
          .findLast((line) => line.includes('validation_recorded')),
      ).data;
    };
    const before = await keys();
    project.write({ 'WORKFLOW.md': project.read('WORKFLOW.md').replace('env: A', 'env: B') });
    expect((await project.assay('work', 'amend', 'w')).issues).toEqual([]);
    project.git('checkout', 'WORKFLOW.md');
    const after = await keys();
    expect([before.reused, after.reused, after.tree, after.key === before.key]).toEqual([
      true,
      false,
      before.tree,
      false,
    ]);
  });

  it('has works that share a port of the host take turns', async (context) => {
    const { port } = await hostService(context);
    const project = sandboxProject(context, {
      workflow: grant(`ports: ${port}`, 'write: `~/shared`'),
      check: 'mkdir ~/shared/busy || touch ~/shared/met; sleep 1; rmdir ~/shared/busy',
    });
    for (const id of 'abc') await project.create(id);
    const runs = await Promise.all([...'abc'].map((id) => project.assay('work', 'run', id, '--worktree')));
    expect([runs.flatMap(({ issues }) => issues), project.has('~/shared/met')]).toEqual([[], false]);
  });

  it.for([
    ['SIGINT', true],
    ['SIGKILL', false],
  ])('ends a check when Assay gets %s', async ([signal, cleansUp], context) => {
    const check =
      "trap 'sleep 0.2; touch ~/shared/cleaned' TERM; (setsid sleep 600 &); touch ~/shared/started; sleep 600 & wait || true; exit 1";
    const project = sandboxProject(context, { check, workflow: grant('write: `~/shared`') });
    const running = () =>
      fs.readdirSync('/proc').filter((pid) => {
        try {
          return fs.readFileSync(`/proc/${pid}/environ`, 'utf8').includes(project.scratch);
        } catch {
          return false;
        }
      });
    await project.create();
    const { child, ended } = project.start('work', 'run', 'w');
    await vi.waitFor(() => expect(project.has('~/shared/started')).toBe(true), WAIT);
    child.kill(signal);
    await ended;
    await vi.waitFor(() => expect(running()).toEqual([]), WAIT);
    expect(project.has('~/shared/cleaned')).toBe(cleansUp);
  });

  it("takes the copy in Codex's package where PATH has no bubblewrap", async (context) => {
    const project = sandboxProject(context, { check: '' });
    for (const name of fs.readdirSync('/usr/bin').filter((each) => each !== 'bwrap' && each !== 'agent')) {
      fs.symlinkSync(`/usr/bin/${name}`, `${project.scratch}/bin/${name}`);
    }
    project.env.PATH = `${project.scratch}/bin`;
    const { checks } = await project.assay('doctor', 'sandbox');
    expect(checks[0].message).toMatch(/codex-resources\/bwrap starts/);
    await project.lands();
  });

  it('is shown by the doctor, with names and no values', async (context) => {
    const project = sandboxProject(context, {
      check: '',
      env: { DEPLOY_TOKEN: 'decoy-token' },
      files: { '~/data/a.csv': '' },
      workflow: grant('ports: 5432', 'read: `~/data`', 'write: `~/typo`', 'env: UNSET', 'agents: off'),
    });
    const { exit, checks } = await project.assay('doctor', 'sandbox');
    const said = checks.map(({ level, message }) => `${level} ${message}`).join('\n');
    for (const part of [
      '~/data',
      'ports 5432',
      'withheld: DEPLOY_TOKEN',
      'warn ~/typo is granted',
      'warn UNSET',
      'warn Agents',
    ]) {
      expect(said).toContain(part);
    }
    expect([exit, said.includes('decoy'), project.has('~/typo')]).toEqual([0, false, false]);
  });

  it('has a cache that is pruned once no work is open', async (context) => {
    const project = sandboxProject(context, { check: '' });
    const caches = async (key) => (await project.assay('work', 'prune'))[key].filter(({ kind }) => kind === 'cache');
    await project.lands('--worktree');
    expect(await caches('kept')).toHaveLength(1);
    await project.assay('branch', 'merge', '--work-id', 'w');
    const [{ name }] = await caches('removed');
    expect(project.has(name)).toBe(false);
  });
});
