import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { adviceForPass } from '../../../../src/engine/feature.ts';
import { workPrompt } from '../../../../src/engine/operations/work/by-hand.ts';
import { mergeWork } from '../../../../src/engine/operations/work/merge.ts';
import { runWork } from '../../../../src/engine/operations/work/run.ts';
import { MEMORIES } from '../../../../src/features/learning/model/memory/decide.ts';
import { RECIPE_EVENTS, RECIPE_STREAM, RECIPES } from '../../../../src/features/learning/model/recipes.ts';
import { SKILLS } from '../../../../src/features/learning/model/skill/decide.ts';
import { sweepRefinements } from '../../../../src/features/learning/operations/advice.ts';
import { readCollection } from '../../../../src/features/learning/operations/collection.ts';
import { deleteMemory } from '../../../../src/features/learning/operations/delete.ts';
import {
  injectionStats,
  listInjections,
  previewSkill,
  rateInjection,
  settleTurn,
  settleWork,
} from '../../../../src/features/learning/operations/injections.ts';
import { addMemory } from '../../../../src/features/learning/operations/memories.ts';
import { forgetRecipe, listRecipes } from '../../../../src/features/learning/operations/skills.ts';
import { spoolFolder } from '../../../../src/features/sessions/model/hook/places.ts';
import { traceOf } from '../../../../src/features/sessions/model/trace/trace.ts';
import { selectTurns } from '../../../../src/features/sessions/operations/traces.ts';
import { approves, bluffs, CONTRACT, created, fixes, ID, npmTest } from '../../../engine/story.ts';
import { recipeStory } from '../../../golden/recipe-story.ts';
import { scratchHome } from '../../sessions/fixtures/trace-home.ts';
import { edits, prompt, stops } from '../../sessions/fixtures/trace-story.ts';
import { atHome } from '../fixtures/knowledge-home.ts';
import { scratchFolder } from '../fixtures/knowledge-scratch.ts';
import {
  activeSkill,
  answers,
  configure,
  disable,
  given,
  lastTurn,
  observed,
  runs,
  scripted,
} from '../fixtures/runtime-skill-story.ts';

const NOTE = 'Make sum add with the Quillfeather operator';

async function opened(seed = {}) {
  const world = await created({ executor: [fixes()], reviewer: [approves], ...seed });
  return [world, atHome(world, scratchFolder())];
}

const remember = async (home) => (await home.run(addMemory(NOTE))).memory.id;
const preview = async (home, text) => (await home.run(previewSkill({ text }))).skill?.text ?? '';
const recipes = async (home) => (await home.run(listRecipes())).recipes;
const injections = async (home) => (await home.run(listInjections())).injections;
const ratingsIn = async (home, collection) =>
  (await home.run(readCollection(collection))).events.flatMap(({ data }) => data.outcome ?? []);

function spool(home, observations) {
  const folder = join(home.folder, spoolFolder(observations[0].session_id));
  fs.mkdirSync(folder, { recursive: true });
  for (const each of observations) fs.writeFileSync(join(folder, `${each.id}.json`), JSON.stringify(each));
}

const latestTurn = async (home) => (await home.run(selectTurns({}))).turns[0];

