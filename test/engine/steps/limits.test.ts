import { describe, expect, it } from 'vitest';
import { narrate } from '../../../src/core/work/narrate.ts';
import { runWork } from '../../../src/engine/operations/work/run.ts';
import { WORLD_START_MS } from '../../../src/testing/world.ts';
import {
  approves,
  bluffs,
  created,
  dataOf,
  fails,
  fixes,
  ID,
  MINUTE_MS,
  npmTest,
  ran,
  says,
  source,
} from '../story.ts';

const HOUR_MS = 60 * MINUTE_MS;

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const eventsOf = async (world, wanted) => (await world.history()).events.filter(({ type }) => type === wanted);
const waitsOf = async (world) =>
  (await eventsOf(world, 'agent_failed')).map(({ at, data }) => data.retry_at_ms && data.retry_at_ms - Date.parse(at));

describe('a usage limit', () => {
  const limited = fails('usage_limit', WORLD_START_MS + 2 * HOUR_MS);

  it.each([
    ['executor', { executor: [limited, fixes()] }],
    ['reviewer', { reviewer: [limited, approves] }],
  ])('of the %s says until when it waits, and leaves the only pass unspent', async (_, seed) => {
    const world = await ran({ ...seed, options: { max_iterations: 1 } });
    expect((await eventsOf(world, 'agent_failed')).map(narrate)).toEqual([
      expect.stringContaining('waiting until 2030-01-01T11:00:01Z'),
    ]);
    expect(world.view).toMatchObject({ status: 'ready', iterations: 1 });
  });

  it.each([
    ['no reset', null, [15 * MINUTE_MS, 15 * MINUTE_MS]],
    ['a reset in the past', WORLD_START_MS - HOUR_MS, [2000, 10_000]],
  ])('with %s is retried after a pause', async (_, resetsAtMs, waitsMs) => {
    const world = await ran({ executor: [...times(2, () => fails('usage_limit', resetsAtMs)), fixes()] });
    expect([world.stopped, await waitsOf(world)]).toEqual([[], waitsMs]);
  });

  it('is not waited for past max_time', async () => {
    const { stopped, view } = await ran({ executor: [limited], options: { max_time_ms: HOUR_MS } });
    expect([stopped, view.time_ms < MINUTE_MS]).toEqual([['budget_spent'], true]);
  });
});

describe('a setback', () => {
  it.each([
    ['overloaded', [2, 10, 30, 60, 120, 300, 600], 'provider'],
    ['network', [2, 10, 30, 60, 120, 300, 600], 'network'],
    ['context_overflow', [0, 0], 'larger context'],
    ['login', [], 'codex login'],
    ['quota', [], 'credit'],
    ['bad_request', [], 'model'],
    ['sandbox', [], 'sandbox'],
  ])('of the kind %s is retried after %j s, and then stops with the fix', async (kind, waits, fix) => {
    const world = await created({ agent: () => fails(kind) });
    const { issues, work } = await world.run(runWork(ID));
    expect(issues).toMatchObject([{ code: 'agent_unavailable', hint: expect.stringContaining(fix) }]);
    expect([await waitsOf(world), work.iterations]).toEqual([[...waits.map((seconds) => seconds * 1000), null], 0]);
    world.script('executor', fixes());
    world.script('reviewer', approves);
    expect(await world.codes(runWork(ID))).toEqual([]);
  });

  it('is forgotten after a pass that worked', async () => {
    const world = await ran({ executor: [fails('network'), bluffs(), fails('network'), fixes()] });
    expect(await waitsOf(world)).toEqual([2000, 2000]);
  });

  it('by context overflow keeps what was written for the next thread', async () => {
    const overflows = { ...fails('context_overflow'), writes: source('a + b') };
    const { view } = await ran({ executor: [overflows, says('complete', 'It was done.')] });
    expect(view).toMatchObject({ status: 'ready', iterations: 1 });
  });
});

