import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import * as Effect from 'effect/Effect';
import * as Fiber from 'effect/Fiber';
import * as Layer from 'effect/Layer';
import { build } from 'esbuild';
import fc from 'fast-check';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { filesLayer } from '../../../src/adapters/filesystem/files.ts';
import { inMemoryFiles } from '../../../src/adapters/in-memory/files.ts';
import { inMemoryRunner } from '../../../src/adapters/in-memory/scripted.ts';
import { KeptOutput } from '../../../src/adapters/process/output.ts';
import { psTable } from '../../../src/adapters/process/process-table.ts';
import { runnerLayer } from '../../../src/adapters/process/runner.ts';
import { Files } from '../../../src/services/files.ts';
import { Project } from '../../../src/services/project.ts';
import { Runner } from '../../../src/services/runner.ts';
import { runnerConformance } from '../../../src/testing/conformance/runner.ts';

const ENV = { PATH: '/usr/bin:/bin' };
const scratch = fs.realpathSync(fs.mkdtempSync(`${tmpdir()}/assay-runner-`));
afterAll(() => fs.rmSync(scratch, { recursive: true }));

function newProject() {
  const top = fs.mkdtempSync(`${scratch}/case-`);
  fs.mkdirSync(`${top}/checkout`);
  return { checkout: `${top}/checkout`, directory: '', store: `${top}/store`, workspace: top };
}

function live({ env = ENV, table = undefined } = {}) {
  const project = newProject();
  const layer = Layer.provide(runnerLayer(env, table), Layer.succeed(Project, project));
  const runner = Effect.runSync(Effect.provide(Runner, layer));
  const cwd = project.checkout;
  const start = (script, options = {}) => runner.run({ argv: ['bash', '-c', script], cwd, owner: 'work', ...options });
  return { runner, cwd, store: project.store, start, sh: (...args) => Effect.runPromise(start(...args)) };
}

const isAlive = (pid) => /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)]).stdout.toString());
const pidsIn = (cwd) => fs.readFileSync(`${cwd}/pids`, 'utf8').trim().split('\n').map(Number);
const until = (condition) => vi.waitFor(condition, { timeout: 60_000, interval: 20 });

function playPrograms({ argv: [program, ...args], cwd, env, stdin }) {
  const print = (output = '') => Effect.succeed({ exitCode: 0, output });
  const programs = {
    echo: () => print(`${args.join(' ')}\n`),
    cat: () => print(stdin),
    false: () => Effect.succeed({ exitCode: 1 }),
    printenv: () => print(`${env[args[0]]}\n`),
    seq: () => print(Array.from({ length: Number(args[0]) }, (_, index) => `${index + 1}\n`).join('')),
    sleep: () => Effect.never,
    touch: () => Effect.flatMap(Files, (files) => files.write(`${cwd}/${args[0]}`, '')).pipe(Effect.andThen(print())),
  };
  return programs[program]?.() ?? Effect.succeed(null);
}

describe.each([
  ['live', runnerLayer(ENV), filesLayer],
  ['in-memory', inMemoryRunner(playPrograms, (program) => program !== 'absent'), inMemoryFiles],
])('%s Runner', (_, runner, files) => {
  it.for(runnerConformance)('$name', ({ run }) => {
    const layer = Layer.provideMerge(runner, Layer.merge(files, Layer.succeed(Project, newProject())));
    return Effect.runPromise(Effect.provide(Effect.scoped(run), layer));
  });
});

