import { describe, expect, it } from 'vitest';
import { Git } from '../../../src/services/git.ts';
import { addForge } from '../../../src/testing/forge.ts';
import { createWorld } from '../../../src/testing/world.ts';
import { editsOf } from '../../../src/testing/writes.ts';
import { conformance, conformanceOverHttp } from './fixtures/conformance.ts';
import { promised } from './fixtures/forge-kit.ts';
import { operationOf } from './fixtures/github-description.ts';
import { startGitHub } from './fixtures/github-fake.ts';

console.warn(
  '`npm test` skips the forge suite on a real Gitea. `npm run test:slow` runs it if GITEA names the program.',
);

async function inMemory() {
  const world = await createWorld({ files: { 'README.md': 'Sample\n' } });
  const forge = await addForge(world);
  const plays = [
    'fileIssue',
    'edit',
    'label',
    'unlabel',
    'comment',
    'review',
    'dismiss',
    'resolve',
    'setStatus',
    'close',
  ];
  return {
    ...Object.fromEntries(plays.map((name) => [name, forge[name].bind(forge)])),
    ...{ url: 'https://forge.test', repository: 'operator/sample', keepsLogs: true, stop() {}, nextSecond() {} },
    merge: (number) => world.run(forge.merge(number)),
    client(user = 'operator') {
      Object.assign(forge, { viewer: user, maySetStatus: forge.writers.has(user) });
      return promised(forge.client, world.run);
    },
    async push(branch, files) {
      const { refs } = forge.origin;
      const tip = refs.get(`refs/heads/${branch}`) ?? refs.get('refs/heads/main');
      const tree = await world.run(Git.edit(tip, editsOf(files)));
      const commit = await world.run(Git.commit({ tree, parents: [tip], message: 'Edit' }));
      refs.set(`refs/heads/${branch}`, commit);
      return commit;
    },
  };
}

async function github() {
  const forge = await startGitHub();
  await forge.push('main', { 'README.md': 'Sample\n' });
  return forge;
}

describe('the forge in memory', () => conformance(inMemory));

describe('a fake of GitHub', () => {
  conformance(github);
  conformanceOverHttp(github);

  it('is held to the description', () => {
    const post = (body) => operationOf('POST', '/repos/a/b/statuses/c', [], body);
    expect(() => post({ state: 'red' })).toThrow('allowed values');
    expect(() => post({ state: 'failure', name: 'x' })).toThrow('takes no name');
    expect(() => operationOf('GET', '/repos/a/b/pulls', [['state', 'merged']])).toThrow('state=merged');
    expect(() => post({ state: 'failure' }).replyWith({ id: 'one' })).toThrow('must be integer');
    expect(() => post({ state: 'failure' }).replyWith({ status: 'failure' })).toThrow('no field status');
  });
});

describe('only on GitHub', () => {
  const COMMIT = 'c'.repeat(40);
  const test = (name, body) =>
    it(name, async ({ onTestFinished }) => {
      const forge = await startGitHub();
      onTestFinished(forge.stop);
      await body(forge, await forge.client());
    });

  test('the token of a job has no account', async (forge) => {
    expect(await (await forge.client('job')).viewer()).toBeNull();
  });

  test('a token that may not push knows the maintainers by what they wrote', async (forge, client) => {
    for (const branch of ['main', 'fix']) await forge.push(branch, { 'a.txt': branch });
    await client.openPull({ title: 'Fix', body: '', isDraft: false, branch: 'fix', base: 'main' });
    await forge.review(1, { verdict: 'commented', body: 'Hm.', comments: [{ path: 'a.txt', line: 1, body: 'Why?' }] });
    for (const user of ['teammate', 'stranger', 'reader']) await forge.comment(1, 'Yes.', user);
    await forge.fileIssue({ title: 'Theirs' });
    for (const [read, number] of Object.entries({ comments: 1, reviews: 1, lineComments: 1, issue: 2 })) {
      const outsider = await forge.client('stranger');
      await outsider[read](number);
      expect([await outsider.mayWrite('TeamMate'), await outsider.mayWrite('stranger')], read).toEqual([true, false]);
    }
    // A member who may only read does not count where the token may push, whether or not it is told.
    for (const tellsPermissions of [true, false]) {
      forge.settings.tellsPermissions = tellsPermissions;
      await client.comments(1);
      expect(await client.mayWrite('reader')).toBe(false);
    }
  });

  test("a teammate's edit of a body is told from the author's, and hides none", async (forge, client) => {
    await forge.fileIssue({ title: 'Theirs', labels: ['a'] }, 'stranger');
    for (const user of ['stranger', 'teammate']) await forge.edit(1, { body: user }, user);
    expect((await client.labelling(1, 'a')).editors.sort()).toEqual(['stranger', 'teammate']);
  });

  test('without GraphQL, anything after a label may be an edit', async (forge, client) => {
    forge.settings.hasGraphql = false;
    await forge.fileIssue({ title: 'Theirs', labels: ['a'] });
    expect((await client.labelling(1, 'a')).editors).toEqual([]);
    await forge.nextSecond();
    await forge.edit(1, { body: 'Other.' });
    expect((await client.labelling(1, 'a')).editors).toEqual(['']);
  });

  test('an issue that was moved to another repository is not found', async (forge, client) => {
    await forge.fileIssue({ title: 'Moved' });
    forge.topics[0].movedTo = 'stranger/elsewhere';
    await expect(client.issue(1)).rejects.toMatchObject({ code: 'not_found' });
  });

  test('a draft is marked in its title where there are no drafts', async (forge, client) => {
    forge.settings.allowsDrafts = false;
    for (const branch of ['main', 'fix']) await forge.push(branch, { 'a.txt': branch });
    await client.openPull({ title: 'Fix', body: '', isDraft: true, branch: 'fix', base: 'main' });
    for (const isDraft of [true, false, true]) {
      await client.editPull(1, { isDraft });
      expect(await client.pull(1)).toMatchObject({ title: 'Fix', isDraft });
      expect(forge.topics[0].fields.title).toBe(isDraft ? 'WIP: Fix' : 'Fix');
    }
  });

  test('the latest run of each workflow counts, also for a token that cannot read checks', async (forge, client) => {
    const runs = [
      [1, 'failure'],
      [1, 'skipped'],
      [2, 'timed_out'],
      [3, 'cancelled'],
      [4, null],
    ];
    for (const [at, [workflow_id, conclusion]] of runs.entries()) {
      const [id, head_sha] = [at + 1, COMMIT];
      forge.workflowRuns.push({ id, workflow_id, head_sha, event: 'pull_request', check_suite_id: id });
      forge.checkRuns.push({
        id,
        head_sha,
        name: 'test',
        conclusion,
        check_suite: { id },
        app: { slug: 'github-actions' },
      });
    }
    for (const showsChecks of [true, false]) {
      forge.settings.showsChecks = showsChecks;
      const checks = await client.checks(COMMIT);
      expect(checks.map(({ job, status }) => `${job} ${status}`)).toEqual([
        '2 passed',
        '3 failed',
        '4 pending',
        '5 pending',
      ]);
      expect(await client.logOf(checks[1])).toBeNull();
    }
  });

  test('whole lines from the end of a long log are kept', async (forge, client) => {
    await forge.setStatus(COMMIT, { name: 'test', status: 'failed' }, `${'a line\n'.repeat(500_000)}the end\n`);
    const log = await client.logOf((await client.checks(COMMIT))[0]);
    expect([log.slice(0, 7), log.slice(-8), Math.ceil(log.length / 1024)]).toEqual(['a line\n', 'the end\n', 256]);
  });
});
