import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { describe, expect, it } from 'vitest';
import { inMemoryAgent, inMemoryRunner } from '../../../src/adapters/in-memory/scripted.ts';
import { inMemoryIndex, inMemoryLock } from '../../../src/adapters/in-memory/store.ts';
import { eventsIn } from '../../../src/engine/ledger/writer.ts';
import { runWork } from '../../../src/engine/operations/work/run.ts';
import { CAMPAIGN_STREAMS } from '../../../src/features/campaign/model/events.ts';
import { initCampaign } from '../../../src/features/campaign/operations/init.ts';
import { runCampaign } from '../../../src/features/campaign/operations/run.ts';
import { readCampaign } from '../../../src/features/campaign/operations/store.ts';
import { Workers } from '../../../src/features/campaign/operations/workers.ts';
import { changeCampaign } from '../../../src/features/campaign/operations/write.ts';
import { Ledger } from '../../../src/services/ledger.ts';
import { playPrograms, playTurns } from '../../../src/testing/world.ts';
import { fails, MINUTE_MS, project, says } from '../../engine/story.ts';

const IDS = ['a', 'b', 'c'];
const has = (id) => (files) => ({ exitCode: `${id}.txt` in files ? 0 : 1 });
const PROGRAMS = Object.fromEntries(IDS.map((id) => [`has ${id}`, has(id)]));
const halfway = (step) => says('continue', 'Halfway.', { [`step${step}.js`]: '' });
const sent = (data) => JSON.parse(JSON.stringify(data));

const local = Workers.defaultValue();
const careless = ({ workId }) => Effect.map(runWork(workId, { worktree: true }), ({ issues }) => issues);
const capped = ({ workId, maxIterations, caps }) =>
  Effect.map(runWork(workId, { worktree: true, max_iterations: maxIterations, ...caps }), ({ issues }) => issues);

/**
 * A campaign of three features, each turn of which costs 1,000 tokens. Its worker has an agent, a runner, locks and an
 * index of its own, and nothing of the campaign's context but where things are stored. The campaign has no agent.
 */
async function onAnotherMachine(worker, turns = {}) {
  const world = await project({ programs: PROGRAMS });
  const features = IDS.map((id) => ({ id, name: `Add ${id}`, verification: { command: `has ${id}` } }));
  await world.run(initCampaign({ from: { file: 'features.json', text: JSON.stringify(features) }, name: 'demo' }));

  const starts = [];
  const agent = playTurns(({ featureId: id }, _files, nowMs) => {
    starts.push({ id, nowMs });
    return turns[id]?.shift() ?? says('complete', 'Done.', { [`${id}.txt`]: 'x\n' });
  });
  const runner = inMemoryRunner(playPrograms((command) => PROGRAMS[command]));
  const own = Layer.mergeAll(inMemoryAgent(agent), runner, inMemoryLock, inMemoryIndex);
  const machine = await world.run(
    Effect.scoped(Effect.zipWith(Effect.context(), Layer.build(own), (shared, built) => Context.merge(shared, built))),
  );
  const remote = (order, { claim, report }) =>
    Effect.mapInputContext(worker(sent(order), { claim, report: (turn) => report(sent(turn)) }), () => machine);

  return {
    ...world,
    go: (request) => world.codes(Effect.provideService(runCampaign(request), Workers, remote)),
    /** Leaves the ledgers as a run does that is killed after this worker's turns on `a`, before it settles. */
    killedRun: async () => {
      const ledger = await world.run(Ledger);
      let isDead = false;
      const append = (stream, ...rest) => (isDead ? Effect.interrupt : ledger.append(stream, ...rest));
      const dying = (order, meter) =>
        Effect.tap(remote(order, meter), () => {
          isDead = true;
        });
      const run = runCampaign().pipe(Effect.provideService(Workers, dying));
      await world.run(Effect.exit(Effect.provideService(run, Ledger, { ...ledger, append })));
      expect((await world.run(readCampaign())).running).toBe(true);
    },
    order: () => starts.map(({ id }) => id).join(''),
    minutes: () => starts.map(({ nowMs }) => Math.floor((nowMs - starts[0].nowMs) / MINUTE_MS)),
    spent: async () => (await world.run(readCampaign())).spent,
    statuses: async () => [...(await world.run(readCampaign())).features.values()].map(({ status }) => status),
    violations: async () => CAMPAIGN_STREAMS.violations(await world.run(eventsIn(CAMPAIGN_STREAMS, 'demo'))),
  };
}

