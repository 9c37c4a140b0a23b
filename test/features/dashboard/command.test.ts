import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { FIX, PACKAGE, project } from '../../e2e/project.ts';
import { session } from '../../hook/session.ts';

it('serves a real repository until Ctrl-C, and writes a report that leaves the checkout clean', async (test) => {
  const repo = project(test, { executor: [`${FIX}; echo new >'é "x".txt'`] });
  await repo.create();
  await repo.ok('work', 'run', 'w');
  session(repo).prompt('Look around');

  const server = spawn(process.execPath, [join(PACKAGE, 'dist/assay.cjs'), 'ui', '--json'], {
    cwd: repo.root,
    env: repo.env,
  });
  test.onTestFinished(() => server.kill());
  let printed = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (bytes) => (printed += bytes));
  await once(server.stdout, 'data');
  const { url, port } = JSON.parse(printed);
  const ask = async (path) => (await fetch(url.replace('/?', `/api/${path}&`))).json();

  const { needs } = await ask('overview?');
  expect(needs).toMatchObject([{ kind: 'ready', command: 'assay branch merge --work-id w' }]);
  const { candidate } = (await ask('work?id=w')).events.findLast(({ type }) => type === 'tree_captured').data;
  expect((await ask(`diff?id=w&candidate=${candidate.commit}`)).patches).toMatchObject([
    { diff: /\+42/ },
    { whole: true },
  ]);
  expect(await ask('traces?')).toMatchObject({ total: 1, rows: [{ agent: 'claude' }] });
  expect(await repo.assay('ui', '--port', `${port}`)).toMatchObject({ exit: 3, codes: ['io_failed'] });

  const { file, recommendation } = await repo.ok('work', 'report', 'w', '--html');
  expect([file, recommendation]).toEqual([join(repo.root, '.git/assay/reports/w.html'), 'READY FOR HUMAN REVIEW']);
  const page = readFileSync(file, 'utf8');
  expect([page.includes('The answer is 42.'), page.includes(repo.scratch)]).toEqual([true, false]);
  await repo.ok('work', 'report', 'w', '--html', '--output', '../mine.html');
  expect(repo.read('../mine.html')).toBe(page);
  expect(await repo.assay('work', 'report', 'w', '--output', 'x')).toMatchObject({ exit: 2, codes: ['usage'] });

  // No ledger tells of this.
  repo.commit({ 'answer.txt': '41\n' });
  expect((await ask('overview?')).needs).toMatchObject([{ kind: 'blocked' }]);

  server.kill('SIGINT');
  expect(await once(server, 'close')).toEqual([130, null]);
  expect(JSON.parse(printed)).toMatchObject({ ok: true, url });
});
