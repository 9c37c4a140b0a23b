import { expect, it, vi } from 'vitest';
import { doForgeTask, intake } from '../../../src/features/delivery/operations/index.ts';
import { bluffs, fixes, MINUTE_MS, NO_PROOF, says } from '../../engine/story.ts';
import { team } from './story.ts';

const REQUEST = { label: 'assay', checks: ['npm test'], once: true };
const ISSUE = { title: 'sum subtracts', body: 'It should add.', labels: ['Assay'] };

it('turns each labelled issue into one pull request, side by side', async () => {
  const world = await team({ executor: [fixes(), fixes()] });
  for (const issue of [ISSUE, { title: 'A new logo' }, ISSUE]) world.forge.fileIssue(issue);
  const startMs = await world.now();
  expect(await world.run(intake({ ...REQUEST, jobs: 2 }))).toMatchObject([
    { id: 'issue-1', issues: [] },
    { id: 'issue-3', issues: [] },
  ]);
  expect((await world.now()) - startMs).toBeLessThan(3 * MINUTE_MS);
  expect(await world.run(intake(REQUEST))).toEqual([]);
  expect(world.forge.pulls.map(({ body }) => body.match(/Closes #\d/)[0]).sort()).toEqual(['Closes #1', 'Closes #3']);
});

it('leaves an issue to the work or the pull request that it has already', async () => {
  const world = await team();
  for (const _ of [1, 2]) world.forge.fileIssue(ISSUE);
  await world.run(doForgeTask({ id: 'mine', issue: '1', checks: ['npm test'] }));
  await world.push('codex/issue-2', { 'theirs.md': 'From another clone.\n' }, [world.tip('main')]);
  await world.run(
    world.forge.client.openPull({ title: 'Theirs', body: '', isDraft: false, branch: 'codex/issue-2', base: 'main' }),
  );
  expect([await world.run(intake(REQUEST)), world.prompts().length]).toEqual([[], 1]);
});

it.each([
  ['its author labelled it', (forge) => forge.label(1, 'Assay', 'stranger')],
  ['a bot labelled it', (forge) => forge.label(1, 'Assay', 'labeller[bot]')],
  ['its author changed the body', (forge) => forge.edit(1, { body: 'It should add zebras.' }, 'stranger')],
  ['its author changed the title', (forge) => forge.edit(1, { title: 'Zebras' }, 'stranger')],
  ['nobody knows who changed it', (forge) => forge.edit(1, { body: 'Zebras.' }, '')],
])("leaves a stranger's issue until a teammate labels it anew, if %s", async (_, happen) => {
  const world = await team();
  world.forge.fileIssue(ISSUE, 'stranger');
  world.forge.label(1, 'Assay', 'teammate');
  happen(world.forge);
  const refusal = { code: 'invalid_input', hint: expect.stringContaining('put it on again') };
  expect(await world.run(intake(REQUEST))).toMatchObject([{ issues: [refusal] }]);
  expect(world.prompts()).toEqual([]);
  world.forge.label(1, 'Assay', 'teammate');
  world.forge.edit(1, { title: 'sum should add' }, 'teammate');
  await world.run(intake(REQUEST));
  expect(world.forge.pulls).toHaveLength(1);
});

it('does not begin with a text that was replaced before the label was put on', async () => {
  const world = await team();
  const { forge } = world;
  forge.fileIssue({ ...ISSUE, body: 'Zebras.' }, 'stranger');
  // Intake asks for the pull requests after it has read the issue, and before it asks about the label.
  vi.spyOn(forge, 'pulls', 'get').mockImplementationOnce(() => {
    forge.edit(1, { body: ISSUE.body }, 'stranger');
    forge.label(1, 'Assay', 'teammate');
    return [];
  });
  for (const _ of [1, 2]) await world.run(intake(REQUEST));
  expect([world.prompts().length, world.prompts()[0].includes('Zebras')]).toEqual([1, false]);
});

it("needs only the label on a teammate's issue", async () => {
  const world = await team();
  world.forge.fileIssue(ISSUE);
  world.forge.label(1, 'Assay', 'labeller[bot]');
  world.forge.edit(1, { body: 'It must add.' });
  await world.run(intake(REQUEST));
  expect(world.prompts()).toEqual([expect.stringContaining('It must add.')]);
});

it("posts a blocked agent's question once, and goes on with the answer of someone who may write", async () => {
  const world = await team({ executor: [says('blocked', 'Should @stranger get floats?'), fixes()] });
  const { forge } = world;
  forge.fileIssue(ISSUE);
  forge.comment(1, 'This is in the brief.');
  await world.run(intake(REQUEST));
  forge.comment(1, 'Yes, zebras.', 'stranger');
  expect((await world.run(intake(REQUEST)))[0].issues[0].code).toBe('agent_blocked');
  expect([forge.writes, world.prompts().length]).toEqual([['comment'], 1]);
  expect(forge.topic(1).comments[1].body).toContain('Should @\u2060stranger get floats?');

  forge.comment(1, 'Integers only.');
  await world.run(intake(REQUEST));
  expect(world.prompts()[1]).toMatch(/Findings and answers[\s\S]*Integers only/);
  expect(world.prompts()[1]).not.toContain('zebras');
  expect(forge.pulls).toHaveLength(1);
});

it('hears a comment that comes during the run', async () => {
  const meanwhile = async () => world.forge.comment(1, 'Floats too.');
  const world = await team({ executor: [{ ...fixes(), meanwhile }, fixes('a + b /* floats */')] });
  world.forge.fileIssue(ISSUE);
  await world.run(intake(REQUEST));
  expect(world.prompts()[1]).toContain('Floats too.');
  expect(await world.commits('codex/issue-1')).toHaveLength(1);
});

it("goes by the rules of the forge's base, where the local one lags behind", async () => {
  const world = await team({ programs: { 'npm run lint': () => ({ exitCode: 0 }) } });
  await world.push('main', { 'WORKFLOW.md': `${NO_PROOF}## Validation IDs\n- LINT-1: \`npm run lint\`\n` });
  world.forge.fileIssue(ISSUE);
  await world.run(intake(REQUEST));
  expect(await world.view('issue-1')).toMatchObject({
    status: 'ready',
    validations: [{}, { id: 'LINT-1', status: 'passed' }],
  });
});

it('says once that a work stopped short, and spends no more on it', async () => {
  const world = await team({ executor: [bluffs()] });
  world.forge.fileIssue(ISSUE);
  for (const _ of [1, 2]) await world.run(intake({ ...REQUEST, max_iterations: 1 }));
  expect([world.forge.writes, world.prompts().length]).toEqual([['comment'], 1]);
});

it('stops a run whose label is taken off, and resumes it when that is put back', async () => {
  const slow = { ...bluffs(), takesMs: 60 * MINUTE_MS, meanwhile: async () => world.forge.unlabel(1, 'Assay') };
  const world = await team({ executor: [slow, fixes()] });
  world.forge.fileIssue(ISSUE);
  const startMs = await world.now();
  expect(await world.run(intake(REQUEST))).toEqual([]);
  expect((await world.now()) - startMs).toBeLessThan(MINUTE_MS);
  expect([(await world.view('issue-1')).status, world.forge.writes]).toEqual(['interrupted', []]);
  world.forge.label(1, 'assay');
  await world.run(intake(REQUEST));
  expect(world.forge.pulls).toHaveLength(1);
});

it('opens nothing for an issue that lost its label as the run ended', async () => {
  const world = await team({
    executor: [{ ...fixes(), takesMs: 0 }],
    reviewer: [
      {
        answer: { result: 'PASS', summary: 'Fine.', met: ['REQ-1'] },
        meanwhile: async () => world.forge.unlabel(1, 'Assay'),
      },
    ],
  });
  world.forge.fileIssue(ISSUE);
  await world.run(intake(REQUEST));
  expect([(await world.view('issue-1')).status, world.forge.pulls]).toEqual(['ready', []]);
});
