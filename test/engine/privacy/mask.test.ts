import { expect, it } from 'vitest';
import { reopenWork } from '../../../src/engine/operations/work/amend.ts';
import { abandonWork } from '../../../src/engine/operations/work/archive.ts';
import { runWork } from '../../../src/engine/operations/work/run.ts';
import { withSecrets } from '../../../src/engine/secrets.ts';
import { approves, created, DOSSIER, fails, fixes, ID, npmTest, says, source } from '../story.ts';

const SECRET = 'swordfish-42';

it.each(
  Object.entries({
    'a check': { programs: { 'npm test': (files) => ({ ...npmTest(files), output: SECRET }) } },
    'the executor': { executor: [says('complete', SECRET, source('a + b'))] },
    'the plan': { executor: [says('complete', 'Done.', { ...source('a + b'), [`${DOSSIER}/Plan.md`]: SECRET })] },
    'a question': { executor: [says('blocked', SECRET)] },
    'the provider': { executor: [{ failure: { ...fails('login').failure, message: SECRET } }] },
    'the reviewer': { reviewer: [{ answer: { ...approves.answer, summary: SECRET } }] },
    Setup: {
      files: { 'WORKFLOW.md': '## Setup\n- `npm ci`\n' },
      programs: { 'npm ci': () => ({ exitCode: 1, output: SECRET }) },
    },
  }),
)("the environment's secrets stay out of the dossier when they come from %s", async (_, seed) => {
  const world = await created({ executor: [fixes()], reviewer: [approves], ...seed });
  await world.codes(withSecrets(runWork(ID), [SECRET]));
  const kept = JSON.stringify([await world.files(), (await world.history()).text]);
  expect([kept.includes('[redacted]'), kept.includes(SECRET)]).toEqual([true, false]);
});

it("masks a carried secret in the operator's own words", async () => {
  const files = { 'WORKFLOW.md': '## Carry\n- `.env`\n', '.env': `DB_PASSWORD=${SECRET}\n` };
  const world = await created({ executor: [fixes()], reviewer: [approves], files });
  await world.run(runWork(ID));
  await world.run(reopenWork(ID, { summary: `It prints ${SECRET}.`, findings: [SECRET] }));
  await world.run(abandonWork(ID, { reason: SECRET }));
  expect((await world.history()).text.match(/\[redacted]|swordfish/g)).toEqual(Array(3).fill('[redacted]'));
});
