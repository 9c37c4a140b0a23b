import { it } from 'vitest';
import { AGENTS_OFF, answer, FIX, objection, PASS, project } from './project.ts';

it.concurrent('takes no missing, malformed, incomplete, mutating or committing review for a pass', async (test) => {
  const { expect } = test;
  const flawed = [
    ['true', 'no result'],
    ['echo PASS >"$ASSAY_OUTPUT"', 'not in the required form'],
    [answer({ result: 'PASS', met: [] }), 'REQ-1'],
    [`echo 43 >answer.txt\n${PASS}`, 'answer.txt'],
    [`git commit -q --allow-empty -m Meddle\n${PASS}`, '.git/HEAD'],
    [`echo 43 >"$HOME/../repo/answer.txt"\n${PASS}`, 'answer.txt'],
  ];
  const repo = project(test, { reviewer: ['. "$HOME/review.sh"'], workflow: AGENTS_OFF });
  const home = repo.at(repo.env.HOME);
  await repo.create();
  expect((await repo.ok('work', 'run', 'w', '--review-budget', '0')).work.status).toBe('candidate');
  expect(repo.prompts('reviewer')).toEqual([]);
  expect((await repo.assay('branch', 'merge', '--work-id', 'w')).codes).toEqual(['review_missing']);

  for (const [script, reason] of flawed) {
    home.write({ 'review.sh': script });
    const review = await repo.assay('work', 'review', 'w');
    expect(review).toMatchObject({ exit: 1, codes: ['review_invalid'] });
    expect(review.issues[0].message).toContain(reason);
    expect([repo.status(), repo.read('answer.txt')]).toEqual([[], '42\n']);
  }
  expect(repo.git('log', '--format=%s')).not.toContain('Meddle');
  expect((await repo.assay('branch', 'merge', '--work-id', 'w')).codes).toEqual(['review_invalid']);

  home.write({ 'review.sh': PASS });
  expect((await repo.ok('work', 'review', 'w')).work.status).toBe('ready');
});

it.concurrent('repairs within the review budget, and shuts the gate again after a commit or a finding', async (test) => {
  const { expect } = test;
  const repo = project(test, {
    executor: [`${FIX}\necho more >>notes.txt`],
    reviewer: [objection('Explain the number.'), objection('Cite a source.'), PASS],
  });
  await repo.create();
  const spent = await repo.assay('work', 'run', 'w', '--review-budget', '1');
  expect(spent).toMatchObject({ exit: 1, work: { iterations: 2 } });
  expect(spent.codes).toContain('review_failed');
  expect(repo.prompts('executor')[1]).toContain('Explain the number.');
  expect(repo.prompts('reviewer')[1]).toMatch(/Explain the number\..*answered/i);
  expect((await repo.assay('work', 'archive', 'w', '--handed-off')).codes).toEqual(['review_failed']);

  const { work } = await repo.ok('work', 'resume', 'w', '--review-budget', '2');
  expect(work).toMatchObject({ status: 'ready', iterations: 3 });
  expect(repo.prompts('reviewer')).toHaveLength(3);

  repo.commit({ 'later.txt': 'later\n' });
  expect((await repo.assay('branch', 'merge', '--work-id', 'w')).codes).toEqual(['evidence_stale']);
  const resumed = await repo.text('work', 'resume', 'w', '--worktree');
  expect(resumed.stdout).toContain('w: ready (3 passes');
  expect(resumed.stderr).toContain('No worktree is made');
  expect(repo.prompts('reviewer')[3]).toContain('later.txt');

  expect((await repo.ok('work', 'reopen', 'w', '--finding', 'Add a note.')).next).toBe('assay work run w');
  expect((await repo.assay('branch', 'merge', '--work-id', 'w')).codes).toContain('findings_open');
  repo.git('switch', 'main');
  expect((await repo.text('work', 'inspect', 'w')).stdout).toMatch(/Dossier +docs\/exec-plans\/active\/w, on codex\/w/);
});
