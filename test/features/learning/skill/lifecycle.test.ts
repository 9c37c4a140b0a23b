import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { SKILL_EVENTS, SKILLS } from '../../../../src/features/learning/model/skill/ledger.ts';
import { readCollection } from '../../../../src/features/learning/operations/collection.ts';
import { Knowledge } from '../../../../src/features/learning/operations/services.ts';
import {
  admitSkillScripts,
  eraseSkills,
  listSkills,
  promoteSkill,
  rateSkills,
  restoreSkill,
  showSkill,
  skillHistory,
  withdrawSkill,
} from '../../../../src/features/learning/operations/skills.ts';
import { HomeDisk } from '../../../../src/services/home.ts';
import { skillStory } from '../../../golden/skill-story.ts';
import { DRAFT, newShelf, proposal, SCRIPT } from './shelf.ts';

const REVISED = { steps: ['Back up before the migration.'] };

it('recalls a skill only once it is promoted, and only in its project', async () => {
  const shelf = await newShelf();
  const id = await shelf.propose('turn:1');
  expect(await shelf.recall()).toEqual([]);
  await shelf.run(promoteSkill(id));
  expect(await shelf.recall()).toMatchObject([{ id, kind: 'learned', title: DRAFT.name, steps: DRAFT.steps }]);
  expect(await shelf.recall('migration', 'repo-2')).toEqual([]);
});

it('keeps a version in use while its revision waits, and can go back to it', async () => {
  const shelf = await newShelf();
  const id = await shelf.propose('turn:1');
  const steps = async () => (await shelf.recall())[0].steps;
  await shelf.run(promoteSkill(id));
  expect(await shelf.propose('turn:2', REVISED)).toBe(id);
  expect(await shelf.run(listSkills({ status: 'candidate' }))).toMatchObject([{ status: 'active', candidate: 2 }]);
  await shelf.run(withdrawSkill(id, 'rejected', { note: 'Too vague.' }));
  expect(await steps()).toEqual(DRAFT.steps);
  await shelf.run(restoreSkill(id, { version: 2 }));
  expect(await steps()).toEqual(REVISED.steps);
  await shelf.run(restoreSkill(id, { version: 1 }));
  expect(await steps()).toEqual(DRAFT.steps);
  await expect(shelf.run(restoreSkill(id, { version: 3 }))).rejects.toThrow('no version 3');
  expect((await shelf.run(skillHistory(id))).history.map(({ summary, note }) => note ?? summary)).toEqual([
    'Version 1 drafted from turn:1.',
    'Version 1 published.',
    'Version 2 drafted from turn:2.',
    'Too vague.',
    'Version 2 published.',
    'Version 1 published.',
  ]);
});

it('learns nothing again from an origin or a text, and does not bring back what was rejected or erased', async () => {
  const shelf = await newShelf();
  const outcome = async (...args) => (await shelf.run(proposal(...args))).outcome;
  const id = await shelf.propose('turn:1');
  expect([await outcome('turn:1', { name: 'Other' }), await outcome('turn:2')]).toEqual(['known', 'known']);
  await shelf.run(withdrawSkill(id, 'rejected'));
  expect([await outcome('turn:3', REVISED), await shelf.statuses()]).toEqual(['known', ['rejected']]);
  await shelf.run(eraseSkills(() => true));
  expect([await outcome('turn:1'), await shelf.statuses()]).toEqual(['known', []]);
  expect(shelf.bytes()).not.toContain('migration');
});

it('lets a draft revise only skills of its own scope', async () => {
  const shelf = await newShelf();
  const revises = [await shelf.propose('turn:1', {}, { project: null })];
  expect(await shelf.run(proposal('turn:2', REVISED, { revises }))).toMatchObject({ outcome: 'refused' });
});

it('holds back a new or changed script, by whatever way it would come into use', async () => {
  const shelf = await newShelf();
  const id = await shelf.propose('turn:1', { scripts: [SCRIPT] });
  await expect(shelf.run(promoteSkill(id))).rejects.toThrow('new or changed script');
  await shelf.run(admitSkillScripts(id));
  await shelf.run(promoteSkill(id));
  await shelf.propose('turn:2', { ...REVISED, scripts: [SCRIPT] });
  expect((await shelf.run(promoteSkill(id))).skill.version).toBe(2);
  for (const turn of [3, 4]) {
    await shelf.propose(`turn:${turn}`, {
      steps: [`Step ${turn}.`],
      scripts: [{ ...SCRIPT, content: 'echo other\n' }],
    });
    await expect(shelf.run(promoteSkill(id))).rejects.toThrow('new or changed script');
    await expect(shelf.run(restoreSkill(id, { version: turn }))).rejects.toThrow('new or changed script');
  }
});

