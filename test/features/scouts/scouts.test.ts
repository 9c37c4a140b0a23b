import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { adviceFor } from '../../../src/engine/feature.ts';
import { createWork } from '../../../src/engine/operations/work/create.ts';
import { currentWork } from '../../../src/engine/operations/work/list.ts';
import { runWork } from '../../../src/engine/operations/work/run.ts';
import {
  listScouts,
  markScout,
  prepareScout,
  recordScout,
  runScout,
} from '../../../src/features/scouts/operations/scouts.ts';
import { Git } from '../../../src/services/git.ts';
import { approves, BRIEF, CONTRACT, created, fails, fixes, ID, project, source } from '../../engine/story.ts';

const statuses = async (world) => (await world.run(listScouts(ID))).map(({ status }) => status);
const accept = (run) => markScout(ID, { run, mark: 'accepted' });
const configured = (toml) => created({ files: { '.assay/config.toml': toml } });
const MINE = '[agents.mine]\ncommand = "mine"\npermission_mode = "read_only"\n';

async function scouted(world, answer, role = 'tests') {
  world.script('scout', { answer });
  return (await world.run(runScout(ID, { role }))).run.id;
}

it.each([false, true])('agents hear only accepted, fresh findings (worktree: %s)', async (worktree) => {
  const world = await created({ executor: [fixes()], reviewer: [approves] });
  await world.write({ 'WORKFLOW.md': '# Uncommitted\n' });
  await world.run(accept(await scouted(world, 'GOOD-LEAD')));
  await scouted(world, 'UNREAD', 'docs');
  await world.run(markScout(ID, { run: await scouted(world, 'WRONG', 'security'), mark: 'rejected' }));
  expect(await statuses(world)).toEqual(['accepted', 'raw', 'rejected']);

  await world.run(runWork(ID, { worktree }));
  const [executor, reviewer] = world.requests.slice(-2).map(({ prompt }) => prompt);
  expect(executor).toContain('GOOD-LEAD');
  expect(executor).not.toMatch(/UNREAD|WRONG/);
  expect(reviewer).not.toContain('GOOD-LEAD');
  expect(await statuses(world)).toEqual(['stale', 'stale', 'rejected']);
  expect(await world.codes(accept('run-0002'))).toEqual(['evidence_stale']);

  await world.run(accept(await scouted(world, 'LATER-LEAD')));
  const { work } = await world.history();
  expect(JSON.stringify(await world.run(adviceFor(work, 'reviewer')))).toContain('LATER-LEAD');
  const [report] = await world.run(adviceFor(work, 'operator'));
  expect(report.text).toMatch(/run-0001.*stale[\s\S]*run-0003.*rejected[\s\S]*run-0004.*accepted/);
});

it('findings are fresh again when the files are put back', async () => {
  const world = await created();
  await world.run(accept(await scouted(world, 'A lead.')));
  await world.write(source('0'));
  expect(await statuses(world)).toEqual(['stale']);
  await world.write(source('a - b'));
  expect(await statuses(world)).toEqual(['accepted']);
});

it('a recorded file may come later, and counts as it read when it was accepted', async () => {
  const world = await created();
  await world.run(recordScout(ID, { role: 'docs', output: '/repo/notes.md' }));
  expect(await world.codes(accept('run-0001'))).toEqual(['not_found']);
  expect(await world.codes(accept('run-0009'))).toEqual(['not_found']);
  await world.write({ 'notes.md': 'As read. password=hunter22' });
  await world.run(accept('run-0001'));
  await world.write({ 'notes.md': 'Slipped in.' });
  const [{ text }] = await world.run(adviceFor((await world.history()).work, 'executor'));
  expect(text).toContain('As read. password=[redacted]');
});

it.each([
  ['edits a file', { answer: 'Done.', writes: source('a + b') }],
  ['adds a file', { answer: 'Done.', writes: { 'notes.md': 'x' } }],
  ['removes a file', { answer: 'Done.', writes: { 'README.md': null } }],
  ['says nothing', { answer: ' ' }],
  ['is refused', fails('usage_limit')],
])('a scout that %s leaves no trace', async (_, turn) => {
  const world = await created();
  const before = await world.files();
  world.script('scout', turn);
  expect(await world.codes(runScout(ID, { role: 'tests' }))).toEqual(['agent_unavailable']);
  expect(await world.files()).toEqual(before);
  expect(await world.files('/assay-home/repo/consultations')).toEqual({});
  expect(await statuses(world)).toEqual([]);
});

it('the operator may edit while a scout reads', async () => {
  const world = await created();
  world.script('scout', { answer: 'A lead.', meanwhile: () => world.write(source('b')) });
  expect((await world.run(runScout(ID, { role: 'tests' }))).run.status).toBe('stale');
  expect(await world.files()).toMatchObject(source('b'));
});

it.each([
  [`${MINE}allowed_roles = ["docs"]`, 'agent_unavailable'],
  [`${MINE}transport = "manual_prompt"`, 'agent_unavailable'],
  ['[agents.mine]\ncommand = "mine"', 'agent_unavailable'],
  [`${MINE}requires_human_confirmation = true`, 'approval_needed'],
])('does not start %j', async (toml, code) => {
  const world = await configured(toml);
  expect(await world.codes(runScout(ID, { agent: 'mine', role: 'tests' }))).toEqual([code]);
  expect(world.requests).toEqual([]);
});

it('holds a confirmed scout to its folder and its output contract', async () => {
  const place = 'working_directory_policy = "explicit_path"\nexplicit_path = "src"\n';
  const world = await configured(`${MINE}${place}requires_human_confirmation = true\noutput_contract = "json"`);
  world.script('scout', { answer: 'Prose.' }, { answer: { found: 1 } });
  const send = runScout(ID, { agent: 'mine', role: 'tests', confirmed: true });
  expect(await world.codes(send)).toEqual(['agent_unavailable']);
  expect((await world.run(send)).output).toBe('{"found":1}');
  expect(world.requests[1]).toMatchObject({
    role: 'scout',
    answerSchema: null,
    cwd: expect.stringMatching(/tree\/src$/),
  });
});

it('prepares a command for a person to run', async () => {
  const world = await configured(`${MINE}transport = "manual_prompt"\nargs = ["exec", "{prompt_path}"]`);
  const { run, prompt_path, command } = await world.run(prepareScout(ID, { agent: 'mine', role: 'tests' }));
  expect(command).toEqual({ argv: ['mine', 'exec', prompt_path], cwd: '/repo' });
  expect((await world.files(prompt_path.replace('/prompt.md', '')))['prompt.md']).toContain(run.output_path);
  expect(await world.codes(prepareScout(ID, { agent: 'other', role: 'tests' }))).toEqual(['agent_unavailable']);
  expect(world.requests).toEqual([]);
});

it('a work without scouts costs no call to git', async () => {
  const world = await created();
  const { work } = await world.history();
  expect(await world.run(Effect.provideService(adviceFor(work, 'executor'), Git, {}))).toEqual([]);
});

it('the current work is the only open one, or the one that is checked out', async () => {
  expect(await (await project()).codes(currentWork())).toEqual(['not_found']);
  const world = await created({ executor: [fixes()], reviewer: [approves] });
  expect(await world.run(currentWork())).toBe(ID);
  await world.run(
    createWork({ id: 'other', brief: { file: 'B', text: BRIEF }, contract: { file: 'C', text: CONTRACT } }),
  );
  expect(await world.codes(currentWork())).toEqual(['usage']);
  await world.run(runWork(ID));
  expect(await world.run(currentWork())).toBe(ID);
  expect(await world.run(currentWork('other'))).toBe('other');
});
