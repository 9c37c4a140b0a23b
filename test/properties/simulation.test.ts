import { expect, it } from 'vitest';
import { loadSimulation, withFault } from '../../bench/simulate/bundle.mjs';
import { FAULTS } from '../../bench/simulate/faults.mjs';

const SEEDS = 30;

// Bundled, it runs several times as fast as under the test runner's module loader.
const { describeSimulation, play, RUN_EFFECTS, simulate } = await loadSimulation();

it('holds every promise on a slice of the seeds, in which every kind of fault strikes', async () => {
  const simulations = [];
  for (let seed = 1; seed <= SEEDS; seed++) simulations.push(await simulate(seed));
  expect(simulations.filter(({ breaches }) => breaches.length).map(describeSimulation)).toEqual([]);
  const strikes = simulations.flatMap(({ steps }) => steps.flatMap(({ struck }) => struck ?? []));
  expect(new Set(strikes)).toEqual(new Set(['crash', 'tear', 'interrupt', 'meanwhile']));
});

it('holds for campaigns too', async () => {
  for (let seed = 1; seed <= 8; seed++) expect((await simulate(seed, { of: 'campaign' })).breaches).toEqual([]);
});

it('holds for deliveries too', async () => {
  const simulations = [];
  for (let seed = 1; seed <= 5; seed++) simulations.push(await simulate(seed, { of: 'delivery' }));
  expect(simulations.filter(({ breaches }) => breaches.length).map(describeSimulation)).toEqual([]);
  expect(simulations.flatMap(({ steps }) => steps.map(({ struck }) => struck))).toContain('tear');
});

it('can strike a run up to its end', async () => {
  const calm = { preset: 'work', worktree: true, strategy: 'squash', limits: {}, reviewers: [], checks: [] };
  const struckAt = async (at) => {
    const moves = [{ name: 'run', fault: { kind: 'crash', at } }];
    return (await play({ ...calm, executors: ['lies'], moves, lastFault: null })).steps[1].struck;
  };
  expect([await struckAt(RUN_EFFECTS / 2), await struckAt(RUN_EFFECTS - 1)]).toEqual(['crash', null]);
});

it.each([
  ['a commit on the base while its checkout is brought along', 17_096, 'conflictOnBase'],
  ["another work's killed merge", 76_253, 'landRival'],
  ["a commit on top of a killed reviewer's edit", 82_442, 'meddles'],
])('comes through %s', async (_, seed, feature) => {
  const { scenario, breaches } = await simulate(seed);
  expect([JSON.stringify(scenario), breaches]).toEqual([expect.stringContaining(feature), []]);
});

it('gives the same bytes for the same seed', async () => {
  expect(await simulate(7)).toEqual(await simulate(7));
});

it.each(FAULTS)('can plant the fault that $name', (fault) => {
  expect(withFault(fault)).not.toContain(fault.sound);
});

it('catches a planted fault, and shrinks the scenario to what shows it', async () => {
  const broken = await loadSimulation(FAULTS.find(({ name }) => name === 'recovery leaves a killed run open'));
  let seed = 1;
  while (!(await broken.simulate(seed, { shrink: false })).breaches.length && seed < SEEDS) seed++;
  const found = await broken.simulate(seed);
  expect(found.scenario).toMatchObject({ executors: [], reviewers: [], checks: [], lastFault: null });
  expect(broken.describeSimulation(found)).toMatch(
    new RegExp(`^Seed ${seed}:.*run \\((crash|tear)\\).*BREACH of once`, 's'),
  );
});
