import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { RECIPES } from '../../../../src/features/learning/model/recipes.ts';
import { LEARNING } from '../../../../src/features/learning/model/reflector/ledger.ts';
import { SKILLS } from '../../../../src/features/learning/model/skill/decide.ts';
import { contentOf } from '../../../../src/features/learning/model/skill/ledger.ts';
import { change, readCollection } from '../../../../src/features/learning/operations/collection.ts';
import { deleteMemory } from '../../../../src/features/learning/operations/delete.ts';
import { recoverJobs } from '../../../../src/features/learning/operations/learn.ts';
import { addMemory } from '../../../../src/features/learning/operations/memories.ts';
import { exportSkills } from '../../../../src/features/learning/operations/skill-export.ts';
import { promoteSkill, proposeSkill } from '../../../../src/features/learning/operations/skills.ts';
import { auditKnowledge } from '../../../../src/features/learning/operations/upkeep.ts';
import { Files } from '../../../../src/services/files.ts';
import { newHome } from '../fixtures/memory-home.ts';

const FACT = 'The pilot customer is called Quillfeather';

async function remembering(scope) {
  const home = await newHome();
  const { memory } = await home.run(addMemory(FACT, { scope }));
  let turns = 0;
  const learn = async (name, steps, { quote = 'The check passed.', project = 'repo-1', note } = {}) => {
    const draft = { name, description: 'When sums change', steps };
    const citations = [{ source: 'S1', role: 'user', quote }];
    const { id } = await home.run(proposeSkill({ draft, citations, origin: `turn:${++turns}`, project }));
    await home.run(promoteSkill(id, { note }));
    return id;
  };
  const versionsOf = async (id) => {
    const { state, text } = await home.run(readCollection(SKILLS));
    const skill = state.byId.get(id);
    return skill.versions.map(({ version }) => contentOf(skill, text, version));
  };
  return { home, learn, versionsOf, erase: (dryRun) => home.run(deleteMemory({ id: memory.id, dryRun })) };
}

it('takes the words out of every version, note and export, and keeps the other steps', async () => {
  const { home, learn, versionsOf, erase } = await remembering();
  const revised = await learn('Sums', [`${FACT}.`, 'Run npm test'], { note: `Since ${FACT}` });
  await learn('Sums', ['Our pilot customer is Quillfeather', 'Run the linter']);
  const reworded = await learn('Quillfeather totals', ['Greet Quillfeather by name', 'Round up'], { quote: FACT });
  const emptied = await learn('Pilot', [FACT]);
  const other = await learn('Customers', ['Ask the pilot customer first']);
  await home.run(exportSkills('/out'));

  const skills = { scrubbed: [revised, reworded], erased: [emptied], remaining: [] };
  const before = home.bytes();
  expect([(await erase(true)).skills, home.bytes() === before]).toEqual([skills, true]);
  expect((await erase()).skills).toEqual(skills);
  expect(home.bytes()).not.toContain('quillf');
  expect(await versionsOf(revised)).toMatchObject([{ steps: ['Run npm test'] }, { steps: ['Run the linter'] }]);
  expect(await versionsOf(reworded)).toMatchObject([{ name: reworded, steps: ['Round up'], citations: [] }]);
  expect(await versionsOf(other)).toMatchObject([{ steps: ['Ask the pilot customer first'] }]);
  expect(JSON.stringify(await home.run(auditKnowledge))).not.toContain('"code"');

  await home.run(exportSkills('/out'));
  const folders = await home.run(Effect.flatMap(Files, (files) => files.children('/out')));
  expect(folders.toSorted()).toEqual(['customers', reworded, 'sums']);
});

it.each([
  ['project', 'remaining'],
  ['user', 'scrubbed'],
])("a memory of the %s leaves another project's skill %s", async (scope, outcome) => {
  const { learn, erase } = await remembering(scope);
  const id = await learn('Sums', [FACT, 'Round up'], { project: 'repo-2' });
  expect((await erase()).skills).toEqual({ scrubbed: [], erased: [], remaining: [], [outcome]: [id] });
});

it('forgets a recipe and a waiting proposal that hold the words', async () => {
  const { home, erase } = await remembering();
  const runs = [`jest -t "${FACT}"`, 'jest'].map((command) => ({ command, general: true, outcome: 'passed' }));
  const { added } = await home.run(change(RECIPES, { kind: 'count', runs, project: 'repo-1', origin: 'turn:a' }));
  const draft = { name: 'Sums', description: 'When sums change', steps: [FACT] };
  const proposal = { draft, citations: [], project: 'repo-1', revises: [], by: 'model' };
  await home.run(change(LEARNING, { kind: 'draft', origin: 't', proposal }));

  expect((await erase()).recipes).toEqual([added[0].data.id]);
  expect(await home.run(recoverJobs)).toEqual([]);
  expect(home.bytes()).not.toContain('quillf');
});
