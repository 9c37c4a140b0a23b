import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { SKILLS } from '../../../../src/features/learning/model/skill/decide.ts';
import { SKILL_EVENTS } from '../../../../src/features/learning/model/skill/ledger.ts';
import { change, readCollection } from '../../../../src/features/learning/operations/collection.ts';
import { rateInjection } from '../../../../src/features/learning/operations/injections.ts';
import { Knowledge } from '../../../../src/features/learning/operations/services.ts';
import {
  admitSkillScripts,
  listSkills,
  promoteSkill,
  restoreSkill,
  showSkill,
  skillHistory,
  withdrawSkill,
} from '../../../../src/features/learning/operations/skills.ts';
import { HomeDisk } from '../../../../src/services/home.ts';
import { skillStory } from '../../../golden/skill-story.ts';
import { DRAFT, newHome, proposal, SCRIPT } from '../fixtures/skill-fixtures.ts';

const REVISED = { steps: ['Back up before the migration.'] };

it('recalls a skill only once it is promoted, and only in its project', async () => {
  const home = await newHome();
  const id = await home.propose('turn:1');
  expect(await home.recall()).toEqual([]);
  await home.run(promoteSkill(id));
  expect(await home.recall()).toMatchObject([{ id, kind: 'learned', title: DRAFT.name, steps: DRAFT.steps }]);
  expect(await home.recall('migration', 'repo-2')).toEqual([]);
});

it('keeps a version in use while its revision waits, and can go back to it', async () => {
  const home = await newHome();
  const id = await home.propose('turn:1');
  const steps = async () => (await home.recall())[0].steps;
  await home.run(promoteSkill(id));
  expect(await home.propose('turn:2', REVISED)).toBe(id);
  expect(await home.run(listSkills({ status: 'candidate' }))).toMatchObject([{ status: 'active', candidate: 2 }]);
  await home.run(withdrawSkill(id, 'rejected', { note: 'Too vague.' }));
  expect(await steps()).toEqual(DRAFT.steps);
  await home.run(restoreSkill(id, { version: 2 }));
  expect(await steps()).toEqual(REVISED.steps);
  await home.run(restoreSkill(id, { version: 1 }));
  expect(await steps()).toEqual(DRAFT.steps);
  await expect(home.run(restoreSkill(id, { version: 3 }))).rejects.toThrow('no version 3');
  expect((await home.run(skillHistory(id))).history.map(({ summary, note }) => note ?? summary)).toEqual([
    'Version 1 drafted from turn:1.',
    'Version 1 published.',
    'Version 2 drafted from turn:2.',
    'Too vague.',
    'Version 2 published.',
    'Version 1 published.',
  ]);
});

it('learns nothing again from an origin or a text, and does not bring back what was rejected or erased', async () => {
  const home = await newHome();
  const outcome = async (...args) => (await home.run(proposal(...args))).outcome;
  const id = await home.propose('turn:1');
  expect([await outcome('turn:1', { name: 'Other' }), await outcome('turn:2')]).toEqual(['known', 'known']);
  await home.run(withdrawSkill(id, 'rejected'));
  expect([await outcome('turn:3', REVISED), await home.statuses()]).toEqual(['known', ['rejected']]);
  await home.run(change(SKILLS, { kind: 'erase', ids: [id] }));
  expect([await outcome('turn:1'), await home.statuses()]).toEqual(['known', []]);
  expect(home.bytes()).not.toContain('migration');
});

it('lets a draft revise only skills of its own scope', async () => {
  const home = await newHome();
  const revises = [await home.propose('turn:1', {}, { project: null })];
  expect(await home.run(proposal('turn:2', REVISED, { revises }))).toMatchObject({ outcome: 'refused' });
});

