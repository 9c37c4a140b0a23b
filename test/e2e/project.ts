import { execFile, execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { runnable } from '../sandbox-support.ts';

export const PACKAGE = join(import.meta.dirname, '../..');

export const CONTRACT = `## Requirement IDs
- REQ-1: The answer is 42.

## Validation IDs
- VAL-1: \`sh check.sh\`
  - covers: REQ-1
`;

/** A turn of the scripted agent is a shell script. */
export const answer = (value) => `cat >"$ASSAY_OUTPUT" <<'END'\n${JSON.stringify(value)}\nEND`;
export const FIX = 'echo 42 >answer.txt';
export const PASS = answer({ result: 'PASS', summary: 'Sound.', met: ['REQ-1'], blockers: [] });
export const objection = (message) =>
  answer({ result: 'FIX_REQUIRED', summary: 'Not yet.', blockers: [{ requirement: 'REQ-1', message }] });

/** The scripted agent's own folder, which it may write since it is named after its profile. */
export const NOTES = '$HOME/.scripted';
/** Lets checks and Setup write there too. */
export const GRANT_NOTES = '## Sandbox\n- write: `~/.scripted`\n\n';
/** For a test of what the engine does about an agent that strays. */
export const AGENTS_OFF = '## Sandbox\n- agents: off\n\n';

/** Keeps each prompt, and plays the script for this turn, or else the role's last. */
const AGENT = `cd "${NOTES}/$ASSAY_ROLE" || exit
turn=$(($(ls | grep -c prompt) + 1))
cat >$turn.prompt
script=$PWD/$turn.sh
[ -f "$script" ] || script=$PWD/last.sh
cd - >/dev/null && . "$script"
`;

function write(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), path.endsWith('WORKFLOW.md') ? runnable(text) : text);
  }
}

const turnFiles = (role, scripts) =>
  Object.fromEntries([
    ...scripts.map((text, at) => [`${role}/${at + 1}.sh`, text]),
    [`${role}/last.sh`, scripts.at(-1)],
  ]);

/** A scratch repository on `main` whose check fails until `answer.txt` says 42. It goes when the test ends. */
export function project({ onTestFinished }, { executor = [FIX], reviewer = [PASS], workflow = '', files = {} } = {}) {
  const scratch = fs.mkdtempSync(join(fs.realpathSync(tmpdir()), 'assay-e2e-'));
  // A hook's detached worker may still be writing.
  onTestFinished(() => fs.promises.rm(scratch, { recursive: true, force: true, maxRetries: 10 }));
  const root = join(scratch, 'repo');
  const env = {
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: join(scratch, 'home'),
    TMPDIR: scratch,
    GIT_CONFIG_NOSYSTEM: '1',
  };
  write(scratch, {
    'home/.gitconfig': '[user]\nname = Operator\nemail = operator@example.com\n',
    'agent.sh': AGENT,
    'Brief.md': '# Find the answer\n',
    'Contract.md': CONTRACT,
  });
  const notes = join(env.HOME, '.scripted');
  write(notes, { ...turnFiles('executor', executor), ...turnFiles('reviewer', reviewer) });

  const checkoutAt = (cwd) => {
    const git = (...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
    const text = (...args) =>
      new Promise((resolve) => {
        execFile(process.execPath, [join(PACKAGE, 'dist/assay.cjs'), ...args], { cwd, env }, (error, stdout, stderr) =>
          resolve({ exit: error ? error.code : 0, stdout, stderr }),
        );
      });
    const assay = async (...args) => {
      const { exit, stdout } = await text(...args, '--json');
      const reply = JSON.parse(stdout);
      return { ...reply, exit, codes: (reply.issues ?? []).map(({ code }) => code) };
    };
    const status = () => git('status', '--porcelain', '--untracked-files=all').split('\n').filter(Boolean);
    return {
      root: cwd,
      git,
      text,
      assay,
      status,
      /** A command that must succeed, and leave nothing uncommitted that was not so before. */
      async ok(...args) {
        const before = status();
        const reply = await assay(...args);
        expect(reply.issues ?? []).toEqual([]);
        expect(reply.exit).toBe(0);
        if (fs.existsSync(cwd)) expect(before).toEqual(expect.arrayContaining(status()));
        return reply;
      },
      read: (path) => fs.readFileSync(join(cwd, path), 'utf8'),
      has: (path) => fs.existsSync(join(cwd, path)),
      write: (more) => write(cwd, more),
      commit(more) {
        write(cwd, more);
        git('add', '--', ...Object.keys(more));
        git('commit', '-m', `Change ${Object.keys(more)}`);
      },
      branch: () => git('branch', '--show-current'),
    };
  };

  const repo = checkoutAt(root);
  fs.mkdirSync(root);
  repo.git('init', '-b', 'main');
  repo.commit({
    'answer.txt': '0\n',
    'check.sh': 'echo "The answer is $(cat answer.txt)."\ngrep -qx 42 answer.txt\n',
    'WORKFLOW.md': `## Execution\n- agent: scripted\n\n${workflow}`,
    '.assay/config.toml': `[agents.scripted]\ncommand = "sh"\nargs = [${JSON.stringify(join(scratch, 'agent.sh'))}]\n`,
    ...files,
  });

  return {
    ...repo,
    env,
    scratch,
    at: checkoutAt,
    notes: checkoutAt(notes),
    async create(id = 'w', folder = scratch) {
      const documents = ['--brief', join(folder, 'Brief.md'), '--contract', join(folder, 'Contract.md')];
      expect(await repo.assay('work', 'create', id, ...documents)).toMatchObject({ exit: 0 });
    },
    /** What a role was told, turn by turn. */
    prompts: (role) =>
      fs
        .readdirSync(join(notes, role))
        .filter((name) => name.endsWith('.prompt'))
        .sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10))
        .map((name) => fs.readFileSync(join(notes, role, name), 'utf8')),
  };
}