describe('a run', () => {
  it('makes nothing where nothing is known', async () => {
    const [, home] = await opened();
    await home.run(runWork(ID, {}));
    expect(fs.readdirSync(home.folder)).toEqual([]);
  });

  it('advises the executor alone, is traced, and counts once when merged', async () => {
    const contract = `${CONTRACT}- VAL-2: \`npm run secret\`\n  - held_out: true\n`;
    const [world, home] = await opened({
      executor: [bluffs(), fixes()],
      contract,
      programs: { 'npm run secret': npmTest },
    });
    await remember(home);
    expect(await home.run(workPrompt(ID, 'work'))).toContain(NOTE);
    expect(await injections(home)).toEqual([]);

    await home.run(runWork(ID, {}));
    expect(world.requests.map(({ role, prompt }) => `${role} ${prompt.includes(NOTE)}`)).toEqual([
      'executor true',
      'executor true',
      'reviewer false',
    ]);
    const settle = async () => home.run(settleWork((await world.history()).work));
    await settle();
    expect(await recipes(home)).toEqual([]);

    await home.run(mergeWork(ID));
    await world.advance(3 * 24 * 3_600_000);
    await settle();
    await settle();
    const injection = { kind: 'runtime', name: '1 memory', status: 'positive', work: ID };
    expect(await injections(home)).toMatchObject([injection, injection]);
    const { status, spans } = traceOf(await latestTurn(home));
    expect([status, spans[0].notes.slice(1)]).toEqual(['completed', ['1 memory', 'rated positive']]);
    expect(await ratingsIn(home, MEMORIES)).toEqual(['positive']);
    expect(await recipes(home)).toMatchObject([{ command: 'npm test', passed: 1, general: true }]);
  });

  it.each([
    ['', 'sound', ['Keep the signature']],
    ['refine_in_runs = true', 'sound', ['Mind the operator']],
    ['refine_in_runs = true', 'unfounded', ['Keep the signature']],
    ['refine_in_runs = true\nrefine_timeout_seconds = 1', 'silent', ['Keep the signature']],
    ['refine_in_runs = true\nenabled = false', 'sound', null],
  ])('with %j and a model that is %s, advises %j', async (toml, manner, expected) => {
    const [world, home] = await opened();
    const id = await activeSkill(home);
    await configure(world, home, `[memory]\n${toml}\n`);
    const steps = [{ text: 'Mind the operator.', basis: [manner === 'sound' ? id : 'made-up'] }];
    const model = scripted(manner === 'silent' ? null : { steps });
    await home.run(model.under(workPrompt(ID, 'work')));
    expect(model.prompts).toEqual([]);
    // The world's clock would leap to the timeout while the disk is read.
    const forPass = Effect.withClock(adviceForPass((await world.history()).work), Clock.make());
    const { advice } = await home.run(model.under(forPass));
    expect(JSON.stringify(advice).match(/Mind the operator|Keep the signature/g)).toEqual(expected);
  });
});

it('learns, recommends, weakens and forgets a recipe', async () => {
  const [world, home] = await opened();
  const turn = (name, outcome) =>
    settleTurn(lastTurn(name, prompt('Fix'), edits(), runs('npx vitest run', outcome), stops()));
  await home.run(turn('a', 'failed'));
  expect(await recipes(home)).toEqual([]);
  for (const name of ['b', 'b', 'c']) await home.run(turn(name, 'succeeded'));
  expect(await recipes(home)).toMatchObject([{ passed: 2, strength: 0.5 }]);
  expect(await preview(home, 'Fix the login bug')).toContain('`npx vitest run`');
  expect(await preview(home, 'What is a monad?')).toBe('');
  expect(await preview(atHome(world, home.folder, { project: 'repo-2' }), 'Fix the login bug')).toBe('');

  for (const name of ['d', 'e', 'f']) await home.run(turn(name, 'failed'));
  const [recipe] = await recipes(home);
  expect([recipe.status, recipe.strength, await preview(home, 'Fix the login bug')]).toEqual(['suppressed', 0.09, '']);
  await home.run(forgetRecipe({ id: recipe.id, dryRun: true }));
  expect(await recipes(home)).toHaveLength(1);
  await home.run(forgetRecipe({ id: recipe.id.slice(0, 6) }));
  await home.run(turn('b', 'succeeded'));
  expect(home.bytes()).not.toContain('vitest');
});

