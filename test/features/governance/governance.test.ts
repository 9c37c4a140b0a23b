import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { readText } from '../../../src/engine/files.ts';
import { reviewWork, runWork } from '../../../src/engine/operations/work/run.ts';
import { listDebt } from '../../../src/features/governance/operations/entries.ts';
import {
  draftProposal,
  governanceStatus,
  projectMetrics,
  reviewGovernance,
} from '../../../src/features/governance/operations/governance.ts';
import { markScout, recordScout } from '../../../src/features/scouts/operations/scouts.ts';
import { Files } from '../../../src/services/files.ts';
import { Ledger } from '../../../src/services/ledger.ts';
import * as story from '../../engine/story.ts';
import { keptProject } from '../../golden/project-story.ts';

const { approves, BRANCH, bluffs, CONTRACT, fixes, ID, isSound, npmTest, objects, project, ran, says, source } = story;
const DAY_MS = 86_400_000;

const metricsIn = async (world) => (await world.run(projectMetrics())).metrics;

describe('metrics', () => {
  it('are null where there is nothing to divide by', async () => {
    expect(await metricsIn(await project())).toMatchObject({
      totals: { first_pass_rate: null, passes_to_green: null, false_claim_rate: null, flaky_rate: null, tokens: 0 },
      days: [],
      works: [],
    });
  });

  it.each([
    ['an honest fix', {}, { first_pass_rate: 1, passes_to_green: 1, claims: 1, false_claims: 0, tokens: 2000 }],
    [
      'a bluff',
      { executor: [bluffs(), fixes()] },
      { first_pass_rate: 0, passes_to_green: 2, false_claims: 1, false_claim_rate: 0.5, tokens: 3000 },
    ],
    ['a claim with no change', { executor: [says('complete', 'Done.'), fixes()] }, { false_claims: 1 }],
    [
      'a red pass that claims nothing',
      { executor: [says('continue', 'Partly.', source('a')), fixes()] },
      { passes_to_green: 2, claims: 1, false_claims: 0 },
    ],
    [
      'a failed review',
      { executor: [fixes(), fixes('(a + b)')], reviewer: [objects(), approves] },
      { first_pass_rate: 1, passes: 2, passes_to_green: 1, false_claims: 0, reviews: 2, reviews_failed: 1 },
    ],
    ['a question', { executor: [says('blocked', 'Which?', source('a'))] }, { passes: 1, first_pass_rate: null }],
  ])('count %s', async (_, seed, totals) => {
    expect((await metricsIn(await ran(seed))).totals).toMatchObject(totals);
  });

  it("do not credit a pass with the operator's repair", async () => {
    const world = await ran({ executor: [bluffs()], options: { max_iterations: 1 } });
    await world.commit(BRANCH, source('a + b'));
    expect(await world.codes(reviewWork(ID))).toEqual([]);
    expect((await metricsIn(world)).totals).toMatchObject({ first_pass_rate: 0, works_green: 0, false_claims: 1 });
  });

  it('name a flaky check', async () => {
    let tries = 0;
    const programs = { 'npm test': (files) => npmTest(isSound(files) && tries++ === 0 ? {} : files) };
    const { totals, flaky_checks } = await metricsIn(await ran({ programs, contract: `${CONTRACT}  - retries: 1\n` }));
    expect(totals).toMatchObject({ checks_flaky: 1, false_claims: 0 });
    expect(flaky_checks).toEqual([{ id: 'VAL-1', times: 1, tests: ['adds'] }]);
  });

  it('have a series by day and by work, and do not change with the time', async () => {
    const world = await ran({ executor: [bluffs(), fixes()], options: { max_iterations: 1 } });
    await world.advance(2 * DAY_MS);
    await world.run(runWork(ID, { max_iterations: 2 }));
    const metrics = await metricsIn(world);
    expect(metrics.days).toMatchObject([
      { day: '2030-01-01', false_claims: 1, first_pass_rate: 0, tokens: 1000 },
      { day: '2030-01-03', false_claims: 0, passes_to_green: 2, tokens: 2000 },
    ]);
    expect(metrics.works).toMatchObject([{ id: ID, status: 'ready', ...metrics.totals }]);
    await world.advance(DAY_MS);
    const { file } = await world.run(projectMetrics({ save: true }));
    expect(JSON.parse(await world.run(readText(file)))).toEqual(metrics);
  });

  it.each(['works/other', 'project/upkeep'])('warn of damage to %s, and count the rest', async (stream) => {
    const world = await ran();
    await world.run(Effect.flatMap(Ledger, (ledger) => ledger.replace(stream, 'rubbish\n')));
    const warnings = [{ code: 'ledger_corrupt' }];
    expect(await world.run(governanceStatus)).toMatchObject({ totals: { first_pass_rate: 1 }, warnings });
  });
});

it('the status counts scout outputs by their mark', async () => {
  const world = await story.created();
  for (const role of ['tests', 'docs']) await world.run(recordScout(ID, { role, output: '/repo/README.md' }));
  await world.run(markScout(ID, { run: 'run-0001', mark: 'accepted' }));
  expect((await world.run(governanceStatus)).agent_outputs).toEqual({ raw: 1, accepted: 1, rejected: 0 });
});

it('a review covers its period', async () => {
  const world = await ran({ executor: [bluffs(), fixes()] });
  await world.advance(2 * DAY_MS);
  const seen = [];
  for (const mode of ['daily', 'weekly', 'release', 'release']) {
    const { counts, findings } = (await world.run(reviewGovernance({ mode }))).review.evidence;
    seen.push([counts.passes, ...findings]);
  }
  const found = [2, `Completion was claimed falsely in: ${ID}.`];
  expect(seen).toEqual([[0], found, found, [0]]);
});

it('a proposal is drafted with evidence, keeps its edits, and comes back if lost', async () => {
  const world = await keptProject();
  const before = await world.files();
  expect(await world.codes(draftProposal({ title: 'x', research: ['/repo/src'] }))).toEqual(['not_found']);
  const { file } = await world.run(draftProposal({ title: 'Tighter', research: ['/repo/README.md'] }));
  const draft = await world.run(readText(file));
  expect(draft.match(/(?<=^## ).*/gm).join()).toBe(
    'Evidence,Research,Expected benefit,Risk,Rollback,Acceptance criteria,Evaluation plan',
  );
  expect(draft).toContain('| False claims caught | 1 | of 2 claims |');
  expect(draft).toContain('DEBT-0001 (No overflow check)');
  const after = (change) =>
    Effect.flatMap(Files, change).pipe(Effect.andThen(listDebt()), Effect.andThen(readText(file)));
  expect(await world.run(after((files) => files.write(file, 'Mine.')))).toBe('Mine.');
  expect(await world.run(after((files) => files.remove([file])))).toBe(draft);
  expect(await world.files()).toEqual(before);
  expect(await world.run(governanceStatus)).toMatchObject({
    debt: { open: 1, resolved: 1 },
    decisions: { standing: 1, superseded: 1 },
    reviews: 1,
    proposals: 2,
  });
});