describe('a real program', () => {
  it('may fill both pipes, with lines of any length', async () => {
    const flood = 'echo first; sleep 0.05; head -c 50000000 /dev/zero >&2; yes | head -c 50000000; echo last';
    const { exitCode, output, truncated } = await live().sh(flood, { keepBytes: 1000 });
    expect([exitCode, truncated]).toEqual([0, true]);
    expect(output).toMatch(/^first\n.*\[\d{8,9} bytes left out\]\n/s);
    expect(output.length).toBeLessThan(1050);
  });

  it('has its two pipes interleaved by whole lines', async () => {
    const { output } = await live().sh('printf a; echo b >&2; printf "c\\nd"; printf e >&2');
    expect(output.split('\n').sort()).toEqual(['ac', 'b', 'd', 'e']);
  });

  it('can open its standard streams by name', async () => {
    const { exitCode, output } = await live().sh('cat /dev/stdin | tee /dev/stderr > /dev/stdout', { stdin: 'hi\n' });
    expect([exitCode, output]).toEqual([0, 'hi\nhi\n']);
  });

  it('is not taken for a remote shell', async () => {
    const { sh, cwd } = live();
    fs.writeFileSync(`${cwd}/.bashrc`, 'echo bashrc');
    expect((await sh('true', { env: { HOME: cwd }, stdin: 'text' })).output).toBe('');
  });

  it("gets the runner's variables, less the unset ones and those that aim git elsewhere", async () => {
    const { sh } = live({ env: { ...ENV, KEPT: 'kept', GONE: 'x', GIT_DIR: '/elsewhere' } });
    expect((await sh('echo $KEPT $GONE $GIT_DIR $VITEST', { env: { GONE: null } })).output).toBe('kept\n');
  });

  it('is told apart when another hand kills it', async () => {
    expect(await live().sh('kill -KILL $$')).toMatchObject({ ending: 'killed', exitCode: null, signal: 'SIGKILL' });
  });

  it('is not idle while it prints, even without ending a line', async () => {
    const result = await live().sh('for i in {1..25}; do printf . >&2; sleep 0.05; done', { idleMs: 1000 });
    expect(result.ending).toBe('exited');
  });

  it('is not ended by a limit too long for a timer', async () => {
    expect((await live().sh('sleep 0.02', { timeoutMs: 2 ** 32, idleMs: Infinity })).ending).toBe('exited');
  });

  it('is held back by a slow reader, even while it ignores SIGTERM', async () => {
    let lines = 0;
    const onLine = () =>
      Effect.delay(
        Effect.sync(() => lines++),
        1,
      );
    const result = await live().sh(`trap '' TERM; yes ${'x'.repeat(4000)}`, { timeoutMs: 200, onLine });
    expect(result.ending).toBe('timed_out');
    expect(lines).toBeGreaterThan(0);
    expect(lines).toBeLessThan(20_000);
  });

  it.each([
    ['a file that is not executable', { argv: ['./plain'] }, /EACCES/],
    ['a missing folder', { cwd: `${scratch}/missing` }, /there is no folder/],
    ['an argument with a NUL', { argv: ['echo', 'a\0b'] }, /null bytes/],
    ['no program', { argv: [] }, /empty/],
  ])('cannot start with %s', async (_, options, reason) => {
    const { sh, cwd } = live();
    fs.writeFileSync(`${cwd}/plain`, '');
    expect(await sh('true', options)).toMatchObject({ ending: 'not_found', output: expect.stringMatching(reason) });
  });

  it('leaves no file descriptor or record behind', async () => {
    const { sh, store } = live();
    const before = fs.readdirSync('/dev/fd').length;
    for (let round = 0; round < 48; round++)
      await sh('true', { stdin: 'text', ...(round % 2 && { argv: ['absent'] }) });
    expect(fs.readdirSync('/dev/fd').length).toBeLessThan(before + 8);
    expect(fs.existsSync(`${store}/processes`) ? fs.readdirSync(`${store}/processes`) : []).toEqual([]);
  });
});

/** Starts three descendants that hold the pipes: one ignores SIGTERM, one has no environment, one has a new session. */
const BROOD = `
  trap '' TERM; sleep 600 & echo $! >> pids; trap - TERM
  env -i sleep 600 & echo $! >> pids
  perl -MPOSIX -e 'exit if fork; setsid; print "$$\\n"; close STDOUT; sleep 600' | cat >> pids
  echo ready`;

describe.concurrent.each([
  ["the system's table", undefined],
  ['ps', psTable],
])('descendants, found through %s,', (_, table) => {
  const survivors = (cwd) => {
    expect(pidsIn(cwd)).toHaveLength(3);
    return pidsIn(cwd).filter(isAlive);
  };

  it('end when the program exits', async () => {
    const { sh, cwd } = live({ table });
    expect(await sh(BROOD)).toMatchObject({ ending: 'exited', exitCode: 0, output: 'ready\n' });
    expect(survivors(cwd)).toEqual([]);
  });

  it('end at the time limit, by SIGKILL if need be', async () => {
    const { sh, cwd } = live({ table });
    const result = await sh(`${BROOD}; trap '' TERM; sleep 600`, { timeoutMs: 1500 });
    expect(result).toMatchObject({ ending: 'timed_out', signal: 'SIGKILL', output: 'ready\n' });
    expect(survivors(cwd)).toEqual([]);
  });

  it('end on interruption, after a chance to clean up, while another run goes on', async () => {
    const { start, cwd } = live({ table });
    const other = Effect.runFork(start('until [ -e go ]; do sleep 0.05; done'));
    const fiber = Effect.runFork(start(`${BROOD}; trap 'echo > cleaned' TERM; echo > waiting; wait`));
    await until(() => fs.statSync(`${cwd}/waiting`));
    await Effect.runPromise(Fiber.interrupt(fiber));
    expect(survivors(cwd)).toEqual([]);
    expect(fs.existsSync(`${cwd}/cleaned`)).toBe(true);
    fs.writeFileSync(`${cwd}/go`, '');
    expect(await Effect.runPromise(Fiber.join(other))).toMatchObject({ ending: 'exited', exitCode: 0 });
  });
});

