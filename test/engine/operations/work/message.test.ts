import { expect, it } from 'vitest';
import { tipOf } from '../../../../src/engine/git/refs.ts';
import { archiveWork } from '../../../../src/engine/operations/work/archive.ts';
import { doTask } from '../../../../src/engine/operations/work/create.ts';
import { mergeWork } from '../../../../src/engine/operations/work/merge.ts';
import { runWork } from '../../../../src/engine/operations/work/run.ts';
import { cleanCommit } from '../../../../src/engine/repository/clean-commit.ts';
import { Git } from '../../../../src/services/git.ts';
import { approves, BRANCH, bluffs, fixes, ID, project, ran, says, source } from '../../story.ts';

const LINTED = { '.commitlintrc.json': '{ "extends": ["@commitlint/config-conventional"] }' };
const SECRET = 'q7Lm2Zx9Rt4Vb8Kd3Wn6';

const messagesOn = async (world, tip?) =>
  (await world.run(Git.recentCommits(tip ?? (await world.run(tipOf('main'))), 20))).map(({ message }) => message);

async function landed(seed, request = {}) {
  const world = await ran(seed);
  await world.run(mergeWork(ID, request));
  return (await messagesOn(world))[0];
}

const withoutTrailers = (message) => message.replace(/\n\nAssay-Work.*/s, '');
const offering = (commit) => ({ ...fixes(), answer: { ...fixes().answer, commit } });

it("says why and what in the repository's style, and names the evidence", async () => {
  const world = await ran({ files: LINTED });
  const { head } = await world.history();
  await world.run(mergeWork(ID));
  await world.run(archiveWork(ID));
  expect((await messagesOn(world)).slice(0, 2)).toEqual([
    'chore: archive fix-sum',
    `fix: make sum add\n\n\`sum(2, 3)\` gives -1. It should give 5.\n\nIt adds now.\n\nAssay-Work: ${ID}\nAssay-Evidence: sha256:${head.hash}`,
  ]);
});

it('says nothing of a pass that failed', async () => {
  expect(withoutTrailers(await landed({ executor: [bluffs(), fixes()] })).split('\n\n')).toEqual([
    'Make sum add',
    '`sum(2, 3)` gives -1. It should give 5.',
    'It adds now.',
    'This changes src/sum.js.',
  ]);
});

it("drops the executor's words once someone else has changed the files", async () => {
  const world = await ran({ executor: [offering('fix: swap the sign')], reviewer: [approves, approves] });
  await world.commit(BRANCH, { 'README.md': '# It adds\n' });
  await world.run(runWork(ID));
  await world.run(mergeWork(ID));
  expect((await messagesOn(world))[0]).toMatch(/^Make sum add\n\n.*\n\nThis changes README.md, src\/sum.js.\n\nAssay/);
});

it('takes the message that the executor offers, but no order in it', async () => {
  const commit = 'feat!: Add the operands\n\nThanks @someone, fixes #4 [skip ci]\n\nCo-authored-by: X <x@example.com>';
  const message = await landed({ files: LINTED, executor: [offering(commit)] });
  expect(message).not.toMatch(/@\w|fixes #|skip ci|authored/);
  expect(withoutTrailers(message).replaceAll('\u2060', '').split('\n\n')).toEqual([
    'feat: add the operands',
    'Make sum add',
    '`sum(2, 3)` gives -1. It should give 5.',
    'Thanks @someone, fixes #4 [skip ci]',
  ]);
});

it.each(['squash', 'merge', 'ff'])("keeps the operator's message as typed under %s, less its secrets", async (how) => {
  const files = { ...LINTED, 'WORKFLOW.md': `## Handoff\n- merge: ${how}\n` };
  const world = await ran({ files });
  await world.write({ '.env': `API_TOKEN=${SECRET}\n` });
  const base = await world.run(tipOf('main'));
  const message = `Sum it. Closes #4 @someone\n\nTried with ${SECRET}.\n\nAcked-by: X`;
  const { work } = await world.run(mergeWork(ID, { message }));
  const [last] = (await world.run(Git.commitsSince(base, work.merged_as))).toReversed();
  expect(last.message.split('\nAssay-Evidence')[0]).toBe(`${message.replace(SECRET, '[redacted]')}\nAssay-Work: ${ID}`);
});

it('keeps the message that `do` was given, unless the merge has another, and refuses an empty one', async () => {
  const world = await project({ executor: [fixes()], reviewer: [approves] });
  const request = { task: 'Make sum add', id: ID, checks: ['npm test'] };
  expect(await world.codes(doTask({ ...request, message: ' \n' }))).toEqual(['invalid_input']);
  const { state } = await world.run(doTask({ ...request, message: 'Mine' }));
  expect(await world.codes(mergeWork(ID, { message: '' }))).toEqual(['invalid_input']);
  const on = { parents: [state.base.commit], base: state.base.commit, tree: state.candidate.tree };
  const subject = async (more) => {
    const commit = await world.run(cleanCommit(await world.history(), { ...on, ...more }));
    return withoutTrailers((await messagesOn(world, commit))[0]);
  };
  expect([await subject({}), await subject({ message: 'Later' })]).toEqual(['Mine', 'Later']);
  expect(await subject({ followUp: { title: 'Answer the review', why: 'It asked.' } })).toBe(
    'Answer the review\n\nIt asked.\n\nIt adds now.',
  );
});

it.each(['merge', 'ff'])('styles every commit that %s publishes', async (how) => {
  const files = { ...LINTED, 'WORKFLOW.md': `## Handoff\n- merge: ${how}\n` };
  const world = await ran({ files, executor: [says('continue', 'Fixes #4', source('a * b')), fixes()] });
  const base = await world.run(tipOf('main'));
  const { work } = await world.run(mergeWork(ID));
  const messages = (await world.run(Git.commitsSince(base, work.merged_as))).map(({ message }) => message);
  expect(messages).toContain('fix: make sum add (pass 1)\n\nF\u2060ixes #4');
  expect(messages.filter((message) => !/^(fix|chore): [a-z]/.test(message))).toEqual([]);
});
