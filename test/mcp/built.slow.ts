import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, it } from 'vitest';
import { PACKAGE, project } from '../e2e/project.ts';
import { calling } from './client.ts';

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