describe.each([
  ['uses the meter', local],
  ['keeps to the caps', capped],
  ['only calls runWork', careless],
  ['claims its turns and reports none', (order, meter) => local(order, { ...meter, report: () => Effect.void })],
  ['reports its turns and claims none', (order, meter) => local(order, { ...meter, claim: () => Effect.void })],
])('a worker that %s', (_, worker) => {
  it('is charged once for each pass and token', async () => {
    const world = await onAnotherMachine(worker, { a: [halfway(1)] });
    expect([await world.go({ jobs: 2 }), world.requests]).toEqual([[], []]);
    expect(await world.spent()).toMatchObject({ passes: 4, tokens: 4000 });
  });

  it.each([
    ['in progress', []],
    ['put aside since', [{ kind: 'move_feature', data: { id: 'a', to: 'skipped', reason: '' } }]],
  ])('is charged once, by the next run, for a feature of a killed run that is %s', async (_, commands) => {
    const world = await onAnotherMachine(worker, { a: [halfway(1)] });
    await world.killedRun();
    for (const command of commands) await world.run(changeCampaign('demo', command));
    for (const request of [{ max_iterations: 2 }, {}]) {
      expect([(await world.go(request))[0], world.order()]).toEqual(['budget_spent', 'aa']);
      expect(await world.spent()).toMatchObject({ passes: 2, tokens: 2000 });
    }
  });

  it.each([
    ['passes', { max_iterations: 2 }, { max_iterations: 3 }],
    ['tokens', { max_tokens: 2000 }, { max_tokens: 3000 }],
    ['minutes', { max_time_ms: 1.5 * MINUTE_MS }, { max_time_ms: 10 * MINUTE_MS }],
  ])("gets no more work once the campaign's %s are spent", async (_, limit, raised) => {
    const world = await onAnotherMachine(worker);
    for (const request of [limit, {}])
      expect([(await world.go(request))[0], world.order()]).toEqual(['budget_spent', 'ab']);
    expect([await world.go(raised), await world.violations()]).toEqual([[], []]);
  });
});

it.each([
  ['the meter', local, { max_iterations: 2 }],
  ['the meter', local, { max_tokens: 2000 }],
  ['its caps', capped, { max_iterations: 2 }],
  ['its caps', capped, { max_tokens: 2000 }],
])('stops a worker within a feature by %s, and blocks nothing', async (_, worker, limit) => {
  const world = await onAnotherMachine(worker, { a: [1, 2, 3].map(halfway) });
  expect([(await world.go(limit))[0], world.order()]).toEqual(['budget_spent', 'aa']);
  expect(await world.statuses()).toEqual(['in_progress', 'pending', 'pending']);
});

it('counts no time between a kill and a command that the operator gives later', async () => {
  const world = await onAnotherMachine(local);
  await world.killedRun();
  await world.advance(600 * MINUTE_MS);
  await world.run(changeCampaign('demo', { kind: 'move_feature', data: { id: 'c', to: 'skipped', reason: '' } }));
  expect(await world.go({ max_time_ms: 60 * MINUTE_MS })).toEqual([]);
  expect((await world.spent()).time_ms).toBe(2 * MINUTE_MS);
});

it('blocks nothing when a worker gives the refusal of the meter as its reason', async () => {
  const worker = (order, meter) => Effect.catchAll(local(order, meter), ({ issues }) => Effect.succeed(sent(issues)));
  const world = await onAnotherMachine(worker, { a: [halfway(1)] });
  await world.go({ max_iterations: 1 });
  expect(await world.statuses()).toEqual(['in_progress', 'pending', 'pending']);
});

it('charges what a careless worker overspent, and keeps the ledger sound', async () => {
  const world = await onAnotherMachine(careless, { a: [1, 2].map(halfway) });
  expect([(await world.go({ max_iterations: 1 }))[0], world.order()]).toEqual(['budget_spent', 'aaa']);
  expect([(await world.spent()).passes, await world.violations()]).toEqual([3, []]);
});

it('charges a careless worker that is cut off', async () => {
  const world = await onAnotherMachine(careless, { a: [1, 2, 3].map(halfway) });
  await world.go({ max_time_ms: 2.5 * MINUTE_MS });
  expect(await world.spent()).toMatchObject({ passes: 2, tokens: 2000 });
});

it("pauses every job at one worker's usage limit", async () => {
  const turns = { b: [halfway(1)] };
  const world = await onAnotherMachine(local, turns);
  turns.a = [{ ...fails('usage_limit', (await world.now()) + 61 * MINUTE_MS), takesMs: 1000 }];
  await world.go({ jobs: 2 });
  expect([world.minutes().slice(2, 4), (await world.spent()).passes]).toEqual([[61, 61], 4]);
});

it('hands out nothing during a usage limit that only the ledger of a work shows', async () => {
  const turns = {};
  const impatient = ({ workId }) =>
    Effect.map(runWork(workId, { worktree: true, max_time_ms: 5 * MINUTE_MS }), ({ issues }) => issues);
  const world = await onAnotherMachine(impatient, turns);
  turns.a = [fails('usage_limit', (await world.now()) + 61 * MINUTE_MS)];
  await world.go();
  expect([world.order(), world.minutes()]).toEqual(['abc', [0, 61, 62]]);
});
