import { request } from 'node:http';
import * as Effect from 'effect/Effect';
import { afterAll, expect, it } from 'vitest';
import { approveWork } from '../../../src/engine/operations/work/amend.ts';
import { workEvents } from '../../../src/engine/operations/work/read.ts';
import { patchesIn } from '../../../src/features/dashboard/model/api.ts';
import { serveDashboard } from '../../../src/features/dashboard/operations/server.ts';
import { CONTRACT, dataOf, ID } from '../../engine/story.ts';
import { requested, testFile } from '../../engine/suite.ts';
import { served } from './browser.ts';

const world = await requested({
  contract: `${CONTRACT}- VAL-2: \`npm test\`\n  - held_out: true\n`,
  heldOut: { 'test/hidden.test.js': testFile({ unseen: 'a + b' }) },
});
const server = await served(world);
const token = new URL(server.url).searchParams.get('token');
afterAll(() => server.close());

const call = (path, { method = 'GET', headers = { authorization: `Bearer ${token}` } } = {}) =>
  new Promise((resolve, reject) => {
    request({ host: '127.0.0.1', port: server.port, path, method, headers }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      const json = text.startsWith('{') ? JSON.parse(text) : {};
      resolve({ ...json, http: response.statusCode, headers: response.headers, body: text });
    })
      .on('error', reject)
      .end();
  });

it('listens on loopback, and serves a page that may load nothing and holds no token', async () => {
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}$/);
  const { http, headers, body } = await call(`/?token=${token}`, { headers: {} });
  expect([http, headers['content-type']]).toEqual([200, 'text/html; charset=utf-8']);
  expect(body).toMatch(/content="default-src 'none'; script-src 'sha256-/);
  expect(body).not.toContain(token);
});

it.each(['/', '/api/overview', `/api/work?id=${ID}`, '/anything'])('%s needs the token', async (path) => {
  for (const authorization of ['', 'Bearer ', `Bearer ${token}x`, `Bearer ${'é'.repeat(token.length)}`]) {
    const { http, body } = await call(path, { headers: { authorization } });
    expect([http, body.includes(ID)]).toEqual([403, false]);
  }
});

it.each([
  ['localhost:9000', 200],
  ['[::1]:9000', 200],
  ['example.com', 403],
  ['localhost.example.com', 403],
  ['127.0.0.1.example.com:80', 403],
])('answers the Host %s with %i', async (host, http) => {
  expect(await call(`/api/pulse?token=${token}`, { headers: { host } })).toMatchObject({ http });
});

it.each(['POST', 'PUT', 'DELETE', 'OPTIONS'])('refuses %s', async (method) => {
  expect(await call('/api/overview', { method })).toMatchObject({ http: 405, ok: false });
});

it.each([
  ['/api/work?id=absent', 404, 'not_found'],
  ['/api/work?id=../x', 400, 'invalid_input'],
  ['/api/work?id=%E0%A4%A', 400, 'invalid_input'],
  ['/api/work', 400, 'usage'],
  [`/api/diff?id=${ID}&candidate=--output`, 400, 'usage'],
  [`/api/diff?id=${ID}&candidate=${'a'.repeat(40)}`, 404, 'not_found'],
  [`/api/text?id=${ID}&hash=${'a'.repeat(64)}`, 404, 'not_found'],
  ['/api/campaign?name=absent', 404, 'not_found'],
  ['/api/constructor', 404, 'not_found'],
  ['//', 404, 'not_found'],
])('%s gives %i', async (path, http, code) => {
  expect(await call(path)).toMatchObject({ http, ok: false, issues: [{ code }] });
});

it("shows a check's output, but not that of a held-out one", async () => {
  const results = dataOf(await world.run(workEvents(ID)), 'validation_recorded');
  const logOf = (wanted) => call(`/api/text?id=${ID}&hash=${results.find(({ purpose }) => purpose === wanted).log}`);
  expect((await logOf('candidate')).text).toContain('ok 1');
  expect(await logOf('held_out')).toMatchObject({ http: 404 });
});

it('keeps its pulse while it is only looked at, and changes it with a ledger', async () => {
  const { stamp } = await call('/api/pulse');
  expect((await call('/api/overview')).needs).toMatchObject([{ kind: 'approval', id: ID }]);
  expect(await call('/api/pulse')).toMatchObject({ stamp });
  await world.run(approveWork(ID, { guard: 'test_integrity', reason: 'Fine.' }));
  expect((await call('/api/pulse')).stamp).not.toBe(stamp);
  expect((await call('/api/overview')).needs).toMatchObject([{ command: `assay branch merge --work-id ${ID}` }]);
});

it('says what to do about a port that is taken', async () => {
  await expect(world.run(Effect.scoped(serveDashboard(server.port)))).rejects.toMatchObject({ hint: /--port/ });
});

it('sends only the header of a file that does not fit, and goes on with the next', () => {
  const patch = (name, line) =>
    `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n@@ -0,0 +1 @@\n+${line}\n`;
  expect(patchesIn(patch('a', 'diff --git x') + patch('b', 'x'.repeat(200)) + patch('c', 'y'), 150)).toEqual([
    { diff: patch('a', 'diff --git x'), whole: true },
    { diff: 'diff --git a/b b/b\n--- a/b\n+++ b/b\n', whole: false },
    { diff: patch('c', 'y'), whole: true },
  ]);
  expect(patchesIn('', 10)).toEqual([]);
});