it('holds back a new or changed script, by whatever way it would come into use', async () => {
  const home = await newHome();
  const id = await home.propose('turn:1', { scripts: [SCRIPT] });
  await expect(home.run(promoteSkill(id))).rejects.toThrow('new or changed script');
  await home.run(admitSkillScripts(id));
  await home.run(promoteSkill(id));
  await home.propose('turn:2', { ...REVISED, scripts: [SCRIPT] });
  expect((await home.run(promoteSkill(id))).skill.version).toBe(2);
  for (const turn of [3, 4]) {
    await home.propose(`turn:${turn}`, {
      steps: [`Step ${turn}.`],
      scripts: [{ ...SCRIPT, content: 'echo other\n' }],
    });
    await expect(home.run(promoteSkill(id))).rejects.toThrow('new or changed script');
    await expect(home.run(restoreSkill(id, { version: turn }))).rejects.toThrow('new or changed script');
  }
});

it('suppresses a skill that fails three times running, and restores it with a fresh start', async () => {
  const home = await newHome();
  const id = await home.propose('turn:0');
  const rate = (outcome, turn) =>
    home.run(change(SKILLS, { kind: 'rate', ids: [id, id, 'other'], outcome, origin: `turn:${turn}` }));
  await home.run(promoteSkill(id));
  await rate('negative', 1);
  await rate('positive', 2);
  for (const turn of [3, 4, 4]) await rate('negative', turn);
  expect((await home.recall())[0].standing).toBeCloseTo(-1 / 3);
  expect((await rate('negative', 5)).added).toMatchObject([{ data: { id, suppresses: true } }]);
  expect(await home.run(showSkill(id))).toMatchObject({ status: 'suppressed', trust: 'withdrawn' });
  expect(await home.recall()).toEqual([]);
  await home.run(restoreSkill(id));
  await rate('negative', 6);
  expect(await home.run(showSkill(id))).toMatchObject({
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
        recall: mortal(recall, 'fill'),
      }),
    );
  });

it('publishes a merge whole or not at all, at whichever write it is killed', async () => {
  const seen = [];
  for (let [moment, killed] = [0, true]; killed; moment++) {
    const home = await newHome();
    const ids = [await home.propose('turn:1'), await home.propose('turn:2', { name: 'Undo a migration' })];
    for (const id of ids) await home.run(promoteSkill(id));
    await home.propose('turn:3', { name: 'Both' }, { revises: ids });
    const promotion = promoteSkill(ids[0], { note: 'One is enough.' });
    killed = await home.run(killedAt(moment, promotion)).then(
      () => false,
      (error) => /killed/.test(String(error)),
    );
    const titles = (await home.recall()).map(({ title }) => title).sort();
    seen.push(`${await home.statuses()}: ${titles}`);
    await home.run(promotion);
    expect(await home.statuses()).toEqual(['active', 'merged']);
  }
  const [before, after] = ['active,active: Migrate the database,Undo a migration', 'active,merged: Both'];
  expect(seen).toEqual([before, before, before, after, after, after, after]);
});

it('learns nothing, and does not fail, where memory is off', async () => {
  const home = await newHome({ env: { ASSAY_MEMORY: '0' } });
  expect((await home.run(proposal('turn:1'))).outcome).toBe('off');
  const rating = rateInjection({ id: 'a', outcome: 'negative' });
  await expect(home.run(rating)).rejects.toThrow('Memory is switched off');
  expect(fs.readdirSync(home.folder)).toEqual([]);
});

it('has a sound ledger with no text in it, and an audit that sees an unadmitted script', async () => {
  const home = await newHome();
  await skillStory(home.world, home);
  const { events } = await home.run(readCollection(SKILLS));
  expect(new Set(events.map(({ type }) => type))).toEqual(new Set(Object.keys(SKILL_EVENTS)));
  expect(SKILLS.kind.violations(events)).toEqual([]);
  const forged = events.filter(({ type }) => type !== 'skill_scripts_admitted');
  expect(SKILLS.kind.violations(forged)).toMatchObject([{ invariant: 'evidence' }]);
  const ledger = fs.readFileSync(join(home.folder, 'knowledge/skills/all/events.jsonl'), 'utf8');
  expect(ledger).not.toMatch(/Migrate|narrow|Tester|check\.sh|seeds/);
});
