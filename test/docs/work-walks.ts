import { expect } from 'vitest';
import { CONTRACT, FIX } from '../e2e/project.ts';
import { startGitHub } from '../features/delivery/fixtures/github-fake.ts';
import { joinForge } from '../features/delivery/fixtures/project.ts';
import { canConfine } from '../sandbox-support.ts';

const DOCUMENTS = { 'Brief.md': '# Allow line breaks in quoted fields\n', 'Contract.md': CONTRACT };

/** A project in which the work `id` has been created. */
export async function withWork(open, options = {}, id = 'csv') {
  const repo = open({ ...options, files: { ...DOCUMENTS, ...options.files } });
  await repo.sh(`assay work create ${id} --brief Brief.md --contract Contract.md`);
  return repo;
}

const inspected = async (repo, id = 'csv') => (await repo.ok('work', 'inspect', id)).work;

/** The pages on getting a change made. */
export const WORK_WALKS = {
  // The longest walk starts first.
  async 'docs/agents.md'(open) {
    const repo = open();
    const scored = await repo.follow('assay eval run', { real: { '--agent mine': '--agent scripted' } });
    expect(scored).toContain('py-fair-split');
    await repo.sh('assay eval playground init && assay eval playground clean --dry-run');
  },

  async 'docs/pull-requests.md'(open) {
    const [repo, forge] = [open(), await startGitHub()];
    try {
      const client = await joinForge(repo, forge);
      for (const labels of [[], ['assay']]) await forge.fileIssue({ title: 'Find the answer', labels });
      await repo.follow('assay do --issue', { real: { 12: '1' } });
      await repo.follow('assay intake');
      expect([await client.pull(3), await client.pull(4)]).toMatchObject([
        { branch: 'codex/issue-1' },
        { branch: 'codex/issue-2' },
      ]);
    } finally {
      await forge.stop();
    }
  },

  async 'docs/sandbox.md'(open) {
    expect(await open().follow('assay doctor sandbox')).toContain(canConfine ? 'Variables withheld' : 'your rights');
  },

  async 'docs/gate.md'(open) {
    const declared = '{"status": "complete", "test_changes": [{"path": "test/old.js", "reason": "It pins the bug."}]}';
    const expecting = (value) => `require("assert").equal(require("fs").readFileSync("answer.txt"), ${value})`;
    const repo = await withWork(open, {
      files: { 'check.sh': 'node test/old.js\n', 'test/old.js': expecting(0) },
      executor: `${FIX}; echo '${expecting(42)}' >test/old.js; echo '${declared}' >"$ASSAY_OUTPUT"`,
    });
    await repo.sh('assay work run csv', 1);
    await repo.follow('assay work approve');
    expect((await inspected(repo)).status).toBe('ready');
    repo.write({ 'Contract.md': `${CONTRACT}\n## May Change\n- \`test/**\`\n` });
    await repo.sh('assay work amend csv --contract Contract.md');

    const hidden = open({ files: DOCUMENTS });
    hidden.beside.write({ 'csv-held-out/test/hidden.sh': 'true\n' });
    await hidden.sh('assay work create csv --brief Brief.md --contract Contract.md --held-out ../csv-held-out');
    expect((await inspected(hidden)).held_out).toBe('not_run');

    const signed = open();
    await signed.sh(`ssh-keygen -q -t ed25519 -N '' -f ../key && echo "NAME $(cat ../key.pub)" >../FILE`);
    await signed.sh('git config gpg.format ssh && git config user.signingKey "$(cd .. && pwd)/key"');
    await signed.sh('assay do "Find the answer" --id w && assay branch merge w');
    await signed.sh('git show refs/assay/w/evidence:docs/exec-plans/active/w/statement.json >../statement.json');
    expect(await signed.sh(`cd .. && ${signed.shown('ssh-keygen')}`)).toContain('Good');
  },

  async 'docs/by-hand.md'(open) {
    const byHand = open();
    const checkout = async () => byHand.at((await inspected(byHand)).checkout);
    await byHand.follow('assay work checkout', {
      before: {
        'assay work check ': async () => (await checkout()).write({ 'answer.txt': '42\n' }),
        'assay work review': () => byHand.write({ 'review.json': '{"result": "PASS", "met": ["REQ-1"]}' }),
      },
    });
    expect(byHand.git('show', 'main:answer.txt')).toBe('42');
    await byHand.follow('record-ci');

    const own = open();
    own.git('switch', '-c', 'csv');
    own.commit({ 'answer.txt': '42\n' });
    expect(await own.follow('assay gate')).toContain('csv passes the gate.');

    const split = await withWork(open, { files: { 'check.sh': 'test -f src/api/a && test -f src/web/a\n' } });
    await split.sh('assay work checkout csv');
    await split.follow('assay parallel plan', {
      before: {
        async 'git merge'() {
          const { workers } = await split.ok('parallel', 'status');
          for (const { name, worktree } of workers) split.at(worktree).commit({ [`src/${name}/a`]: '' });
        },
      },
    });

    const watched = open({ files: { 'docs/task.md': '# Find the answer\n' } });
    const real = {};
    await watched.follow('assay watchdog run', {
      real,
      before: {
        async 'assay watchdog report'() {
          real['watchdog-20300101-090000'] = (await watched.ok('work', 'list')).works[0].id;
        },
      },
    });
    expect(watched.read('answer.txt')).toBe('42\n');

    const files = { 'findings.md': 'The README is affected.\n', 'docs/raw.md': 'Milestone 1: tabs.\n' };
    const advised = await withWork(open, { files }, 'csv-newlines');
    expect(await advised.follow('assay agent mark')).toContain('accepted');
    await advised.follow('assay agent record');
    await advised.follow('assay work escalate');
    await advised.follow('adapt-proposal');
    expect(advised.read('docs/proposal/Completion.md')).toContain('REQ-1');
  },

  async 'docs/campaigns.md'(open) {
    const planned = open();
    await planned.follow('assay campaign init');
    expect(planned.git('show', 'main:answer.txt')).toBe('42');

    const features = ['Parse', 'Quote', 'Export'].map((name) => ({ name, command: 'sh check.sh' }));
    const byHand = open({ files: { 'features.json': JSON.stringify(features) } });
    await byHand.sh('assay campaign init CSV --name csv --from features.json');
    await byHand.sh('assay campaign transition --feature-id F003 --to blocked --reason "Which parser?"');
    await byHand.follow('--to pending');
    await byHand.follow('assay campaign focus', {
      before: { 'assay campaign checkpoint': () => byHand.write({ 'answer.txt': '42\n' }) },
    });
    expect(byHand.git('show', 'campaign/csv:answer.txt')).toBe('42');
  },

  async 'docs/unattended.md'(open) {
    const repo = await withWork(open, { config: `[notify]\ncommand = 'cat >"$HOME/notice.json"'\n` });
    // The notice follows the run's last event, and so may follow `--follow`.
    const noticed = () => repo.beside.has('home/notice.json') && repo.beside.read('home/notice.json');
    await repo.follow('--detach', {
      before: { 'assay work stop': () => expect.poll(noticed, { timeout: 60_000 }).toBeTruthy() },
    });
    expect(JSON.parse(noticed())).toEqual(JSON.parse(repo.shown('"event": "ready"')));
    await repo.sh('assay work report csv --html --output ../csv.html');
    expect(repo.beside.read('csv.html')).toContain('Allow line breaks in quoted fields');
    await repo.sh('assay work resume csv');
    await repo.sh('assay work abandon csv');
    expect((await inspected(repo)).status).toBe('abandoned');
  },

  async 'docs/ledger.md'(open) {
    const repo = await withWork(open);
    await repo.sh('assay work run csv --review-budget 0 && assay work review csv');
    await repo.follow('assay ledger show');
    await repo.sh('assay ledger export csv --out ../evidence');
    await repo.sh('assay ledger verify && assay ledger verify ../evidence');
    await repo.sh('assay ledger repair csv');

    const governed = await withWork(open);
    await governed.sh('assay debt add --title "The parser reads whole files" --reason "Inputs are small"');
    await governed.sh('assay debt list --out docs/debt.md');
    expect(governed.read('docs/debt.md')).toContain('The parser reads whole files');
    await governed.sh('assay governance metrics --json');
  },

  async 'docs/install.md'(open) {
    const repo = open();
    await repo.follow('assay init');
    expect(repo.read('WORKFLOW.md')).toContain('npm test');
    expect(repo.has('.assay/agents/codex/merge-work-branch.sh')).toBe(true);
    await repo.follow('assay upgrade');
  },

  async 'docs/commands.md'(open) {
    const repo = open();
    expect(JSON.parse(await repo.sh('assay work inspect csv --json', 2))).toEqual(JSON.parse(repo.shown('"ok"')));
  },
};
