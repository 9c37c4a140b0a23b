import { EventEmitter } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, it } from 'vitest';
import { runCli } from '../../src/commands/cli/run.ts';
import { ASSAY } from '../../src/commands/program.ts';
import { PACKAGE, project } from '../e2e/project.ts';
import { calling } from './client.ts';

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

it('the built program starts outside any project, and finds one by its token', async (context) => {
  const repo = project(context);
  await repo.create();
  const project_token = 'ab'.repeat(16);
  const tokens = join(repo.env.HOME, '.assay/tokens');
  mkdirSync(tokens, { recursive: true });
  writeFileSync(join(tokens, `${project_token}.json`), JSON.stringify({ root: repo.root, at: new Date() }));

  const client = new Client({ name: 'test', version: '0.0.0' });
  const errors = [];
  client.onerror = (error) => errors.push(error);
  context.onTestFinished(() => client.close());
  const args = [join(PACKAGE, 'dist/assay.cjs'), 'mcp', '--allow', 'write'];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: repo.scratch, env: repo.env }));
  const { call } = calling(client);

  expect((await call('status')).issues).toMatchObject([{ hint: expect.stringContaining('project_token') }]);
  expect(await call('status', { project_token })).toMatchObject({ project: repo.root, works: [{ id: 'w' }] });
  expect((await call('check', { project_token })).validations).toMatchObject([{ id: 'VAL-1', status: 'failed' }]);
  expect((await call('evidence', { project_token, validation: 'VAL-1' })).output).toBe('The answer is 0.\n');
  expect(errors).toEqual([]);
});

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
