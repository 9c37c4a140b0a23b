import { tmpdir } from 'node:os';
import { describe, expect, it } from 'vitest';
import { gitStarter } from '../../../src/adapters/git/spawn.ts';

const CALL = { cwd: tmpdir(), env: { PATH: process.env.PATH }, input: undefined, attached: false };
const alias = (script) => ['-c', `alias.it=!${script}`, 'it'];

describe.each([
  ['directly', Infinity],
  ['through the spawner', 0],
])('git started %s', (_, callsBefore) => {
  const start = gitStarter(callsBefore);
  const run = (args, more) => new Promise((ended) => start({ ...CALL, args, ...more }, ended));

  it('passes bytes both ways, and keeps calls apart', async () => {
    const inputs = [0, 255].map((byte) => Buffer.alloc(300_000, byte));
    const endings = await Promise.all(inputs.map((input) => run(alias('cat; echo é >&2; exit 3'), { input })));
    expect(endings.map(({ status, stderr }) => [status, stderr])).toEqual(Array(2).fill([3, 'é\n']));
    expect(endings.map(({ stdout }, at) => stdout.equals(inputs[at]))).toEqual([true, true]);
  });

  it('says why it could not start', async () => {
    expect(await run(['version'], { env: { PATH: '/nowhere' } })).toMatchObject({ code: 'ENOENT' });
    expect(await run(['a\0b'])).toMatchObject({ code: 'ERR_INVALID_ARG_VALUE' });
  });

  it('can be ended', async () => {
    const ending = await new Promise((ended) => start({ ...CALL, args: alias('exec sleep 5') }, ended)());
    expect(ending).toMatchObject({ signal: 'SIGTERM' });
  });
});

it('a call fails if its spawner dies, and the next gets another', async () => {
  const start = gitStarter(0);
  const run = (args) => new Promise((ended) => start({ ...CALL, args }, ended));
  expect(await run(alias('kill $(ps -o ppid= -p $PPID); sleep 1 #'))).toMatchObject({
    message: expect.stringContaining('has ended'),
  });
  expect(await run(['version'])).toMatchObject({ status: 0 });
});
