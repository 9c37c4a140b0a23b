import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';

const CLI = join(import.meta.dirname, '../../dist/assay.cjs');

const AGENT = `#!/bin/sh
if [ "$ASSAY_ROLE" = executor ]; then echo 42 >answer.txt; exit; fi
echo '{"result":"PASS","summary":"Sound.","met":["REQ-1"],"blockers":[]}' >"$ASSAY_OUTPUT"
`;

/** A service of the host, which says hello and counts its callers. */
export async function hostService({ onTestFinished }, address = { port: 0, host: '127.0.0.1' }) {
  const server = createServer((socket) => {
    service.calls++;
    socket.on('error', () => {}).end('hello');
  });
  await once(server.listen(address), 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address();
  const where = JSON.stringify(port ? { port, host: 'localhost' } : address);
  const service = { port, calls: 0, call: `node -e 'require("net").connect(${where}).pipe(process.stdout)'` };
  return service;
}

/** A repository in a user's home, with no grant. `check` is the script of its one check, or makes that from the project. */
export function sandboxProject({ onTestFinished }, { check, workflow = '', files = {}, env: more = {} }) {
  const scratch = fs.mkdtempSync(join(fs.realpathSync(tmpdir()), 'assay-sandbox-'));
  onTestFinished(() => fs.promises.rm(scratch, { recursive: true, force: true, maxRetries: 10 }));
  const [home, root] = [join(scratch, 'home'), join(scratch, 'home/repo')];
  const env = { PATH: `${scratch}/bin:${dirname(process.execPath)}:/usr/bin:/bin`, HOME: home, ...more };
  const at = (path) =>
    path.startsWith('/') ? path : path.startsWith('~') ? path.replace('~', home) : join(root, path);
  const write = (all, mode = 0o644) => {
    for (const [path, text] of Object.entries(all)) {
      fs.mkdirSync(dirname(at(path)), { recursive: true });
      fs.writeFileSync(at(path), text, { mode });
    }
  };
  const git = (...args) => execFileSync('git', args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' });
  const start = (...args) => {
    let child = null;
    const ended = new Promise((resolve) => {
      child = execFile(process.execPath, [CLI, ...args, '--json'], { cwd: root, env }, (error, stdout, stderr) =>
        resolve({ issues: stdout ? [] : [stderr], ...JSON.parse(stdout || '{}'), exit: error?.code ?? 0 }),
      );
    });
    return { child, ended };
  };
  const assay = (...args) => start(...args).ended;
  const project = {
    scratch,
    home,
    root,
    env,
    write,
    git,
    start,
    assay,
    has: (path) => fs.existsSync(at(path)),
    read: (path) => fs.readFileSync(at(path), 'utf8'),
  };
  const given = (value) => (typeof value === 'function' ? value(project) : value);

  write({ [`${scratch}/bin/agent`]: AGENT }, 0o755);
  write({
    '~/.gitconfig': '[user]\nname = Operator\nemail = operator@example.com\n',
    '~/Brief.md': '# Find the answer\n',
    '~/Contract.md': '## Requirement IDs\n- REQ-1: The answer is 42.\n',
    '.gitignore': '.env\n',
    'answer.txt': '0\n',
    'check.sh': `set -e\n${given(check)}\necho "The answer is $(cat answer.txt)."\ngrep -qx 42 answer.txt\n`,
    'WORKFLOW.md': `## Execution\n- agent: scripted\n- max_iterations: 1\n\n## Guard Modules\n- test_integrity: off\n\n## Validation IDs\n- TEST: \`bash check.sh\`\n\n${given(workflow)}\n`,
    '.assay/config.toml': '[agents.scripted]\ncommand = "agent"\n',
    ...given(files),
  });
  git('init', '-b', 'main');
  git('add', '.');
  git('commit', '-m', 'Start');

  const create = async (id = 'w') =>
    expect(
      (await assay('work', 'create', id, '--brief', at('~/Brief.md'), '--contract', at('~/Contract.md'))).issues,
    ).toEqual([]);
  const run = async (...flags) => create().then(() => assay('work', 'run', 'w', ...flags));
  /** All that the checks of `w` printed. */
  const printed = () => {
    const store = join(root, '.git/assay');
    const events = fs.readFileSync(join(store, 'works/w/events.jsonl'), 'utf8').trim().split('\n').map(JSON.parse);
    const logs = events.flatMap(({ type, data }) => (type === 'validation_recorded' ? data.log : []));
    const stored = fs.readdirSync(join(store, 'artifacts'), { recursive: true });
    const files = logs.map((hash) => stored.find((path) => hash.endsWith(path.split('/').at(-1)) && path.length > 32));
    return files.map((path) => fs.readFileSync(join(store, 'artifacts', path), 'utf8')).join('\n');
  };
  const lands = async (...flags) => {
    const { issues } = await run(...flags);
    expect(issues, issues.length ? printed() : '').toEqual([]);
  };
  return { ...project, create, run, printed, lands };
}
