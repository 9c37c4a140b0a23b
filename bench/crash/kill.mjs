// The ways in which a command dies. Every process that is signalled here descends from one that this file started.
import { spawn } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { PROGRAM } from '../world.mjs';

const HANG_MS = 120_000;
const LOCK_FOLDERS = ['.', 'refs/heads', 'refs/heads/codex', 'refs/assay/w', 'worktrees/w'];

function unlessGone(act) {
  try {
    return act();
  } catch {
    return undefined;
  }
}

export function signal(pids, name) {
  for (const pid of pids) unlessGone(() => process.kill(pid, name));
}

const readProc = (file) => unlessGone(() => fs.readFileSync(`/proc/${file}`, 'utf8')) ?? '';

/** Whatever was started in a world has a HOME within it, even after it has left its session. */
export const processesOf = ({ scratch }) =>
  fs
    .readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid && `\0${readProc(`${pid}/environ`)}`.includes(`\0HOME=${scratch}/`));

/** Stops a process and its descendants, so that none of them sees another die. */
function freeze(pid) {
  signal([pid], 'SIGSTOP');
  const children = readProc(`${pid}/task/${pid}/children`).split(' ').filter(Boolean).map(Number);
  return [pid, ...children.flatMap(freeze)];
}

export function killEverything(pid, world) {
  signal(freeze(pid), 'SIGKILL');
  signal(processesOf(world), 'SIGKILL');
}

/** Git holds a lock for about a millisecond, which a timer would hardly ever hit. */
function killAtNextLock(pid, world, ended) {
  for (const folder of LOCK_FOLDERS.map((name) => join(world.root, '.git', name))) {
    const onChange = (_, name) => {
      if (ended.aborted || !name?.endsWith('.lock')) return;
      const frozen = freeze(pid);
      if (fs.existsSync(join(folder, name))) killEverything(pid, world);
      else signal(frozen, 'SIGCONT');
    };
    unlessGone(() => fs.watch(folder, { signal: ended }, onChange).on('error', () => {}));
  }
}

export const MANNERS = {
  'Assay alone': (pid) => signal([pid], 'SIGKILL'),
  'its group': (pid) => signal([-pid], 'SIGKILL'),
  'every process': killEverything,
  'every process while git holds a lock': killAtNextLock,
};

/** Runs a command, and kills it if `kill` is given and it lasts that long. */
export async function runCommand(world, args, kill) {
  const startedMs = performance.now();
  const child = spawn(process.execPath, [PROGRAM, ...args, '--json'], {
    cwd: world.root,
    env: world.env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: HANG_MS,
  });
  const output = Promise.all([text(child.stdout), text(child.stderr)]);
  const ended = new AbortController();
  const timer = kill && setTimeout(() => kill.strike(child.pid, world, ended.signal), kill.atMs);
  const [exit, cause] = await new Promise((done) => child.on('exit', (...ending) => done(ending)));
  clearTimeout(timer);
  ended.abort();
  const durationMs = performance.now() - startedMs;
  return { exit, killed: Boolean(kill) && cause === 'SIGKILL', durationMs, output: (await output).join('') };
}
