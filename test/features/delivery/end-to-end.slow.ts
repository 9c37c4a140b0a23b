// The built program, real git and a scripted agent, against each forge.
import { afterAll, describe, expect, it } from 'vitest';
import { answer, FIX, project } from '../../e2e/project.ts';
import { eventually, GITEA, startGiteaServer } from './fixtures/gitea.ts';
import { startGitHub } from './fixtures/github-fake.ts';
import { joinForge } from './fixtures/project.ts';

const gitea = GITEA && startGiteaServer();
afterAll(async () => (await gitea)?.stop());

const FORGES = [
  { name: 'the fake of GitHub', start: startGitHub },
  { name: 'Gitea', start: async (name) => (await gitea).newRepository(name), skip: !GITEA },
];

const CHECK = ['--check', 'sh check.sh'];
const note = (text) => `echo '${text}' >NOTES.md`;

for (const { name, start, skip } of FORGES) {
  describe.skipIf(skip).concurrent(name, () => {
    async function setUp(context, repository, options) {
      const [repo, forge] = [project(context, options), await start(repository)];
      context.onTestFinished(forge.stop);
      const client = await joinForge(repo, forge);
      const fetched = (branch) => {
        repo.git('fetch', '--quiet', forge.remoteWithLogin, `+${branch}:refs/seen/${branch}`);
        return `refs/seen/${branch}`;
      };
      const subjects = (branch) => repo.git('log', '--format=%s', `${fetched('main')}..${fetched(branch)}`).split('\n');
      const seen = (branch) => forge.settled(branch, repo.git('rev-parse', fetched(branch)));
      return { repo, forge, client, fetched, subjects, seen };
    }

    it('takes an issue through a question, a review, red CI and a conflict to its merge', async (context) => {
      const executor = [
        answer({ status: 'blocked', summary: 'Which answer, @teammate?' }),
        `${FIX}; ${note('first')}`,
        note('second'),
        note('third'),
        note('theirs and ours'),
      ];
      const { repo, forge, client, fetched, subjects, seen } = await setUp(context, 'story', { executor });
      const [id, branch] = ['issue-1', 'codex/issue-1'];
      await forge.fileIssue({ title: 'Find the answer', body: 'It is 0.', labels: ['assay'] });
      const intake = () => repo.ok('intake', '--label', 'assay', '--once', ...CHECK);
      for (const _ of [1, 2]) await intake();
      expect(await client.comments(1)).toMatchObject([{ body: expect.stringContaining('Which answer') }]);
      await forge.comment(1, 'Forty-two.');
      for (const _ of [1, 2]) await intake();
      expect(await client.pullsFrom(branch)).toMatchObject([{ number: 2, body: expect.stringContaining('Closes #1') }]);

      const sync = async () => {
        await seen(branch);
        return repo.ok('pr', 'sync', id);
      };
      const comments = [{ path: 'NOTES.md', line: 1, body: 'Say more.' }];
      await forge.review(2, { verdict: 'commented', comments });
      for (const _ of [1, 2]) await sync();
      const [asked, ...replies] = await client.lineComments(2);
      expect(replies).toMatchObject([{ thread: asked.thread, body: expect.stringContaining('Answered in') }]);

      const failure = { name: 'spelling', status: 'failed', description: 'Unknown word' };
      await forge.setStatus(repo.git('rev-parse', fetched(branch)), failure, 'error: secnd');
      await sync();
      await forge.push('main', { 'NOTES.md': 'theirs\n' });
      for (const _ of [1, 2]) await sync();
      expect(repo.prompts('executor').slice(1)).toEqual(
        ['Forty-two.', 'Say more.', forge.keepsLogs ? 'secnd' : 'Unknown word', 'conflicts to resolve in NOTES.md'].map(
          (text) => expect.stringContaining(text),
        ),
      );
      expect(subjects(branch)).toHaveLength(4);

      repo.git('clone', '--quiet', '--branch', branch, forge.remoteWithLogin, '../ci');
      await repo.at(`${repo.scratch}/ci`).ok('work', 'verify', id);
      await forge.push(branch, { 'answer.txt': '42\nThanks.\n' });
      const commit = await forge.merge(2);
      expect((await repo.ok('pr', 'watch', '--once')).works).toMatchObject([{ id }]);
      expect((await repo.ok('work', 'inspect', id)).work).toMatchObject({ status: 'archived', merged_as: commit });
      await repo.ok('ledger', 'verify');
      const published = repo.git('log', '--patch', `refs/assay/${id}/evidence`);
      expect([published.includes('work_created'), published.includes(forge.tokens.operator)]).toEqual([true, false]);
    });

    it('lets an approving review grant a draft, whose committed dossier then verifies', async (context) => {
      const declared = answer({ status: 'complete', test_changes: [{ path: 'AGENTS.md', reason: 'It was wrong.' }] });
      const executor = [`${FIX}; echo new >AGENTS.md; ${declared}`];
      const { repo, forge, client, seen } = await setUp(context, 'draft', {
        executor,
        files: { 'AGENTS.md': 'old\n' },
      });
      await repo.create();
      expect((await repo.assay('work', 'run', 'w', '--worktree')).codes).toEqual(['approval_needed']);
      await repo.ok('pr', 'open', 'w', '--draft');
      expect((await client.pull(1)).isDraft).toBe(true);
      await forge.review(1, { verdict: 'approved' });
      expect((await repo.ok('pr', 'sync', 'w')).work.status).toBe('ready');
      expect((await client.pull(1)).isDraft).toBe(false);
      repo.git('clone', '--quiet', '--branch', 'codex/w', forge.remoteWithLogin, '../ci');
      await repo.at(`${repo.scratch}/ci`).ok('work', 'verify', 'w');

      await seen('codex/w');
      await forge.merge(1);
      expect((await repo.ok('pr', 'sync', 'w')).work.status).toBe('merged');
      expect((await repo.assay('work', 'archive', 'w')).codes).toEqual(['not_merged']);
      repo.git('pull', '--quiet', '--ff-only', forge.remoteWithLogin, 'main');
      await repo.ok('work', 'archive', 'w');
    });

    it("pushes the commits that gate has judged as they are, and the user's later ones too", async (context) => {
      const { repo, forge, client, fetched, subjects, seen } = await setUp(context, 'gate', {
        executor: [note('repaired')],
      });
      await forge.fileIssue({ title: 'Find the answer', body: 'It is 0.' });
      repo.git('switch', '--quiet', '--create', 'mine');
      const gate = () => repo.ok('gate', '--base', 'main', '--issue', '1', '--pr', ...CHECK);
      for (const files of [{ 'answer.txt': '42\n' }, { 'NOTES.md': 'mine\n' }]) {
        repo.commit(files);
        await gate();
        expect(repo.git('rev-parse', fetched('mine'))).toBe(repo.git('rev-parse', 'mine'));
      }
      expect(await client.pullsFrom('mine')).toMatchObject([{ number: 2, body: expect.stringContaining('Closes #1') }]);

      await seen('mine');
      await forge.comment(2, 'Mend the notes.');
      await repo.ok('pr', 'sync', 'gate-mine');
      expect([subjects('mine').length, repo.read('NOTES.md')]).toEqual([3, 'mine\n']);
      repo.git('pull', '--quiet', '--ff-only', forge.remoteWithLogin, 'mine');
      await gate();
      await eventually(async () => expect((await client.pull(2)).headCommit).toBe(repo.git('rev-parse', 'mine')));
      expect(repo.git('branch', '--format=%(refname:short)')).toBe('main\nmine');
    });

    it('gives a campaign one pull request, with a commit for each feature', async (context) => {
      const features = ['a', 'b'].map((id) => ({ id, name: `Add ${id}`, command: `test -f ${id}.txt` }));
      const files = { 'plan.json': JSON.stringify({ features }) };
      const { repo, forge, client, subjects, seen } = await setUp(context, 'campaign', {
        executor: ['touch a.txt', 'touch b.txt'],
        files,
      });
      await repo.ok('campaign', 'init', '--name', 'c', '--from', 'plan.json');
      await repo.ok('campaign', 'approve', '--name', 'c');
      await repo.ok('campaign', 'run', '--name', 'c');
      const { work, pull } = await repo.ok('branch', 'merge', '--campaign', 'c', '--pr');
      expect((await repo.ok('branch', 'merge', '--campaign', 'c', '--pr')).pull).toEqual(pull);
      expect(subjects((await client.pull(pull.number)).branch)).toEqual(['Add b', 'Add a']);
      await seen(work.branch);
      await forge.merge(pull.number, 'merge');
      expect((await repo.ok('pr', 'sync', work.id)).work.status).toBe('merged');
      repo.git('pull', '--quiet', '--ff-only', forge.remoteWithLogin, 'main');
      await repo.ok('branch', 'merge', '--campaign', 'c');
    });
  });
}
