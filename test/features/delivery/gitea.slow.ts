import * as Effect from 'effect/Effect';
import { beforeAll, describe, expect, it } from 'vitest';
import { Forge } from '../../../src/features/delivery/operations/services.ts';
import { conformance, conformanceOverHttp } from './fixtures/conformance.ts';
import { clientFor, runLive } from './fixtures/forge-kit.ts';
import { eventually, GITEA, startGiteaServer } from './fixtures/gitea.ts';

if (!GITEA) console.warn('GITEA names no program, so the forge suite on a real Gitea is skipped.');

describe.skipIf(!GITEA)('a real Gitea (needs GITEA)', () => {
  let server = null;
  let count = 0;
  beforeAll(async () => {
    server = await startGiteaServer();
    return server.stop;
  });
  async function start() {
    const forge = await server.newRepository(`sample-${++count}`);
    await forge.push('main', { 'README.md': 'Sample\n' });
    return forge;
  }

  conformance(start);
  conformanceOverHttp(start);

  it('says what it is', async () => {
    expect(await runLive(Effect.flatMap(Forge, ({ identify }) => identify(server.url)))).toBe('gitea');
  });

  it("does not publish the operator's unsent review along with a reply", async () => {
    const forge = await start();
    const client = await forge.client();
    await forge.push('fix', { 'a.txt': 'one\n' });
    await client.openPull({ title: 'Fix', body: '', isDraft: false, branch: 'fix', base: 'main' });
    const on = (body) => [{ path: 'a.txt', line: 1, body }];
    await forge.review(1, { verdict: 'commented', comments: on('Why?') });
    await forge.review(1, { verdict: 'pending', body: 'Soon.', comments: on('Unsent.') }, 'operator');
    const [comment] = await client.lineComments(1);
    await expect(client.reply(1, comment, 'Because.')).rejects.toThrow('would publish it');
    expect(await client.lineComments(1)).toEqual([comment]);
  });

  it('takes anything after a label for an edit where the repository is private, and the edits are hidden', async () => {
    const forge = await start();
    const client = await forge.client();
    await forge.repo('PATCH', '', { private: true });
    await forge.repo('PUT', '/collaborators/stranger', { permission: 'read' });
    await forge.fileIssue({ title: 'Theirs', body: 'Harmless.' }, 'stranger');
    await forge.nextSecond();
    await forge.label(1, 'assay');
    expect(await client.labelling(1, 'assay')).toEqual({ by: 'teammate', editors: [] });
    await forge.nextSecond();
    await forge.edit(1, { body: 'Harmful.' }, 'stranger');
    expect((await client.labelling(1, 'assay')).editors).toEqual(['']);
    await forge.comment(1, 'Any news?');
    expect((await client.labelling(1, 'assay')).editors).toEqual(['']);
  });

  it('serves a token that has only the scopes for repositories and issues', async () => {
    const token = await server.newToken('teammate', ['write:repository', 'write:issue']);
    const client = await (await server.newRepository('scoped')).client('teammate', { token });
    const answers = [
      client.viewer(),
      client.mayWrite('operator'),
      client.mayWrite('stranger'),
      client.issuesLabelled('x'),
    ];
    expect(await Promise.all(answers)).toEqual([null, true, false, []]);
  });

  it("tells an organization's writers from its other members", async () => {
    const { api, addUser, tokens, url } = server;
    await api('POST', '/orgs', { username: 'acme' });
    await api('POST', '/orgs/acme/repos', { name: 'shop', private: true });
    const teams = {
      coders: [{ 'repo.code': 'write', 'repo.issues': 'write', 'repo.pulls': 'read' }, ['teammate', 'coder']],
      triagers: [{ 'repo.code': 'read', 'repo.issues': 'write', 'repo.pulls': 'read' }, ['triager']],
    };
    for (const user of ['coder', 'triager', 'guest', 'reader']) await addUser(user);
    for (const [name, [units_map, members]] of Object.entries(teams)) {
      const { id } = await api('POST', '/orgs/acme/teams', { name, permission: 'read', units_map });
      await api('PUT', `/teams/${id}/repos/acme/shop`);
      for (const user of members) await api('PUT', `/teams/${id}/members/${user}`);
    }
    await api('PUT', '/repos/acme/shop/collaborators/guest', { permission: 'write' });
    for (const user of ['reader', 'triager'])
      await api('PUT', `/repos/acme/shop/collaborators/${user}`, { permission: 'read' });

    const writersFor = async (user) => {
      const client = await clientFor({ kind: 'gitea', url, repository: 'acme/shop', token: tokens[user] });
      const logins = ['operator', 'coder', 'guest', 'triager', 'reader', 'stranger'];
      return (await Promise.all(logins.map(async (login) => ((await client.mayWrite(login)) ? login : [])))).flat();
    };
    for (const user of ['operator', 'teammate'])
      expect(await writersFor(user), user).toEqual(['operator', 'coder', 'guest']);
    // Someone from outside the organization sees no team's members.
    expect(await writersFor('guest')).toEqual(['operator', 'guest']);
  });

  it('gives the log of a job that a scripted runner failed', async () => {
    const forge = await start();
    const { token } = await forge.repo('POST', '/actions/runners/registration-token');
    async function asRunner(method, body, login = {}) {
      const headers = { 'content-type': 'application/json', ...login };
      const url = `${server.url}/api/actions/runner.v1.RunnerService/${method}`;
      return (await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) })).json();
    }
    const { runner } = await asRunner('Register', { name: 'scripted', token, labels: ['any'] });
    const login = { 'x-runner-uuid': runner.uuid, 'x-runner-token': runner.token };
    const workflow = 'name: CI\non: push\njobs:\n  test:\n    runs-on: any\n    steps:\n      - run: "false"\n';
    const commit = await forge.push('fix', { '.gitea/workflows/ci.yml': workflow });
    const id = await eventually(async () => (await asRunner('FetchTask', {}, login)).task.id);
    const time = new Date().toISOString();
    await asRunner('UpdateLog', { taskId: id, index: 0, rows: [{ time, content: 'not ok 1' }], noMore: true }, login);
    await asRunner('UpdateTask', { state: { id, result: 'RESULT_FAILURE', stoppedAt: time } }, login);

    async function logFor(user) {
      const client = await forge.client(user);
      const [check] = await client.checks(commit);
      expect(check).toMatchObject({
        name: 'CI / test (push)',
        status: 'failed',
        url: expect.stringContaining(server.url),
      });
      return client.logOf(check);
    }
    expect(await logFor('teammate')).toContain('not ok 1');
    await forge.repo('PATCH', '', { private: true });
    expect([await logFor('operator'), await logFor('teammate')]).toEqual([expect.stringContaining('not ok 1'), null]);
  });
});
