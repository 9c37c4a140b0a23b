import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { liveText, readHistory, streamOf } from '../../../../src/engine/ledger/history.ts';
import { repairLedger, repairLedgers } from '../../../../src/engine/operations/ledger/repair.ts';
import { verifyLedgers } from '../../../../src/engine/operations/ledger/verify.ts';
import { archiveWork } from '../../../../src/engine/operations/work/archive.ts';
import { mergeWork } from '../../../../src/engine/operations/work/merge.ts';
import { runWork } from '../../../../src/engine/operations/work/run.ts';
import { Ledger } from '../../../../src/services/ledger.ts';
import { approves, BRANCH, created, DOSSIER, dataOf, fixes, ID, ran } from '../../story.ts';

const COPY = `${DOSSIER}/events.jsonl`;
const ARCHIVED_COPY = COPY.replace('active', 'completed');

const spoil = (line) => (text) =>
  text
    .split('\n')
    .with(line - 1, 'spoilt')
    .join('\n');
const toCrlf = (text) => text.replaceAll('\n', '\r\n');

async function alter(world, change) {
  const text = await world.run(liveText(ID));
  await world.run(Effect.flatMap(Ledger, (ledger) => ledger.replace(streamOf(ID), change(text))));
  return text;
}

const faults = async (world) =>
  (await world.run(verifyLedgers())).flatMap(({ issues, warnings }) =>
    [...issues, ...warnings].map(({ code }) => code),
  );

describe('a live ledger', () => {
  it.for([
    ['damaged on line 1', spoil(1), 'ledger_corrupt', /line 1 /, 1],
    ['damaged on line 5', spoil(5), 'ledger_corrupt', /line 5 /, 1],
    ['converted to CRLF', toCrlf, 'ledger_corrupt', /line 1 /, 0],
    ['cut short', (text) => `${text.split('\n', 5).join('\n')}\n`, 'ledger_diverged', /line 6\./, 0],
  ])('that is %s is refused with its line, and repaired whole', async ([, damage, code, line, dropped]) => {
    const world = await ran();
    const sound = await alter(world, damage);
    await expect(world.run(mergeWork(ID))).rejects.toMatchObject({
      code,
      message: expect.stringMatching(line),
      hint: expect.stringContaining('assay ledger repair'),
    });
    const planned = await world.run(repairLedgers({ dryRun: true }));
    expect(planned).toMatchObject([{ id: ID, dropped }]);
    expect(await world.run(liveText(ID))).toBe(damage(sound));

    // With no fork there is nothing to choose, and a choice must not cost any events.
    expect(await world.run(repairLedgers({ keep: 'live' }))).toEqual(planned);
    expect((await world.run(liveText(ID))).startsWith(sound)).toBe(true);
    expect(await world.run(repairLedgers())).toEqual([]);
    expect(await world.codes(mergeWork(ID))).toEqual([]);
  });

  it.for([
    ['a run', runWork(ID)],
    ['a repair', repairLedgers()],
  ])('has its torn last line set aside by %s', async ([, operation]) => {
    const world = await ran();
    await alter(world, (text) => `${text}{"seq":`);
    expect(await faults(world)).toEqual(['ledger_corrupt']);
    await world.run(operation);
    expect(dataOf((await world.history()).events, 'ledger_mended')).toMatchObject([{ cause: 'torn_line' }]);
    expect(await faults(world)).toEqual([]);
  });

  it('that is emptied comes back from its ref, with no dossier in sight', async () => {
    const world = await ran({ options: { worktree: true } });
    await world.write({ [DOSSIER]: null });
    const sound = await alter(world, () => '');
    expect((await world.history()).text).toBe(sound);
    expect(await world.run(repairLedgers())).toMatchObject([{ id: ID, dropped: 0 }]);
    expect((await world.run(liveText(ID))).startsWith(sound)).toBe(true);
    expect(await world.codes(mergeWork(ID))).toEqual([]);
  });

  it('from a newer Assay is left alone', async () => {
    const world = await ran();
    const sound = await alter(world, (text) => text.replace('"run_ended","v":1', '"run_ended","v":99'));
    expect(await world.codes(runWork(ID))).toEqual(['ledger_too_new']);
    expect(await world.codes(repairLedger(ID))).toEqual(['ledger_too_new']);
    expect(await world.run(liveText(ID))).toHaveLength(sound.length + 1);
  });

  it.for(['live', 'dossier'])('that forks from its copy needs a choice: %s', async (keep) => {
    const world = await ran();
    const backdate = (text) => text.replace(/(?<="run_ended","v":\d+,"at":")2030/, '2029');
    const sound = await alter(world, backdate);
    expect(await world.codes(runWork(ID))).toEqual(['ledger_diverged']);
    await expect(world.run(repairLedger(ID))).rejects.toMatchObject({ hint: expect.stringContaining('--keep') });
    await world.run(repairLedger(ID, { keep }));
    expect((await world.run(liveText(ID))).startsWith(keep === 'live' ? backdate(sound) : sound)).toBe(true);
    expect(await faults(world)).toEqual([]);
  });
});

describe('a copy of the ledger', () => {
  it('reads the same with CRLF, beside the live ledger or in its place', async () => {
    const world = await ran();
    const { text } = await world.history();
    await world.commit(BRANCH, { [COPY]: toCrlf(text) });
    expect(await faults(world)).toEqual([]);
    await alter(world, () => '');
    expect((await world.history()).text).toBe(text);
    expect(await world.codes(mergeWork(ID))).toEqual([]);
  });

  it.for(['on disk', 'in a commit'])('is repaired after archiving, when damaged %s', async (where) => {
    const world = await ran();
    await world.run(Effect.andThen(mergeWork(ID), archiveWork(ID)));
    const before = await world.files();
    const damage = { [ARCHIVED_COPY]: spoil(3)(before[ARCHIVED_COPY]) };
    await (where === 'on disk' ? world.write(damage) : world.commit('main', damage));
    expect(await faults(world)).toContain('ledger_diverged');
    await world.run(repairLedger(ID));
    expect(await faults(world)).toEqual([]);
    expect(await world.files()).toEqual(before);
  });
});

it('restores a deleted dossier, before the first run and after it', async () => {
  const world = await created({ executor: [fixes()], reviewer: [approves] });
  const brief = (await world.files())[`${DOSSIER}/Brief.md`];
  for (const _ of ['before', 'after']) {
    await world.write({ [DOSSIER]: null });
    expect(await world.codes(runWork(ID))).toEqual([]);
    expect(await world.files()).toMatchObject({ [`${DOSSIER}/Brief.md`]: brief, [COPY]: (await world.history()).text });
  }
});

it('suggests the nearest work for an unknown ID', async () => {
  const world = await created();
  const hint = (id) => world.run(Effect.flip(readHistory(id))).then(({ hint }) => hint);
  for (const id of ['fix-smu', 'Fix-Sum', 'fix']) expect(await hint(id)).toContain(`Did you mean ${ID}?`);
  expect(await hint('other')).not.toContain('Did you mean');
});
