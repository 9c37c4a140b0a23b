import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { answer, FIX, project } from './project.ts';

const ESCAPE = '\x1b';

it('lands a work in an untidy shallow clone, and keeps what the agent says as text', async (test) => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'1'.repeat(64)}\nsize 12\n`;
  const summary = `${ESCAPE}[2JDone.\n# Heading\n<img src=x>`;
  const origin = project(test, {
    executor: [`${FIX}; echo more >>"dé jà/a b.txt"\n${answer({ status: 'complete', summary })}`],
    files: {
      '.gitattributes': '*.sh eol=lf\n*.bin filter=lfs -text\n',
      '.gitignore': 'docs/\n',
      'big.bin': pointer,
      'dé jà/a b.txt': 'some\n',
      'check.sh': "printf '\\033]0;title\\007'; test -L link && grep -q ^42 link\n",
    },
  });
  fs.symlinkSync('answer.txt', join(origin.root, 'link'));
  origin.git('add', 'link');
  origin.git('commit', '-m', 'Link');
  origin.git('branch', '-m', 'rel/été');
  const repo = origin.at(join(origin.scratch, 'my répo'));
  origin.git('clone', '--depth=1', '-c', 'core.autocrlf=true', `file://${origin.root}`, repo.root);
  repo.git('tag', 'rel/été');

  const { exit, stdout, stderr } = await repo.text('do', 'Find it', '--id', 'é', '--check', 'sh check.sh');
  expect(exit).toBe(0);
  expect(stdout + stderr).not.toContain(ESCAPE);
  await repo.ok('branch', 'merge', 'é');
  const { dossier } = (await repo.ok('work', 'archive', 'é')).work;
  await repo.ok('work', 'verify', 'é');

  expect(repo.branch()).toBe('rel/été');
  expect([repo.read('dé jà/a b.txt'), repo.read('big.bin')]).toEqual(['some\r\nmore\r\n', pointer]);
  const journal = repo.git('show', `${dossier}/Journal.md`);
  expect(journal).toContain('Done. # Heading \\<img src=x\\>');
  expect(repo.git('show', `${dossier}/review-evidence/VAL-1.log`)).not.toContain(ESCAPE);
});

it('names the cause, and starts no agent, in a repository that is not ready', async (test) => {
  const repo = project(test);
  const refusal = async () => (await repo.assay('do', 'Find it', '--here', '--check', 'true')).issues[0].message;
  repo.git('switch', '--detach');
  expect(await refusal()).toMatch(/HEAD is detached/);
  repo.commit({ 'other.txt': '' });
  repo.git('switch', 'main');
  repo.git('merge', '--no-ff', '--no-commit', 'HEAD@{1}');
  expect(await refusal()).toMatch(/merge is in progress/);
  repo.git('merge', '--abort');
  fs.writeFileSync(join(repo.env.HOME, '.gitconfig'), '[user]\nuseConfigOnly = true\n');
  expect(await refusal()).toMatch(/no identity/);
  expect(repo.prompts('executor')).toEqual([]);
});

it('runs four works at the same moment, and merges them at the same moment', async (test) => {
  const repo = project(test, { executor: ['echo 1 >"$(basename "$PWD").txt"'] });
  const ids = ['a', 'b', 'c', 'd'];
  const all = async (words) =>
    (await Promise.all(ids.map((id) => repo.assay(...words(id))))).flatMap((it) => it.issues);
  expect(await all((id) => ['do', 'Add a file', '--id', id, '--check', `test -f ${id}.txt`])).toEqual([]);
  expect(await all((id) => ['branch', 'merge', id])).toEqual([]);
  expect(ids.filter((id) => repo.has(`${id}.txt`))).toEqual(ids);
  expect(repo.status()).toEqual([]);
});
