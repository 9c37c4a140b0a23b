import { EventEmitter } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { expect, it } from 'vitest';
import { ASSAY } from '../../src/cli/program.ts';
import { runCli } from '../../src/commands/frame/run.ts';
import { project } from '../e2e/project.ts';

const request = (id, method, params = {}) => `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`;

/** Runs `assay mcp` in this process, on an input that is closed at once. */
async function piped(input, words = [], { root = '/nowhere', env = {} } = {}) {
  const seen = { stdout: '', stderr: '' };
  const output = (name) =>
    new Writable({
      write(chunk, _, done) {
        seen[name] += chunk;
        done();
      },
    });
  const io = Object.assign(new EventEmitter(), {
    argv: ['node', 'assay', 'mcp', ...words],
    execArgv: [],
    env,
    stdin: Readable.from(input),
    stdout: output('stdout'),
    stderr: output('stderr'),
    cwd: () => root,
  });
  const status = await runCli({ ...ASSAY, io });
  return { status, ...seen, replies: () => seen.stdout.trimEnd().split('\n').map(JSON.parse) };
}

it('answers what was asked before the input closed, and writes nothing else to stdout', async (context) => {
  const repo = project(context);
  const input = [request(1, 'server/discover'), 'not JSON\n', request(2, 'tools/call', { name: 'assay_status' })];
  const { status, stderr, replies } = await piped(input, ['--project-root', 'repo'], { ...repo, root: repo.scratch });
  const [discovery, answer, ...more] = replies();
  expect({ status, more }).toEqual({ status: 0, more: [] });
  expect(discovery).toMatchObject({ id: 1, error: { code: -32601 } });
  expect(JSON.parse(answer.result.content[0].text)).toMatchObject({ ok: true, project: repo.root });
  expect(stderr).toContain('JSON');
});

it('sends text as it is, where a terminal would be spared it', async () => {
  const id = 'a\u202eb\u009bc';
  expect((await piped([request(id, 'ping')])).replies()).toMatchObject([{ id }]);
});

it('takes groups one by one or with commas', async () => {
  const listed = async (...words) => (await piped([request(1, 'tools/list')], words)).stdout;
  const both = await listed('--allow', 'write', '--allow', 'admin');
  expect(both).toMatch(/assay_check.*assay_prune/);
  expect(await listed('--allow', 'write,admin')).toBe(both);
});

it.each([
  [['--allow', 'all'], [], 'write, review or admin'],
  [[], ['x'.repeat(2 ** 21)], 'limit_exceeded'],
])('refuses %j with its reason on stderr', async (words, input, reason) => {
  expect(await piped(input, words)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(reason) });
});

it('refuses --json, which would add to the protocol', async () => {
  expect(JSON.parse((await piped([request(1, 'ping')], ['--json'])).stdout).issues).toMatchObject([{ code: 'usage' }]);
});
