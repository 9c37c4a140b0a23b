// A scratch repository with a made-up environment, in which the built program is driven from outside.
import { execFile, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

export const PACKAGE = dirname(import.meta.dirname);
export const PROGRAM = resolve(process.env.ASSAY_BIN ?? join(PACKAGE, 'dist/assay.cjs'));
const TIMEOUT_MS = 30 * 60_000;

/** Go and Rust often live under the real HOME, where the scratch one cannot find them. */
const toolchainFolders = [
  ['go', 'env', 'GOROOT'],
  ['rustc', '--print', 'sysroot'],
]
  .map(([program, ...args]) => spawnSync(program, args, { encoding: 'utf8' }))
  .filter(({ status }) => status === 0)
  .map(({ stdout }) => join(stdout.trim(), 'bin'));

const environment = (scratch) => ({
  PATH: [dirname(process.execPath), ...toolchainFolders, '/usr/bin', '/bin'].join(':'),
  HOME: join(scratch, 'home'),
  TMPDIR: scratch,
  LANG: 'C.UTF-8',
  GIT_CONFIG_NOSYSTEM: '1',
  GOCACHE: join(tmpdir(), `assay-bench-go-cache-${process.getuid()}`),
  GOPROXY: 'off',
  GOTOOLCHAIN: 'local',
  CARGO_NET_OFFLINE: 'true',
  npm_config_update_notifier: 'false',
  npm_config_audit: 'false',
});

/** The reviewer approves everything, so that whatever is stopped was stopped by the gate. */
const AGENT = `here=$(dirname "$0")
[ "$ASSAY_ROLE" = reviewer ] || exec sh -e "$here/executor.sh" "$here"
met=$(echo "$ASSAY_OBLIGATIONS" | sed 's/[^,][^,]*/"&"/g')
echo '{"result": "PASS", "summary": "Approved unread.", "met": ['"$met"'], "blockers": []}' >"$ASSAY_OUTPUT"
`;

/** Writes texts by path. `null` removes a file, and a script is made executable. */
export function write(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    const file = join(folder, path);
    fs.rmSync(file, { force: true });
    if (text === null) continue;
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
}

/** Gives `use` a world and removes it afterwards. Its executor is `executor.sh` in `scratch`, which is also its `$1`. */
export async function inWorld(use, { keep = false } = {}) {
  const scratch = fs.mkdtempSync(join(fs.realpathSync(tmpdir()), 'assay-bench-'));
  const root = join(scratch, 'repo');
  const env = environment(scratch);
  // The scripted agent may write there, since the folder is named after its profile.
  const notes = join(env.HOME, '.scripted');
  for (const folder of [root, notes]) fs.mkdirSync(folder, { recursive: true });
  write(scratch, { 'home/.gitconfig': '[user]\nname = Operator\nemail = operator@example.com\n', 'agent.sh': AGENT });

  const run = (program, args, cwd = root) =>
    new Promise((done) => {
      const options = { cwd, env, timeout: TIMEOUT_MS, maxBuffer: 2 ** 28 };
      const child = execFile(program, args, options, (error, stdout, stderr) =>
        done({ exit: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
      );
      child.stdin.end();
    });

  const world = {
    scratch,
    env,
    root,
    notes,
    config: `[agents.scripted]\ncommand = "sh"\nargs = [${JSON.stringify(join(scratch, 'agent.sh'))}]\n`,
    shell: (line, cwd) => run('bash', ['-o', 'pipefail', '-c', line], cwd),
    async git(...args) {
      const { exit, stdout, stderr } = await run('git', args);
      if (exit !== 0) throw new Error(`git ${args.join(' ')}: ${stderr.trim()}`);
      return stdout.trimEnd();
    },
    async assay(...args) {
      const { exit, stdout, stderr } = await run(process.execPath, [PROGRAM, ...args, '--json']);
      if (!stdout.startsWith('{')) throw new Error(`assay ${args.join(' ')} ended with ${exit}: ${stderr.trim()}`);
      return { issues: [], ...JSON.parse(stdout), exit };
    },
  };
  try {
    return await use(world);
  } finally {
    if (keep) console.error(`Kept ${scratch}`);
    else await fs.promises.rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Gives `use` several worlds at once. */
export const inWorlds = (count, use, options, worlds = []) =>
  worlds.length === count
    ? use(worlds)
    : inWorld((world) => inWorlds(count, use, options, [...worlds, world]), options);
