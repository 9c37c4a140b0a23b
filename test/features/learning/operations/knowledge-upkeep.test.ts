import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { diagnoseProject } from '../../../../src/engine/operations/doctor/doctor.ts';
import { repairLedgers } from '../../../../src/engine/operations/ledger/repair.ts';
import { verifyLedgers } from '../../../../src/engine/operations/ledger/verify.ts';
import { addMemory, searchMemories } from '../../../../src/features/learning/operations/memories.ts';
import {
  auditKnowledge,
  exportKnowledge,
  knowledgeStatus,
  pruneKnowledge,
  reconcileKnowledge,
  wipeKnowledge,
} from '../../../../src/features/learning/operations/upkeep.ts';
import { DAY_MS } from '../../../../src/features/sessions/model/trace/turns.ts';
import { project } from '../../../engine/story.ts';
import { learningStory } from '../../../golden/learning-story.ts';
import { memoryStory } from '../../../golden/memory-story.ts';
import { recipeStory } from '../../../golden/recipe-story.ts';
import { skillStory } from '../../../golden/skill-story.ts';
import { atHome } from '../fixtures/knowledge-home.ts';
import { scratchFolder } from '../fixtures/knowledge-scratch.ts';

async function lived(...stories) {
  const world = await project();
  const home = atHome(world, scratchFolder());
  for (const story of stories) await story(world, home);
  return { world, ...home, path: (name) => join(home.folder, 'knowledge', name) };
}

const noting =
  (...texts) =>
  async (_, home) => {
    for (const text of texts) await home.run(addMemory(text));
  };

const codesOf = (checks) => checks.flatMap(({ issues }) => issues.map(({ code }) => code));

it('looks at an empty home without making anything', async () => {
  const home = await lived();
  expect(await home.run(knowledgeStatus())).toMatchObject({ enabled: true, memories: {}, recipes: {} });
  expect([await home.run(auditKnowledge), await home.run(reconcileKnowledge)]).toEqual([[], []]);
  expect((await home.run(exportKnowledge)).memories).toEqual([]);
  expect(fs.readdirSync(home.folder)).toEqual([]);
});

it('prunes what is out of use, then what it is told to, and wipes the rest', async () => {
  const home = await lived(recipeStory, memoryStory, skillStory, learningStory);
  const status = () => home.run(knowledgeStatus({ everywhere: true }));
  const before = await status();
  expect(await home.run(pruneKnowledge())).toEqual({ memories: 0, skills: 0, recipes: 0, traces: 0 });

  await home.world.advance(31 * DAY_MS);
  const planned = await home.run(pruneKnowledge({ dryRun: true }));
  expect(home.bytes()).toContain('recursion');
  expect(await home.run(pruneKnowledge())).toEqual(planned);
  expect(home.bytes()).not.toContain('recursion');
  expect({ ...(await status()), budget: null }).toEqual({
    ...before,
    memories: { active: before.memories.active },
    budget: null,
  });

  await home.run(pruneKnowledge({ include_recipes: true, include_skills: true }));
  const { recipes, learned_skills, seed_skills } = await status();
  expect([recipes, learned_skills, seed_skills]).toEqual([{}, {}, before.seed_skills]);
  expect(codesOf(await home.run(auditKnowledge))).toEqual([]);

  expect(await home.run(wipeKnowledge())).toMatchObject({ memories: before.memories.active, skills: 1 });
  expect(home.files().filter((path) => !path.includes('/locks/'))).toEqual([]);
  await home.run(addMemory('Begin again with pnpm'));
  expect((await home.run(searchMemories('pnpm'))).memories).toHaveLength(1);
});

it('repairs a lost index, and names a changed text', async () => {
  const home = await lived(noting('Deploy on Tuesdays', 'Squash before merging'));
  fs.rmSync(home.path('recall-v1.sqlite'));
  expect(await home.run(reconcileKnowledge)).toMatchObject([{ id: 'memory:all', added: 2, removed: 0 }]);

  const file = home.files().find((path) => path.includes('/texts/') && fs.readFileSync(path).includes('Tuesdays'));
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('Tuesdays', 'Fridays'));
  expect(codesOf(await home.run(auditKnowledge))).toEqual(['artifact_missing']);
  expect(await home.run(reconcileKnowledge)).toMatchObject([{ added: 0, removed: 1 }]);
  expect((await home.run(diagnoseProject())).filter(({ check }) => check === 'memory')).toMatchObject([
    { level: 'warn', code: 'artifact_missing' },
  ]);
});

it('repairs a damaged ledger without erasing the texts of the lines that it drops', async () => {
  const home = await lived(noting('Deploy on Tuesdays', 'Squash before merging'));
  const ledger = home.path('memories/all/events.jsonl');
  fs.writeFileSync(ledger, `${fs.readFileSync(ledger, 'utf8').split('\n')[0]}\njunk\n`);
  expect(codesOf(await home.run(verifyLedgers()))).toEqual(['ledger_corrupt']);
  expect(await home.run(wipeKnowledge({ dryRun: true }))).toMatchObject({ memories: null, skills: 0 });

  expect(await home.run(repairLedgers())).toMatchObject([{ id: 'memory:all', events: 1, dropped: 1 }]);
  expect((await home.run(searchMemories('deploy squash'))).memories).toMatchObject([{ text: 'Deploy on Tuesdays' }]);
  expect(home.bytes()).toContain('squash before merging');
});
