import * as Effect from 'effect/Effect';
import { SKILLS } from '../../src/features/learning/model/skill/decide.ts';
import { change } from '../../src/features/learning/operations/collection.ts';
import { deleteMemory } from '../../src/features/learning/operations/delete.ts';
import { addMemory } from '../../src/features/learning/operations/memories.ts';
import { seedSkills } from '../../src/features/learning/operations/seed.ts';
import {
  admitSkillScripts,
  promoteSkill,
  proposeSkill,
  restoreSkill,
  withdrawSkill,
} from '../../src/features/learning/operations/skills.ts';
import { Files } from '../../src/services/files.ts';

const SEED =
  '---\nname: API Tester\ndescription: Tests APIs.\nlicense: MIT\n---\n## Rules\n- Test every endpoint twice.\n';

/** Makes every type of event in the ledger of skills. */
export async function skillStory(world, home) {
  const propose = async (origin, name, { scripts = [], project = 'repo-1', revises = [] } = {}) => {
    const draft = { name, description: 'Use when a change needs a migration.', steps: ['Run it on a copy.'], scripts };
    const citations = [{ source: 's1', role: 'check', quote: 'The migration passed.' }];
    return (await home.run(proposeSkill({ draft, citations, origin, project, revises }))).id;
  };
  const [first, second] = [await propose('turn:1', 'Migrate'), await propose('turn:2', 'Roll back')];
  await home.run(promoteSkill(first, { note: 'It worked twice.' }));
  await home.run(promoteSkill(second));

  const scripts = [{ path: 'scripts/check.sh', content: 'echo checked\n' }];
  await propose('work:repo-1:migrate', 'Migrate and roll back', { scripts, revises: [first, second] });
  await home.run(admitSkillScripts(first));
  await home.run(promoteSkill(first));
  await home.run(change(SKILLS, { kind: 'rate', ids: [first], outcome: 'positive', origin: 'turn:3' }));
  for (const turn of [4, 5, 6])
    await home.run(change(SKILLS, { kind: 'rate', ids: [first], outcome: 'negative', origin: `turn:${turn}` }));
  await home.run(restoreSkill(first, { version: 1 }));

  await home.run(withdrawSkill(await propose('turn:7', 'Guess'), 'rejected', { note: 'Too narrow.' }));
  const elsewhere = await propose('turn:8', 'Elsewhere', { project: 'repo-2' });
  await home.run(change(SKILLS, { kind: 'erase', ids: [elsewhere] }));

  const { memory } = await home.run(addMemory('The migration passed'));
  await home.run(deleteMemory({ id: memory.id }));

  await world.run(Effect.flatMap(Files, (files) => files.write('/seeds/testing/api.md', SEED)));
  await home.run(seedSkills({ source: '/seeds', activate: true }));
  await home.run(withdrawSkill('API Tester', 'disabled'));
}
