import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { beforeAll, expect, it } from 'vitest';
import { build, scratchFolder } from './fixtures/scratch.ts';

const program = `${scratchFolder()}/toy.cjs`;
beforeAll(() => void build('toy-main.ts', program));

const shell = (line) =>
  spawnSync('bash', ['-c', `toy() { "${process.execPath}" "${program}" "$@"; }; set -o pipefail; ${line}`], {
    encoding: 'utf8',
    maxBuffer: 2 ** 22,
  });

it('gives a slow reader all of a large output, on failure too', () => {
  const { status, stdout } = shell('toy flood --json | { sleep 0.5; cat; }');
  expect(status).toBe(1);
  expect(JSON.parse(stdout).text).toHaveLength(2 ** 20);
});

it('keeps its verdict, with no trace, when the reader leaves early', () => {
  expect(shell('toy flood | head -c 3')).toMatchObject({
    status: 1,
    stdout: 'xxx',
    stderr: '\nerror[stalled]: Flooded.\n  hint: Bail.\n',
  });
});

it.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
  ['SIGHUP', 129],
])('cleans up on %s, says how to go on, and exits %i', async (signal, status) => {
  const child = spawn(process.execPath, [program, 'wait', '--json']);
  await once(child.stderr, 'readable');
  child.kill(signal);
  const [stdout, stderr, ending] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  expect(ending).toEqual([status, null]);
  expect(stderr).toBe('waiting\ncleaned up\n');
  expect(JSON.parse(stdout).issues).toEqual([
    { code: 'interrupted', message: `Stopped by ${signal}.`, hint: 'Run `assay work resume`.' },
  ]);
});

it('reports an error that is thrown outside any fiber', () => {
  const { status, stdout, stderr } = shell('toy fail stray --json');
  expect({ status, stderr }).toEqual({ status: 3, stderr: '' });
  expect(JSON.parse(stdout).issues).toMatchObject([
    { code: 'internal_error', message: expect.stringMatching(/stray/) },
  ]);
});

it('loads @effect/cli from the bundle when it is needed', () => {
  expect(shell('toy wrok').stderr).toContain('Did you mean `assay work`?');
  expect(shell('toy completions bash | bash -n')).toMatchObject({ status: 0, stderr: '' });
});
