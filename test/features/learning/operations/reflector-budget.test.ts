import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { expect, it } from 'vitest';
import { ask, budgetStatus } from '../../../../src/features/learning/operations/ask.ts';
import { project } from '../../../engine/story.ts';
import { atHome } from '../fixtures/knowledge-home.ts';
import { scratchFolder } from '../fixtures/knowledge-scratch.ts';
import { reflector } from '../fixtures/reflector-story.ts';

const QUESTION = { purpose: 'test', prompt: 'Well?', answer: Schema.Struct({ ok: Schema.Boolean }) };
const unreported = () => Effect.succeed({ answer: '{"ok":true}', failure: null, tokens: null });

async function homeWith(settings = '') {
  const world = await project();
  const home = atHome(world, scratchFolder());
  await world.write({ 'config.toml': `[memory]\n${settings}\n` }, home.folder);
  return { ...home, world };
}

it('settles on what was reported, even for a malformed answer', async () => {
  const home = await homeWith();
  expect(await home.run(reflector({ ok: 'maybe' }).serves(ask(QUESTION)))).toMatchObject({ reason: 'no_answer' });
  expect(await home.run(budgetStatus)).toMatchObject({ used: 700, reserved: 0, remaining: 199_300 });
});

it.each([
  ['a crash', () => Effect.dieMessage('Killed.')],
  ['no report', unreported],
])('stays charged after %s, until the next day', async (_, step) => {
  const home = await homeWith('daily_tokens = 20000');
  await home.run(Effect.exit(reflector(step).serves(ask(QUESTION))));
  const again = reflector({ ok: true }).serves(ask(QUESTION));
  expect((await home.run(again)).reason).toBe('no_budget');
  await home.world.advance(24 * 3_600_000);
  expect((await home.run(again)).answer).toEqual({ ok: true });
});

it('admits no more calls at once than it can pay for', async () => {
  const [home, model] = [await homeWith('daily_tokens = 30000'), reflector(unreported)];
  await home.run(model.serves(Effect.all(Array(6).fill(ask(QUESTION)), { concurrency: 6 })));
  expect(model.prompts).toHaveLength(2);
});

it.each([
  ['codex', undefined, 1],
  ['codex', 'codex', 1],
  ['codex', 'claude', 0],
  ['always', 'claude', 1],
  ['never', undefined, 0],
])('with reflect = %s and a turn of %s, makes %i calls', async (reflect, background, calls) => {
  const [home, model] = [await homeWith(`reflect = "${reflect}"`), reflector({ ok: true })];
  await home.run(model.serves(ask({ ...QUESTION, background })));
  expect(model.prompts).toHaveLength(calls);
});
