import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { createWork, defineAgent, defineGuard, ExtraGuards, runWork, verifyLedgers } from '../../src/index.ts';
import { approves, BRIEF, CONTRACT, created, fixes, ID, project } from '../engine/story.ts';

const REQUEST = { name: 'mine', idleMs: 60_000, timeoutMs: null, onActivity: () => Effect.void };
const turnOf = (play, limits = {}) => Effect.runPromise(defineAgent(play).run({ ...REQUEST, ...limits }));
const waits = ({ signal }) => new Promise((resolve) => signal.addEventListener('abort', () => resolve()));

it("an async agent's reply is filled out to a whole turn", async () => {
  expect(await turnOf(async () => ({ answer: { status: 'blocked' }, usage: { output_tokens: 3 } }))).toEqual({
    answer: '{"status":"blocked"}',
    usage: { input_tokens: 0, cached_input_tokens: 0, output_tokens: 3 },
    log: '',
    failure: null,
  });
});

it.each([
  ['crashed', () => Promise.reject(new Error('Oh.')), {}],
  ['idle', waits, { idleMs: 5 }],
  ['out_of_time', waits, { timeoutMs: 5 }],
])('an async agent can fail as %s', async (kind, play, limits) => {
  expect((await turnOf(play, limits)).failure.kind).toBe(kind);
});

it.each([
  ['throws', () => Promise.reject(new Error('Oh.')), 'The guard mine threw Error: Oh.'],
  ['returns nothing', async () => {}, 'gave no list of concerns'],
  ['misspells a standing', async () => [{ standing: 'forbiden', message: 'No.' }], '0.standing'],
])('a guard that %s stops the run, and passes nothing', async (_, check, message) => {
  const files = { 'WORKFLOW.md': '## Guard Modules\n- mine\n' };
  const world = await project({ executor: [fixes()], reviewer: [approves], files });
  const documents = { brief: { file: 'B.md', text: BRIEF }, contract: { file: 'C.md', text: CONTRACT } };
  const run = Effect.andThen(createWork({ id: ID, ...documents }), runWork(ID));
  const program = Effect.provideService(run, ExtraGuards, [defineGuard('mine', check)]);
  expect((await world.run(Effect.flip(program))).message).toContain(message);
  expect((await world.history()).events.filter(({ data }) => data.guard === 'mine')).toEqual([]);
});

it.each([-1, 1.5, Number.NaN, '3'])('a limit of %s is refused, and the ledger stays sound', async (max_iterations) => {
  const world = await created();
  const error = await world.run(Effect.flip(runWork(ID, { max_iterations })));
  expect(error).toMatchObject({ _tag: 'BadInput', message: expect.stringContaining('max_iterations') });
  expect(await world.run(verifyLedgers(ID))).toMatchObject([{ events: 1, issues: [] }]);
});
