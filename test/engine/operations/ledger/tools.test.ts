import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { NO_HEAD, seal } from '../../../../src/core/ledger/chain.ts';
import { exportedArtifact } from '../../../../src/core/streams/contents.ts';
import { WORK_LEDGER } from '../../../../src/core/work/events.ts';
import { streamOf } from '../../../../src/engine/ledger/history.ts';
import { exportLedgers } from '../../../../src/engine/operations/ledger/export.ts';
import { repairLedger, repairLedgers } from '../../../../src/engine/operations/ledger/repair.ts';
import {
  ledgerStatus,
  listRuns,
  replayLedger,
  replayLedgerAt,
  showLedger,
} from '../../../../src/engine/operations/ledger/show.ts';
import { verifyLedgers, verifyLedgersAt } from '../../../../src/engine/operations/ledger/verify.ts';
import { abandonWork } from '../../../../src/engine/operations/work/archive.ts';
import { checkWork } from '../../../../src/engine/operations/work/check.ts';
import { listWorks, rebuildIndex } from '../../../../src/engine/operations/work/list.ts';
import { mergeWork } from '../../../../src/engine/operations/work/merge.ts';
import { prune } from '../../../../src/engine/operations/work/prune.ts';
import { runWork } from '../../../../src/engine/operations/work/run.ts';
import { Artifacts } from '../../../../src/services/artifacts.ts';
import { Git } from '../../../../src/services/git.ts';
import { Index } from '../../../../src/services/index.ts';
import { Ledger } from '../../../../src/services/ledger.ts';
import { bluffs, CONTRACT, dataOf, fixes, ID, project, ran } from '../../story.ts';
import { alsoWrites, suiteRan, testFile } from '../../suite.ts';

const store = (text) => Effect.flatMap(Ledger, (ledger) => ledger.replace(streamOf(ID), text));
const lose = (hash) => Effect.flatMap(Artifacts, (artifacts) => artifacts.remove(hash));
const codesOf = async (world, verify) =>
  (await world.run(verify)).flatMap(({ issues }) => issues.map(({ code }) => code));
const statuses = async (world, list = listWorks) => (await world.run(list)).works.map(({ status }) => status);

it('numbers the runs, shows one, and replays to any event', async () => {
  const world = await ran({ executor: [bluffs(), fixes()], options: { max_iterations: 1 } });
  await world.run(runWork(ID, { max_iterations: 2 }));
  const { runs } = await world.run(listRuns());
  expect(runs).toMatchObject([
    { id: `${ID}@2`, ending: 'ready', passes: 1, tokens: 2000 },
    { id: `${ID}@1`, ending: 'stopped', passes: 1, tokens: 1000 },
  ]);
  expect((await world.run(listRuns({ last: 1 }))).runs).toEqual([runs[0]]);
  const { events } = await world.run(showLedger(runs[1].id));
  expect([events[0].type, events.at(-1).type, dataOf(events, 'pass_started').length]).toEqual([
    'run_started',
    'run_ended',
    1,
  ]);

  const { gate } = await world.run(replayLedger(ID, runs[1].last_seq));
  expect(gate).toMatchObject({
    open: false,
    obstacles: expect.arrayContaining([expect.objectContaining({ code: 'validation_failed' })]),
  });
  expect((await world.run(replayLedger(ID))).gate).toMatchObject({
    open: true,
    grounds: expect.arrayContaining([expect.stringContaining('VAL-1 passed')]),
  });
  expect(await world.codes(showLedger(`${ID}@3`))).toEqual(['not_found']);
  expect(await world.codes(replayLedger(ID, 999))).toEqual(['not_found']);
});

it('rebuilds an index that is wrong in a way that its stamps do not show', async () => {
  const world = await ran({ executor: [bluffs()], options: { max_iterations: 1 } });
  expect((await world.run(ledgerStatus)).index).toEqual({ rows: 0, stale: 1 });
  await world.run(listWorks);
  const spoil = (row) => ({ ...row, summary: row.summary.replace('"stopped"', '"archived"') });
  await world.run(Effect.flatMap(Index, (index) => Effect.flatMap(index.rows, (rows) => index.put(rows.map(spoil)))));
  await world.run(rebuildIndex({ dryRun: true }));
  expect(await statuses(world)).toEqual(['archived']);
  expect((await world.run(rebuildIndex())).indexed).toEqual([ID]);
  expect(await statuses(world)).toEqual(['stopped']);
});

