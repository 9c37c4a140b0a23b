import { describe, expect, it } from 'vitest';
import { reopenWork } from '../../../src/engine/operations/work/amend.ts';
import { mergeWork } from '../../../src/engine/operations/work/merge.ts';
import { reviewWork, runWork } from '../../../src/engine/operations/work/run.ts';
import { approves, dataOf, fails, fixes, ID, ran, says } from '../story.ts';

const rambles = (turn, answer = 'Which rounding mode?') => ({ ...turn, answer });
const turnsOf = (world, role) => world.requests.filter((request) => request.role === role);

describe('an unreadable answer', () => {
  it('is asked for once more, at the cost of tokens and of no pass', async () => {
    const executor = [rambles(fixes()), says('complete', 'Done.')];
    const world = await ran({
      executor,
      reviewer: [rambles(approves, 'Fine.'), approves],
      options: { max_iterations: 1 },
    });
    expect([world.stopped, world.view.iterations, world.view.tokens]).toEqual([[], 1, 4000]);
    expect(turnsOf(world, 'executor')[1].prompt).toMatch(/Make sum add.*could not be read.*Which rounding mode/s);
  });

  it.each([
    ['another', rambles({})],
    ['silence', {}],
  ])('followed by %s stops the run, and shows what was said', async (_, second) => {
    const world = await ran({ executor: [rambles(fixes()), second] });
    expect(world.stopped).toEqual(['agent_blocked']);
    expect(dataOf((await world.history()).events, 'pass_finished')[0].summary).toContain('Which rounding mode?');
    expect(await world.codes(mergeWork(ID))).toContain('review_missing');
  });

  it('from a reviewer, twice, is no review', async () => {
    const world = await ran({ reviewer: [rambles(approves), rambles(approves), approves] });
    expect([world.stopped, turnsOf(world, 'reviewer').length]).toEqual([['review_invalid'], 2]);
  });

  it('is not asked for again once the tokens are spent', async () => {
    const world = await ran({ executor: [rambles(fixes()), fixes()], options: { max_tokens: 1000 } });
    expect([world.stopped, turnsOf(world, 'executor').length]).toEqual([['agent_blocked'], 1]);
  });

  it('keeps its tokens when the second turn meets a setback', async () => {
    const world = await ran({ executor: [rambles(fixes()), fails('overloaded'), fixes()] });
    expect([world.stopped, world.view.iterations, world.view.tokens]).toEqual([[], 1, 3000]);
  });
});

describe('a reviewer that cannot tell', () => {
  const unsure = { answer: { result: 'CANNOT_TELL', summary: 'Which overflow rule applies?' } };

  it('stops the run with its reason, costs no pass, and can be asked again', async () => {
    const world = await ran({ reviewer: [unsure, approves] });
    expect([world.stopped, world.view.iterations]).toEqual([['review_invalid'], 1]);
    expect(world.view.obstacles[0].message).toContain('Which overflow rule applies?');
    expect(await world.codes(mergeWork(ID))).toEqual(['review_invalid']);
    expect(await world.codes(reviewWork(ID))).toEqual([]);
    expect(turnsOf(world, 'executor')).toHaveLength(1);
  });

  it("is shown the operator's answer", async () => {
    const world = await ran({ executor: [fixes(), says('complete', 'No change.')], reviewer: [unsure, approves] });
    await world.run(reopenWork(ID, { summary: 'It wraps around.' }));
    expect(await world.codes(runWork(ID))).toEqual([]);
    expect(turnsOf(world, 'reviewer')[1].prompt).toContain('It wraps around.');
  });
});