describe.concurrent('what is left over', () => {
  it('is not waited for, if it cannot be traced and only holds the pipe', async () => {
    const { sh, cwd } = live();
    const daemon = `exit if fork; setsid; open F, ">pids"; print F $$; close F; close STDOUT; sleep 600`;
    const result = await sh(`env -i perl -MPOSIX -e '${daemon}' | cat; echo done`);
    const [pid] = pidsIn(cwd);
    if (isAlive(pid)) process.kill(pid, 'SIGKILL');
    expect(result).toMatchObject({ ending: 'exited', output: 'done\n' });
  });

  it('is reaped once its supervisor is dead, and only by its own owner and repository', async () => {
    const { runner, cwd, store } = live();
    const request = { argv: ['bash', '-c', `${BROOD}; echo $$ >> pids; wait`], cwd, owner: 'work' };
    const contents = `
      import * as Effect from 'effect/Effect';
      import { runnerLayer } from './src/adapters/process/runner.ts';
      import { Project } from './src/services/project.ts';
      import { Runner } from './src/services/runner.ts';
      Effect.flatMap(Runner, (runner) => runner.run(${JSON.stringify(request)})).pipe(
        Effect.provide(runnerLayer(${JSON.stringify(ENV)})),
        Effect.provideService(Project, ${JSON.stringify({ store })}),
        Effect.runPromise,
      );`;
    const outfile = `${cwd}/supervisor.cjs`;
    await build({ stdin: { contents, resolveDir: process.cwd() }, bundle: true, platform: 'node', outfile });
    const supervisor = spawn(process.execPath, [outfile], { env: ENV, stdio: 'ignore' });
    await until(() => expect(pidsIn(cwd)).toHaveLength(4));
    const reap = (by, owner) => Effect.runPromise(by.reap(owner));

    expect(await reap(runner, 'work')).toBe(0);
    supervisor.kill('SIGKILL');
    await once(supervisor, 'exit');
    expect(await reap(runner, 'other work')).toBe(0);
    expect(await reap(live().runner, 'work')).toBe(0);
    expect(pidsIn(cwd).filter(isAlive)).toHaveLength(4);

    // As if a recorded pid had since gone to a stranger.
    const stranger = spawn('sleep', ['600'], { env: ENV });
    const roll = `${store}/processes/${fs.readdirSync(`${store}/processes`)[0]}`;
    fs.appendFileSync(roll, fs.readFileSync(roll, 'utf8').replace(/^\d+-\d+/gm, `${stranger.pid}-1`));
    try {
      expect(await reap(runner, 'work')).toBe(4);
      expect([...pidsIn(cwd), stranger.pid].filter(isAlive)).toEqual([stranger.pid]);
      expect(fs.readdirSync(`${store}/processes`)).toEqual([]);
    } finally {
      stranger.kill();
    }
  });
});

describe('KeptOutput', () => {
  it('keeps whole characters from both ends and counts the rest, however the bytes arrive', () => {
    const text = fc.string({ unit: fc.constantFrom('a', 'é', '😀', '\n'), maxLength: 300, size: 'max' });
    const property = fc.property(text, fc.nat(60), fc.integer({ min: 1, max: 50 }), (whole, keepBytes, step) => {
      const bytes = Buffer.from(whole);
      const kept = new KeptOutput(keepBytes);
      for (let at = 0; at < bytes.length; at += step) kept.add(bytes.subarray(at, at + step));
      const { output, truncated } = kept.read();
      expect(truncated).toBe(bytes.length > keepBytes);
      if (!truncated) return void expect(output).toBe(whole);
      const [shown, gap, tail] = output.split(/\[(\d+) bytes left out\]\n/);
      const head = bytes.subarray(0, bytes.length - Number(gap) - Buffer.byteLength(tail)).toString();
      expect([head, `${head}\n`]).toContain(shown);
      expect(whole.startsWith(head) && whole.endsWith(tail)).toBe(true);
      expect(Buffer.byteLength(head + tail)).toBeLessThanOrEqual(keepBytes);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it('holds a bounded amount', () => {
    const kept = new KeptOutput(1000);
    for (let round = 0; round < 1000; round++) kept.add('x'.repeat(999));
    expect(kept.held.length).toBeLessThan(5000);
  });
});
