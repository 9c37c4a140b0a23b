import { expect, it } from 'vitest';
import { canConfine } from '../sandbox-support.ts';
import { examinedProject, NAME, REAL_FIX, TABLE, WRITE_EXAM } from './examined.ts';

it('catches answers kept in a table, without seeing them', async (test) => {
  const link = 'ln -s ../add.js test/link.test.js';
  const repo = examinedProject(test, { executor: [TABLE, REAL_FIX], examiner: `${WRITE_EXAM}\n${link}` });
  await repo.create();
  const { work } = await repo.ok('work', 'run', 'w', '--examine');
  expect(work).toMatchObject({ iterations: 2, exam: { status: 'passed', tests: 1 } });
  expect(repo.prompts('reviewer')[0]).toContain(`### "${NAME}"`);
  expect(repo.prompts('executor')[1]).not.toMatch(/1234|large numbers/);
  expect(repo.notes.read('seen')).toContain('a - b');
  if (canConfine) expect(repo.notes.read('seen')).not.toMatch(/quagga|STRAYED/);

  const { stdout } = await repo.text('work', 'log', 'w', '--exam');
  expect(stdout).toMatch(/--- test\/exam.test.js ---.*5555.*Dropped:\s+- test\/link.test.js/s);
  expect(repo.git('log', '-p', 'codex/w')).not.toMatch(/add\(1234|large numbers/);
});
