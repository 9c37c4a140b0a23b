import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { writeFiles } from '../../../src/features/eval/operations/corpus.ts';
import { cleanPlayground, initPlayground } from '../../../src/features/eval/operations/playground.ts';
import { smokePlayground } from '../../../src/features/eval/operations/run.ts';
import { scratchFolder } from '../../commands/fixtures/scratch.ts';

const MARKER = '.assay-playground.json';
const cwd = scratchFolder();
const env = { PATH: process.env.PATH, HOME: join(cwd, 'users/me'), GIT_CONFIG_NOSYSTEM: '1' };
const at = (path) => join(cwd, path);
const listing = (path = '.') => fs.readdirSync(at(path), { recursive: true }).sort();
const run = (operation, playground, more = {}) => Effect.runPromise(operation({ cwd, env, playground, ...more }));
const refusal = (operation, playground) => Effect.runPromise(Effect.flip(operation({ cwd, env, playground })));
const git = (path, ...args) => execFileSync('git', args, { cwd: at(path), env, encoding: 'utf8' });

fs.mkdirSync(env.HOME, { recursive: true });
writeFiles(cwd, { 'project/.git/HEAD': '', 'notes/mine.txt': 'mine', [`forged/${MARKER}`]: '{}' });
// An empty one is no checkout.
fs.mkdirSync(join(cwd, '.git'));
fs.symlinkSync(at('project'), at('shortcut'));

it.each([
  ['notes', 'Assay did not make'],
  ['forged', 'no valid'],
  ['notes/mine.txt', 'not a folder'],
  ['project', 'in the checkout'],
  ['project/new/deep', 'in the checkout'],
  ['shortcut/new', 'in the checkout'],
  ['shortcut/', 'symbolic link'],
  ['users/me', 'home folder'],
  ['users', 'home folder'],
  ['', 'no name'],
])('no command takes %j for a playground', async (playground, reason) => {
  const before = listing();
  for (const operation of [initPlayground, smokePlayground, cleanPlayground])
    expect((await refusal(operation, playground)).message).toContain(reason);
  expect(listing()).toEqual(before);
});

it('plans a playground beside the checkout, and a dry run writes nothing', async () => {
  const { root } = await run(initPlayground, undefined, { cwd: at('project'), dryRun: true });
  expect([root, fs.existsSync(root)]).toEqual([at('assay-playground'), false]);
  expect((await refusal(cleanPlayground, root)).code).toBe('not_found');
});

it('removes a playground that was only looked at, and neither a copy nor a link', async () => {
  await run(initPlayground, 'one');
  expect(git('one/python-app', 'status', '--porcelain')).toBe('');
  expect(git('one/ts-app', 'ls-files')).not.toMatch(/held-out|solution/);
  writeFiles(at('one/python-app'), { 'tally/__pycache__/money.cpython-311.pyc': '' });

  fs.cpSync(at('one'), at('copy'), { recursive: true });
  fs.symlinkSync(at('one'), at('link'));
  expect((await refusal(cleanPlayground, 'copy')).message).toContain(`written for ${at('one')}`);
  expect((await refusal(cleanPlayground, 'link')).message).toContain('symbolic link');

  const before = listing('one');
  const planned = await run(cleanPlayground, 'one', { dryRun: true });
  expect(listing('one')).toEqual(before);
  expect(await run(cleanPlayground, 'one')).toEqual({ ...planned, dry_run: false, kept: [] });
  expect(fs.existsSync(at('one'))).toBe(false);
});

it("keeps the user's files, edits, history and links through init, smoke and clean", async () => {
  await run(initPlayground, 'two');
  writeFiles(at('two'), { 'smoke-results.json': 'mine', 'ts-app/src/csv.ts': 'edited' });
  git('two/python-app', 'branch', 'idea');
  fs.rmSync(at('two/tasks'), { recursive: true });
  fs.symlinkSync(at('notes'), at('two/tasks'));

  const kept = ['python-app', 'smoke-results.json', 'tasks', 'ts-app'];
  expect(await run(initPlayground, 'two')).toMatchObject({ changed: ['eval-corpus.json'], kept });
  expect((await refusal(smokePlayground, 'two')).message).toContain('not as Assay wrote it');
  expect(await run(cleanPlayground, 'two')).toMatchObject({ changed: ['eval-corpus.json'], kept });
  expect(fs.readdirSync(at('two')).sort()).toEqual([MARKER, ...kept]);
  expect([fs.readFileSync(at('two/ts-app/src/csv.ts'), 'utf8'), listing('notes')]).toEqual(['edited', ['mine.txt']]);
});