it('suppresses a skill that fails three times running, and restores it with a fresh start', async () => {
  const shelf = await newShelf();
  const id = await shelf.propose('turn:0');
  const rate = (outcome, turn) => shelf.run(rateSkills({ ids: [id, id, 'other'], outcome, origin: `turn:${turn}` }));
  await shelf.run(promoteSkill(id));
  await rate('negative', 1);
  await rate('positive', 2);
  for (const turn of [3, 4, 4]) await rate('negative', turn);
  expect((await shelf.recall())[0].standing).toBeCloseTo(-1 / 3);
  expect(await rate('negative', 5)).toEqual({ rated: [id], suppressed: [id] });
  expect(await shelf.run(showSkill(id))).toMatchObject({ status: 'suppressed', trust: 'withdrawn' });
  expect(await shelf.recall()).toEqual([]);
  await shelf.run(restoreSkill(id));
  await rate('negative', 6);
  expect(await shelf.run(showSkill(id))).toMatchObject({
    status: 'active',
    trust: 'trusted',
    feedback: { negative: 1 },
  });
});

/** Dies just before, or just after, the program's write of that number. */
const killedAt = (moment, program) =>
  Effect.gen(function* () {
    const [disk, knowledge] = [yield* HomeDisk, yield* Knowledge];
    let passed = 0;
    const chance = Effect.suspend(() => (passed++ === moment ? Effect.die('killed') : Effect.void));
    const mortal = (service, ...names) => ({
      ...service,
      ...Object.fromEntries(
        names.map((name) => [
          name,
          (...args) => Effect.zipRight(chance, Effect.zipLeft(service[name](...args), chance)),
        ]),
      ),
    });
    const { ledger, recall } = knowledge;
    return yield* program.pipe(
      Effect.provideService(HomeDisk, mortal(disk, 'write', 'remove')),
      Effect.provideService(Knowledge, {
        ...knowledge,
        ledger: mortal(ledger, 'append'),
        recall: mortal(recall, 'shelve'),
      }),
    );
  });

it('publishes a merge whole or not at all, at whichever write it is killed', async () => {
  const seen = [];
  for (let [moment, killed] = [0, true]; killed; moment++) {
    const shelf = await newShelf();
    const ids = [await shelf.propose('turn:1'), await shelf.propose('turn:2', { name: 'Undo a migration' })];
    for (const id of ids) await shelf.run(promoteSkill(id));
    await shelf.propose('turn:3', { name: 'Both' }, { revises: ids });
    const promotion = promoteSkill(ids[0], { note: 'One is enough.' });
    killed = await shelf.run(killedAt(moment, promotion)).then(
      () => false,
      (error) => /killed/.test(String(error)),
    );
    const titles = (await shelf.recall()).map(({ title }) => title).sort();
    seen.push(`${await shelf.statuses()}: ${titles}`);
    await shelf.run(promotion);
    expect(await shelf.statuses()).toEqual(['active', 'merged']);
  }
  const [before, after] = ['active,active: Migrate the database,Undo a migration', 'active,merged: Both'];
  expect(seen).toEqual([before, before, before, after, after, after, after]);
});

it('learns nothing, and does not fail, where memory is off or there is none', async () => {
  const shelf = await newShelf({ env: { ASSAY_MEMORY: '0' } });
  for (const { run } of [shelf, shelf.world]) {
    expect((await run(proposal('turn:1'))).outcome).toBe('off');
    expect((await run(rateSkills({ ids: ['a'], outcome: 'negative', origin: 'turn:1' }))).rated).toEqual([]);
  }
  expect(fs.readdirSync(shelf.folder)).toEqual([]);
});

it('has a sound ledger with no text in it, and an audit that sees an unadmitted script', async () => {
  const shelf = await newShelf();
  await skillStory(shelf.world, shelf);
  const { events } = await shelf.run(readCollection(SKILLS));
  expect(new Set(events.map(({ type }) => type))).toEqual(new Set(Object.keys(SKILL_EVENTS)));
  expect(SKILLS.kind.violations(events)).toEqual([]);
  const forged = events.filter(({ type }) => type !== 'skill_scripts_admitted');
  expect(SKILLS.kind.violations(forged)).toMatchObject([{ invariant: 'evidence' }]);
  const ledger = fs.readFileSync(join(shelf.folder, 'knowledge/skills/all/events.jsonl'), 'utf8');
  expect(ledger).not.toMatch(/Migrate|narrow|Tester|check\.sh|seeds/);
});
