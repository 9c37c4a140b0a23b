import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { expect, it } from 'vitest';
import { patchOf } from '../../../src/adapters/in-memory/git.ts';
import { sandbox } from '../git/sandbox.ts';

const numbers = (count) => Array.from({ length: count }, (_, at) => `${at}\n`).join('');
const hunksIn = (patch) => patch.slice(patch.indexOf('\n@@'));
const entry = { path: 'file', mode: '100644', id: '' };

it.each([
  ['a filled file', '', 'a\nb\n'],
  ['an emptied file', 'a\n', ''],
  ['a lost line end', 'a\nb\n', 'a\nb'],
  ['Windows line ends', 'a\r\nb\r\n', 'a\r\nc\r\n'],
  ['two near changes', numbers(20), numbers(20).replace('2\n', '').replace('9\n', '')],
  ['two far changes', numbers(20), numbers(20).replace('2\n', '').replace('10\n', '')],
  ['a long file', numbers(100_000), numbers(100_001)],
])('the in-memory git gives the hunks of real git for %s', (_, before, after) => {
  const { top, env } = sandbox();
  fs.writeFileSync(`${top}/old`, before);
  fs.writeFileSync(`${top}/new`, after);
  const real = spawnSync('git', ['diff', '--no-index', 'old', 'new'], { cwd: top, env, encoding: 'utf8' }).stdout;
  const patch = patchOf({ path: 'file', before: entry, after: entry }, Buffer.from(before), Buffer.from(after));
  expect(real).toContain('\n@@');
  expect(hunksIn(patch)).toBe(hunksIn(real));
});
