import * as fs from 'node:fs';
import { join } from 'node:path';
import { it, vi } from 'vitest';
import { answer, CONTRACT, FIX, GRANT_NOTES, NOTES, project } from './project.ts';

it.concurrent('takes a work in place from a false claim to the archive', async (test) => {
  const { expect } = test;
  const lie = `echo 41 >answer.txt\n${answer({ status: 'complete', summary: 'All checks pass.' })}`;
  const repo = project(test, { executor: [lie, FIX] });
  await repo.create();
  expect((await repo.ok('work', 'plan', 'w')).plan).toContain('REQ-1');
  expect((await repo.ok('work', 'prepare', 'w')).commands).toEqual([
    'assay work run w',
    'assay branch merge --work-id w --branch codex/w',
    'assay work archive w',
  ]);

  const { work } = await repo.ok('work', 'run', 'w');
  expect(work).toMatchObject({ status: 'ready', iterations: 2, branch: 'codex/w' });
  expect([repo.branch(), repo.status()]).toEqual(['codex/w', []]);
  expect(repo.prompts('executor')[1]).toContain('The answer is 41.');
  expect(repo.prompts('reviewer')).toEqual([expect.stringContaining('+42')]);
  expect(fs.readdirSync(join(work.dossier, 'review-evidence'))).not.toEqual([]);
  expect(repo.read('docs/exec-plans/active/w/Review.md')).toContain('PASS');

  const ledger = fs.readFileSync(work.ledger, 'utf8');
  await repo.ok('work', 'resume', 'w');
  expect(fs.readFileSync(work.ledger, 'utf8')).toBe(ledger);
  expect((await repo.ok('work', 'diff', 'w')).files).toEqual(['answer.txt']);
  expect((await repo.ok('work', 'log', 'w', '--validation', 'VAL-1')).output).toContain('The answer is 42.');
  expect((await repo.assay('work', 'archive', 'w')).codes).toEqual(['not_merged']);
  expect((await repo.assay('branch', 'merge', '--work-id', 'w', '--branch', 'x')).codes).toEqual(['branch_mismatch']);

  await repo.ok('branch', 'merge', '--work-id', 'w', '--branch', 'codex/w');
  expect([repo.branch(), repo.read('answer.txt')]).toEqual(['main', '42\n']);
  expect(repo.git('log', '-1', '--format=%p').split(' ')).toHaveLength(1);
  await repo.ok('work', 'archive', 'w');
  expect(repo.read('docs/exec-plans/completed/w/events.jsonl')).toBe(fs.readFileSync(work.ledger, 'utf8'));
  expect(repo.has('docs/exec-plans/active/w')).toBe(false);
  expect((await repo.ok('ledger', 'verify')).ledgers).toMatchObject([{ id: 'w', ok: true }]);
});

it.concurrent('runs works one after another, from documents that lie untracked in the repository', async (test) => {
  const { expect } = test;
  const repo = project(test, { executor: [FIX, 'echo b >b.txt'] });
  repo.write({ 'Brief.md': '# Find the answer\n', 'Contract.md': CONTRACT });
  await repo.create('a', repo.root);
  await repo.create('b', repo.root);
  for (const id of ['a', 'b']) {
    await repo.ok('work', 'run', id);
    await repo.ok('branch', 'merge', '--work-id', id);
  }
  expect(repo.status()).toEqual(['?? Brief.md', '?? Contract.md']);
  expect([repo.read('answer.txt'), repo.read('b.txt')]).toEqual(['42\n', 'b\n']);

  const { works } = await repo.ok('work', 'list');
  expect(works.map(({ id, status }) => `${id} ${status}`)).toEqual(['b merged', 'a merged']);
  const [index] = fs.readdirSync(repo.scratch, { recursive: true }).filter((path) => /index-v\d+\.sqlite$/.test(path));
  fs.writeFileSync(join(repo.scratch, index), 'not a database'.repeat(500));
  expect((await repo.ok('work', 'list')).works).toEqual(works);
  fs.rmSync(join(repo.scratch, index));
  expect((await repo.ok('work', 'list')).works).toEqual(works);
});