describe('verify', () => {
  it('finds lost evidence of an open work, which repair leaves and a check makes again', async () => {
    const world = await ran();
    await world.run(
      lose(
        dataOf((await world.history()).events, 'validation_recorded').findLast(({ purpose }) => purpose === 'candidate')
          .log,
      ),
    );
    expect(await codesOf(world, verifyLedgers())).toEqual(['artifact_missing']);
    expect(await world.run(repairLedgers())).toEqual([]);
    await world.run(checkWork(ID));
    expect(await codesOf(world, verifyLedgers())).toEqual([]);
  });

  it('takes no offence at a pruned work', async () => {
    const world = await ran();
    await world.run(mergeWork(ID));
    await world.run(prune());
    expect(await world.run(verifyLedgers())).toMatchObject([{ issues: [], artifacts: { intact: 2, corrupt: 0 } }]);
  });

  it('finds a merge without evidence in a whole chain, which repair leaves', async () => {
    const world = await ran();
    await world.run(mergeWork(ID));
    const { events } = await world.history();
    const unproven = events.filter(({ type }) => !type.startsWith('validation_'));
    const forged = `${seal(WORK_LEDGER, NO_HEAD, unproven, events[0].at).lines.join('\n')}\n`;
    const other = await project();
    await other.run(store(forged));
    await other.write({ 'events.jsonl': forged }, '/copy');
    for (const verify of [verifyLedgers(), verifyLedgersAt('/copy')]) {
      const [{ violations, issues }] = await other.run(verify);
      expect([violations[0].invariant, issues[0].code]).toEqual(['evidence', 'ledger_corrupt']);
    }
    expect((await other.run(repairLedger(ID))).from).toBeNull();
  });

  it('reads a file as an editor saved it, and names a damaged line', async () => {
    const world = await ran();
    const { text, head } = await world.history();
    const copies = {
      saved: `\uFEFF${text.replaceAll('\n', '\r\n')}`,
      edited: text.replace('"main"', '"dev"'),
      empty: '',
    };
    await world.write(copies, '/copy');
    expect(await world.run(verifyLedgersAt('/copy/saved'))).toMatchObject([{ id: ID, head: head.hash, issues: [] }]);
    expect((await world.run(verifyLedgersAt('/copy/edited')))[0].issues[0].message).toContain('line 1');
    expect(await codesOf(world, verifyLedgersAt('/copy/empty'))).toEqual(['ledger_corrupt']);
    expect(await world.codes(verifyLedgersAt('/copy'))).toEqual(['not_found']);
  });
});

describe('an export', () => {
  it('holds no held-out check, agent profile or carried file', async () => {
    const local = '.assay/config.local.toml';
    const world = await suiteRan({
      contract: `${CONTRACT}- VAL-2: \`probe zebra\`\n  - held-out: true\n`,
      heldOut: { 'test/zebra.test.js': testFile({ 'zebra adds': 'a + b;' }) },
      workflow: '## Carry\n- `.env`\n',
      files: {
        '.gitignore': `.env\n${local}\n`,
        '.env': 'HOST=okapi\n',
        [local]: '[agents.codex]\nargs = ["lemur"]\n',
      },
      executor: [alsoWrites({ [local]: '[agents.codex]\nargs = ["lemur", "2"]\n' })],
      programs: { 'probe zebra': () => ({ exitCode: 0, output: 'zebra is content\n' }) },
    });
    const { events, work } = await world.history();
    const noted = dataOf(events, 'pass_started')[0].operator_files;
    const secrets = [work.spec.agents, work.spec.held_out, noted, dataOf(events, 'drift_noticed')[0].kept];
    await world.run(exportLedgers({ out: '/out' }));
    const files = await world.files('/out');
    expect(work.heldOut).toHaveLength(1);
    expect(secrets.filter((hash) => exportedArtifact(hash) in files)).toEqual([]);
    expect(JSON.stringify(files)).not.toMatch(/zebra|okapi|lemur/);
    expect(await codesOf(world, verifyLedgersAt('/out'))).toEqual([]);
  });

  it('withholds a text that shows a token', async () => {
    const world = await ran({ brief: `# Fix\n\nUse ghp_${'a'.repeat(36)}.\n` });
    await world.run(exportLedgers({ out: '/out' }));
    expect(JSON.stringify(await world.files('/out'))).not.toContain('ghp_');
  });

  it('is not written in a dry run or over other files, and shows what it has lost', async () => {
    const world = await ran();
    const planned = await world.run(exportLedgers({ out: '/out', dryRun: true }));
    expect(await world.files('/out')).toEqual({});
    expect(await world.run(exportLedgers({ out: '/out' }))).toEqual(planned);
    expect(await world.codes(exportLedgers({ out: '/out' }))).toEqual(['invalid_input']);
    expect((await world.run(replayLedgerAt('/out'))).work.status).toBe('ready');

    const { text, work } = await world.history();
    const { brief, contract } = work.spec.texts;
    const shortened = text.replace(/[^\n]*\n$/, '');
    const damage = {
      [exportedArtifact(brief)]: null,
      [exportedArtifact(contract)]: 'x',
      [`works/${ID}/events.jsonl`]: shortened,
    };
    await world.write(damage, '/out');
    expect(await codesOf(world, verifyLedgersAt('/out'))).toEqual([
      'ledger_corrupt',
      'artifact_missing',
      'artifact_missing',
    ]);
  });
});

describe('a work without a live ledger', () => {
  it.each([
    ['ready', Effect.void],
    ['merged', mergeWork(ID)],
    ['abandoned', abandonWork(ID)],
  ])('is listed as %s', async (status, ending) => {
    const world = await ran();
    await world.run(Effect.andThen(ending, store('')));
    expect(await statuses(world)).toEqual([status]);
    expect(await codesOf(world, verifyLedgers())).toEqual([]);
  });

  it('is looked for without git where there are live ones', async () => {
    const world = await ran({ executor: [bluffs()], options: { max_iterations: 1 } });
    expect(await statuses(world, Effect.provideService(listWorks, Git, {}))).toEqual(['stopped']);
  });
});
