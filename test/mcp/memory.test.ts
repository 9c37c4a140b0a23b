import * as Layer from 'effect/Layer';
import { expect, it } from 'vitest';
import { OPT_IN_GROUPS } from '../../src/commands/tools.ts';
import { addMemory } from '../../src/features/learning/operations/memories.ts';
import { proposeSkill } from '../../src/features/learning/operations/skills.ts';
import { project } from '../engine/story.ts';
import { atHome } from '../features/learning/fixtures/knowledge-home.ts';
import { scratchFolder } from '../features/learning/fixtures/knowledge-scratch.ts';
import { served } from './client.ts';

const FACT = 'The migrations run against the staging database';

async function twoProjects() {
  const [world, folder] = [await project(), scratchFolder()];
  const [ours, theirs] = [atHome(world, folder), atHome(world, folder, { project: 'other-1' })];
  const layer = Layer.merge(world.layer, ours.layer);
  return { ours, theirs, ...(await served(world, { allow: OPT_IN_GROUPS, project: () => layer })) };
}

const skillFor = (project, scripts = []) =>
  proposeSkill({
    draft: { name: 'Migrate', description: 'Use for a database migration.', steps: ['Run it on a copy.'], scripts },
    citations: [{ source: 's1', role: 'check', quote: 'The migration passed.' }],
    origin: `turn:${project}`,
    project,
  });

it("keeps an agent's suggestion out of recall until it is promoted", async () => {
  const { call } = await twoProjects();
  const [memory] = (await call('memory_suggest', { text: FACT })).memories;
  expect(memory).toMatchObject({ kind: 'fact', status: 'quarantined', reasons: ['not_from_user'] });
  expect((await call('memory_search', { query: 'migration' })).memories).toEqual([]);
  expect((await call('memory_list', { status: 'quarantined' })).memories).toMatchObject([{ id: memory.id }]);

  await call('memory_promote', { id: memory.id });
  expect((await call('advice', { request: 'Add a database migration' })).skill.text).toContain(FACT);
  await call('memory_delete', { id: memory.id });
  expect((await call('memory_status')).memories).toEqual({});
});

it("reaches neither another project's memories nor its skills", async () => {
  const { theirs, call, codes } = await twoProjects();
  const [{ memory }, skill] = [await theirs.run(addMemory(FACT)), await theirs.run(skillFor('other-1'))];
  expect((await call('memory_search', { query: 'migration' })).memories).toEqual([]);
  expect((await call('skills')).skills).toEqual([]);
  for (const verb of ['promote', 'reject', 'delete']) {
    expect(await codes(`memory_${verb}`, { id: memory.id })).toEqual(['not_found']);
  }
  for (const name of ['skill', 'skill_promote', 'skill_reject']) {
    expect(await codes(name, { id: skill.id })).toEqual(['not_found']);
  }
});

it('promotes a skill, but not one whose script waits for a person', async () => {
  const { ours, call } = await twoProjects();
  const plain = await ours.run(skillFor('repo-1'));
  const scripted = await ours.run(skillFor(null, [{ path: 'scripts/go.sh', content: 'echo go\n' }]));
  for (const { id } of [plain, scripted]) await call('skill_promote', { id });
  expect((await call('skills', { status: 'active' })).skills.map(({ id }) => id)).toEqual([plain.id]);
});