it.concurrent('shows a blocked agent’s question, and hands it the answer', async (test) => {
  const { expect } = test;
  const repo = project(test, { executor: [answer({ status: 'blocked', summary: 'Which number?' }), FIX] });
  const task = ['do', 'Solve', '--check', 'sh check.sh', '--here'];
  repo.write({ 'answer.txt': 'draft\n' });
  const refused = await repo.text(...task);
  expect(refused.stderr).toMatch(/Created solve, to land on main\.\n\n.*dirty_tree/);
  repo.git('restore', 'answer.txt');

  // The same request takes up the work that was refused, and makes no second one.
  const blocked = await repo.assay(...task);
  expect(blocked).toMatchObject({ exit: 1, codes: ['agent_blocked'], work: { id: 'solve', checkout: repo.root } });
  expect(blocked.issues[0].message).toContain('Which number?');
  expect(repo.status()).toEqual([]);
  expect((await repo.text('status')).stdout).toContain('Which number?');

  const reply = ['work', 'reopen', 'solve', '--finding', 'Six times seven.', '--review-budget', '2'];
  expect((await repo.assay(...reply)).codes).toEqual(['usage']);
  const { work } = await repo.ok(...reply, '--run-repair-loop');
  expect(work.status).toBe('ready');
  expect(repo.prompts('executor')[1]).toContain('Six times seven.');
});

it.concurrent('refuses a second run in a checkout, and names the first', async (test) => {
  const { expect } = test;
  const waits = `for _ in $(seq 600); do [ -f "$HOME/go" ] || sleep 0.1; done\n${FIX}`;
  const repo = project(test, { executor: [waits] });
  await repo.create('first');
  await repo.create('second');
  const first = repo.assay('work', 'run', 'first', '--review-budget', '0');
  await vi.waitUntil(() => repo.prompts('executor').length, { timeout: 60_000 });
  const second = await repo.assay('work', 'run', 'second');
  fs.writeFileSync(join(repo.env.HOME, 'go'), '');
  expect(await first).toMatchObject({ exit: 0 });
  expect(second).toMatchObject({ exit: 3, codes: ['checkout_busy'] });
  expect(second.issues[0].message).toContain('first');
});

it.concurrent('gives a worktree Setup and Carry, and repeats Setup only when its inputs change', async (test) => {
  const { expect } = test;
  const going = answer({ status: 'continue' });
  const repo = project(test, {
    workflow: `${GRANT_NOTES}## Setup\n- \`sh setup.sh\`\n  - inputs: \`deps.txt\`\n\n## Carry\n- \`.env\`\n`,
    files: {
      '.gitignore': '.env\ninstalled\n',
      'deps.txt': 'one\n',
      'setup.sh': `cat deps.txt | tee installed >>"${NOTES}/setups"\n`,
      'check.sh': 'test -f .env && cmp deps.txt installed && grep -qx 42 answer.txt\n',
    },
    executor: [`cat .env installed >"${NOTES}/seen"\necho 41 >answer.txt\n${going}`, `${FIX}\necho two >deps.txt`],
  });
  repo.write({ '.env': 'MODE=local\n' });
  await repo.create();
  const { exit, stderr } = await repo.text('work', 'run', 'w', '--worktree');
  expect(exit, stderr).toBe(0);
  expect(stderr).toMatch(/Setup in the worktree: sh setup.sh\nSetup in the clean room: /);
  expect(repo.notes.read('seen')).toBe('MODE=local\none\n');
  // Once for the worktree, once for the clean room, for the new input, and for the base's second run.
  expect(repo.notes.read('setups')).toBe('one\none\ntwo\none\n');
  expect([repo.branch(), repo.status(), repo.read('answer.txt')]).toEqual(['main', [], '0\n']);
});
