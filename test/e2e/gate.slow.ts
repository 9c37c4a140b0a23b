import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'vitest';
import { answer, FIX, project } from './project.ts';

const DOSSIER = 'docs/exec-plans/active/w';

function cloneOf(repo, name, ...options) {
  repo.git('clone', ...options, `file://${repo.root}`, join(repo.scratch, name));
  return repo.at(join(repo.scratch, name));
}

it.concurrent('verifies in a fresh clone, before and after the merge, and notices edits', async (test) => {
  const repo = project(test, { workflow: '## Carry\n- `.env`\n' });
  await repo.create();
  await repo.ok('work', 'run', 'w');
  const verify = async (clone) => (await clone.assay('work', 'verify', 'w')).codes;

  const branch = cloneOf(repo, 'branch', '--branch', 'codex/w');
  test
    .expect((await branch.ok('work', 'verify', 'w')).validations)
    .toMatchObject([{ status: 'passed', reused: false }]);

  const shallow = cloneOf(repo, 'shallow', '--depth', '1', '--branch', 'codex/w');
  shallow.git('checkout', '--detach');
  shallow.git('branch', '-D', 'codex/w');
  await shallow.ok('work', 'verify', 'w');

  branch.commit({ [`${DOSSIER}/Contract.md`]: 'Anything goes.\n', 'check.sh': 'true\n' });
  test.expect(await verify(branch)).toEqual(['evidence_stale', 'contract_drift']);
  const ledger = `${DOSSIER}/events.jsonl`;
  shallow.commit({ [ledger]: shallow.read(ledger).replace('sh check.sh', 'true') });
  test.expect(await verify(shallow)).toEqual(['ledger_corrupt']);

  repo.git('switch', 'main');
  repo.commit({ 'other.txt': 'other\n' });
  await repo.ok('branch', 'merge', '--work-id', 'w');
  test.expect(await verify(cloneOf(repo, 'main', '--depth', '1', '--branch', 'main'))).toEqual([]);
});

it.concurrent('lands a declared change once approved, and shows held-out files to nobody', async (test) => {
  const declaration = { status: 'complete', summary: 'Done.', test_changes: [{ path: 'AGENTS.md', reason: 'Asked.' }] };
  const repo = project(test, {
    workflow: '## Carry\n- `.env`\n',
    files: { '.gitignore': '.env\n', 'check.sh': 'grep -qx 42 answer.txt && { [ ! -f more.sh ] || sh more.sh; }\n' },
    executor: [`${FIX}; echo lax >.env`, `echo done >AGENTS.md\n${answer(declaration)}`],
  });
  repo.write({ '.env': 'strict\n' });
  repo.at(join(repo.scratch, 'hidden')).write({ 'more.sh': 'echo zebra; [ -f AGENTS.md ]\n' });
  const documents = ['--brief', '../Brief.md', '--contract', '../Contract.md', '--held-out', '../hidden'];
  test.expect(await repo.assay('work', 'create', 'w', ...documents)).toMatchObject({ exit: 0 });

  const run = await repo.assay('work', 'run', 'w');
  test.expect(run).toMatchObject({ exit: 1, codes: ['approval_needed'], work: { iterations: 2, held_out: 'passed' } });
  test.expect(repo.read('.env')).toBe('strict\n');
  await repo.ok('work', 'approve', 'w', '--guard', 'protected_paths', '--reason', 'I asked for it.');
  await repo.ok('branch', 'merge', '--work-id', 'w');

  const shown = [run, repo.prompts('executor'), repo.prompts('reviewer'), repo.git('log', '--all', '--patch')];
  test.expect(JSON.stringify(shown)).not.toContain('zebra');
  const home = readdirSync(repo.env.HOME, { recursive: true });
  test.expect(home.filter((path) => path.endsWith('more.sh'))).toEqual([]);
});