describe('feedback', () => {
  async function advised(words) {
    const [world, home] = await opened();
    await configure(world, home, '[memory]\nreflect = "always"\n');
    const [memory, skill] = [await remember(home), await activeSkill(home)];
    const links = given({ kind: 'memory', id: memory }, { kind: 'skill', id: skill });
    spool(home, observed('s', prompt('Fix sum'), links, stops(), answers(words)));
    const rated = async () => [await ratingsIn(home, MEMORIES), await ratingsIn(home, SKILLS)];
    return { home, memory, rated };
  }

  it.each([
    ['Thanks', 0, [['positive'], ['positive']]],
    ['Still failing', 0, [[], ['negative']]],
    ['That memory is outdated', 0, [['negative'], []]],
    ['The test command is wrong', 0, [[], []]],
    ['That memory was right and the approach wrong', 1, [[], ['negative']]],
  ])('%j asks the model %d times, and counts once', async (words, calls, expected) => {
    const { home, rated } = await advised(words);
    const model = scripted({ opinions: [{ target: 'strategy', outcome: 'negative' }] });
    for (const _ of [1, 2]) await home.run(model.under(settleTurn(await latestTurn(home))));
    expect([model.prompts.length, await rated()]).toEqual([calls, expected]);
  });

  it('by hand can be corrected, for skills as for memories', async () => {
    const { home, rated } = await advised('Go on');
    const [{ id }] = await injections(home);
    for (const outcome of ['positive', 'negative', 'negative']) await home.run(rateInjection({ id, outcome }));
    expect(await rated()).toEqual([
      ['positive', 'negative'],
      ['positive', 'negative'],
    ]);
  });

  it('by hand passes over a deleted basis, and refuses a target that is not there', async () => {
    const { home, memory, rated } = await advised('Go on');
    const [{ id }] = await injections(home);
    await home.run(deleteMemory({ id: memory }));
    for (const target of ['all', 'skill_strategy']) await home.run(rateInjection({ id, outcome: 'negative', target }));
    expect(await rated()).toEqual([[], ['negative']]);
    expect(await home.run(injectionStats())).toMatchObject({ total: 1, negative: 1, basis: { skill: 1, seed: 0 } });
    await expect(home.run(rateInjection({ id, outcome: 'positive', target: 'seed' }))).rejects.toThrow('has no seed');
    await expect(home.run(rateInjection({ id, outcome: 'positive', target: 'x' }))).rejects.toThrow('not a rating');
    expect(home.bytes()).not.toContain('quillfeath');
  });
});

it('refines once in the background, never from a memory, and only while the basis is active', async () => {
  const [world, home] = await opened();
  await configure(world, home, '[memory]\nrefine = true\nreflect = "always"\n');
  const [memory, id] = [await remember(home), await activeSkill(home)];
  const model = scripted({ steps: [{ text: 'Look before you zigzag.', basis: [id] }] });
  const links = given({ kind: 'memory', id: memory }, { kind: 'skill', id });
  for (const name of ['a', 'b']) await home.run(model.under(settleTurn(lastTurn(name, prompt(NOTE), links, stops()))));
  expect(model.prompts.map((each) => each.includes('Quillfeather'))).toEqual([false]);
  expect(await preview(home, 'Make sum add')).toMatch(/Quillfeather.*\n- Step: Look before you zigzag\.$/);

  await home.run(disable(id));
  expect(await preview(home, 'Make sum add')).not.toContain('zigzag');
  expect(await home.run(sweepRefinements)).toBe(1);
  expect(home.bytes()).not.toContain('zigzag');
});

it('has a story with every type of event', async () => {
  const [world, home] = await opened();
  await recipeStory(world, home);
  const { events } = await home.run(readCollection(RECIPES));
  expect(new Set(events.map(({ type }) => type))).toEqual(new Set(Object.keys(RECIPE_EVENTS)));
  expect(RECIPE_STREAM.violations(events)).toEqual([]);
});

it('answers on the command line, outside a repository, and makes nothing', async () => {
  const { assay, json, folder } = scratchHome();
  expect((await assay('skills preview thanks')).stdout).toContain('Nothing would be injected');
  expect(await json('skills preview deploy')).toMatchObject({ ok: true, skill: null, reason: 'nothing_relevant' });
  expect(await json('skills recipes')).toMatchObject({ ok: true, recipes: [] });
  expect((await json('skills forget r-1')).issues[0].code).toBe('not_found');
  expect(fs.existsSync(folder)).toBe(false);
});