describe('a budget', () => {
  const files = { 'WORKFLOW.md': '## Execution\n- idle_timeout: 2m\n' };

  it('of silence ends the turn at idle_timeout', async () => {
    const world = await ran({ files, executor: [{ takesMs: HOUR_MS }, fixes()] });
    const [[started], [ended]] = [await eventsOf(world, 'pass_started'), await eventsOf(world, 'pass_finished')];
    expect(Date.parse(ended.at) - Date.parse(started.at)).toBe(2 * MINUTE_MS);
  });

  const slowWhenFixed = (tree) => ({ ...npmTest(tree), takesMs: npmTest(tree).exitCode ? 0 : 20 * MINUTE_MS });

  it.each([
    ['a pass', { executor: [{ ...fixes(), takesMs: 10 * MINUTE_MS }] }],
    ['a validation', { programs: { 'npm test': slowWhenFixed } }],
    ['a review', { reviewer: [{ ...approves, takesMs: 10 * MINUTE_MS }] }],
  ])('of time cuts %s short, and can be raised', async (_, seed) => {
    const world = await ran({ ...seed, options: { max_time_ms: 5 * MINUTE_MS } });
    expect([world.stopped[0], world.view.time_ms]).toEqual(['budget_spent', 5 * MINUTE_MS]);
    expect(world.view.obstacles[0].hint).toContain('--max-time');
    world.script('executor', says('complete', 'It was done.'));
    world.script('reviewer', approves);
    expect(await world.codes(runWork(ID, { max_time_ms: HOUR_MS }))).toEqual([]);
  });

  it('of tokens stops between turns, and can be raised', async () => {
    const world = await ran({ executor: [bluffs(), bluffs('a / b'), fixes()], options: { max_tokens: 1500 } });
    expect([world.stopped[0], world.view.tokens]).toEqual(['budget_spent', 2000]);
    expect(await world.codes(runWork(ID, { max_tokens: 5000 }))).toEqual([]);
  });

  it('of passes allows success on the last', async () => {
    const { view } = await ran({ executor: [bluffs(), bluffs('a / b'), fixes()], options: { max_iterations: 3 } });
    expect(view).toMatchObject({ status: 'ready', iterations: 3 });
  });
});

describe('a stall', () => {
  const writing = (path) => times(3, (at) => says('continue', 'Thinking.', { [path]: `Idea ${at}` }));

  it.each([
    ['changing nothing', times(3, () => says('complete', 'Done.')), 3],
    ["editing the dossier's plan", writing(`docs/exec-plans/active/${ID}/Plan.md`), 3],
    ['editing ExecPlan.md', writing('docs/ExecPlan.md'), 3],
    ['going back and forth', times(5, (at) => bluffs(at % 2 ? 'a * b' : 'a / b')), 5],
  ])('comes of %s, and a resume tries again', async (_, executor, iterations) => {
    const world = await ran({ executor: [...executor, fixes()] });
    expect([world.stopped[0], world.view.iterations]).toEqual(['stalled', iterations]);
    expect(await world.codes(runWork(ID))).toEqual([]);
  });

  it('does not come of one failure on 30 different trees, over which the prompt does not grow', async () => {
    const executor = [...times(30, (at) => bluffs(`a * ${at + 10}`)), fixes()];
    const world = await ran({ executor, options: { max_iterations: 31 } });
    expect([world.stopped, dataOf((await world.history()).events, 'pass_finished').length]).toEqual([[], 31]);
    const sizes = world.requests.slice(1, 31).map(({ prompt }) => prompt.length);
    // The number of the pass gains a digit.
    expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
  });
});

it('gives up on setbacks that alternate in kind', async () => {
  let turns = 0;
  const world = await created({ agent: () => fails(turns++ % 2 ? 'network' : 'overloaded') });
  expect([await world.codes(runWork(ID)), turns]).toEqual([['agent_unavailable'], 15]);
});
