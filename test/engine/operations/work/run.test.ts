import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { streamOf } from '../../../../src/engine/ledger/history.ts';
import { inspectWork } from '../../../../src/engine/operations/work/inspect.ts';
import { mergeWork } from '../../../../src/engine/operations/work/merge.ts';
import { reviewWork, runWork } from '../../../../src/engine/operations/work/run.ts';
import { Ledger } from '../../../../src/services/ledger.ts';
import { WORLD_START_MS } from '../../../../src/testing/world.ts';
import {
  approves,
  bluffs,
  CONTRACT,
  created,
  DOSSIER,
  dataOf,
  fails,
  fixes,
  ID,
  MINUTE_MS,
  npmTest,
  ran,
  says,
  source,
} from '../../story.ts';

const HOUR_MS = 60 * MINUTE_MS;

describe('the checks', () => {
  it('do not see what git ignores', async () => {
    const { stopped } = await ran({
      programs: { 'npm test': (files) => ({ exitCode: files['dist/sum.js'] ? 0 : 1 }) },
      executor: [says('complete', 'Built.', { ...source('a + b'), 'dist/sum.js': 'built' })],
      options: { max_iterations: 1 },
    });
    expect(stopped).toContain('validation_failed');
  });

  it('are those of the snapshot, whatever the agent writes in the dossier', async () => {
    const writes = { ...source('a * b'), [`${DOSSIER}/Contract.md`]: CONTRACT.replace('npm test', 'true') };
    const world = await ran({ executor: [says('complete', 'Done.', writes)], options: { max_iterations: 1 } });
    expect(world.stopped).toContain('validation_failed');
    expect(new Set(world.commands)).toEqual(new Set(['npm test']));
    expect((await world.files())[`${DOSSIER}/Contract.md`]).toBe(CONTRACT);
  });

  it.each([
    ['timed_out', () => ({ exitCode: 0, takesMs: HOUR_MS })],
    ['not_found', undefined],
    ['killed', () => ({ exitCode: 137 })],
  ])('can end as %s', async (status, program) => {
    const { view } = await ran({ programs: { 'npm test': program }, options: { max_iterations: 1 } });
    expect(view).toMatchObject({ status: 'stopped', validations: [{ status }] });
  });

  it('get carried files, whose secrets stay out of the ledger, the dossier and the prompts', async () => {
    const world = await ran({
      files: { '.env': 'DB_PASS=swordfish\n', 'WORKFLOW.md': '## Carry\n- `.env`\n' },
      programs: { 'npm test': (files) => ({ ...npmTest(files), output: `Using ${files['.env'].slice(8)}` }) },
      executor: [says('complete', 'I used swordfish.', source('a + b'))],
    });
    const { '.env': _, ...files } = await world.files();
    expect(files[`${DOSSIER}/review-evidence/VAL-1.log`]).toContain('Using [redacted]');
    expect(JSON.stringify([files, (await world.history()).text, world.requests])).not.toContain('swordfish');
  });

  it('stop the run before any pass if Setup fails on the base', async () => {
    const files = { 'WORKFLOW.md': '## Setup\n- `npm ci`\n' };
    const world = await created({ files, programs: { 'npm ci': () => ({ exitCode: 1 }) } });
    expect([await world.codes(runWork(ID)), world.requests]).toEqual([['setup_failed'], []]);
  });
});

describe('the executor', () => {
  it('is stopped when it only writes notes', async () => {
    const executor = ['a', 'b', 'c'].map((text) => says('continue', 'Thinking.', { 'NOTES.md': text }));
    const { stopped, view } = await ran({ executor });
    expect([stopped[0], view.iterations]).toEqual(['stalled', 3]);
  });

  it('sits out a usage limit at no cost in passes', async () => {
    const resetsAtMs = WORLD_START_MS + HOUR_MS;
    const { view, history } = await ran({ executor: [fails('usage_limit', resetsAtMs), fixes()] });
    const retry = (await history()).events.findLast(({ type }) => type === 'pass_started');
    expect(Date.parse(retry.at)).toBeGreaterThan(resetsAtMs);
    expect(view).toMatchObject({ status: 'ready', iterations: 1 });
  });

  it('loses a pass by falling silent, and keeps what it wrote', async () => {
    const world = await ran({ executor: [{ ...fixes(), takesMs: HOUR_MS }, says('complete', 'It was done.')] });
    expect(dataOf((await world.history()).events, 'pass_finished').map(({ claim }) => claim)).toEqual([
      'failed',
      'complete',
    ]);
    expect(world.stopped).toEqual([]);
  });

  it('goes on under a raised limit', async () => {
    const world = await ran({ executor: [bluffs(), fixes()], options: { max_iterations: 1 } });
    expect(await world.codes(runWork(ID))).toContain('budget_spent');
    expect(await world.codes(runWork(ID, { max_iterations: 2 }))).toEqual([]);
  });
});

describe('the reviewer', () => {
  it('voids its review by changing a file, which is put back', async () => {
    const world = await ran({ reviewer: [{ ...approves, writes: source('a + b + 1') }, approves] });
    expect(world.stopped).toEqual(['review_invalid']);
    expect(await world.files()).toMatchObject(source('a + b'));
    expect(await world.codes(reviewWork(ID))).toEqual([]);
  });

  it('may be skipped for a run, but not for the merge', async () => {
    const world = await ran({ options: { review_budget: 0 } });
    expect([world.stopped, world.view.status]).toEqual([[], 'candidate']);
    expect(await world.codes(mergeWork(ID))).toEqual(['review_missing']);
  });
});

describe('a run', () => {
  async function during(meanwhile) {
    const world = await created({ reviewer: [approves] });
    world.script('executor', { ...fixes(), meanwhile: () => meanwhile(world) }, says('complete', 'It was done.'));
    return world;
  }

  it('does nothing more once the work is ready', async () => {
    const world = await ran();
    const { text } = await world.history();
    expect([await world.codes(runWork(ID)), (await world.history()).text]).toEqual([[], text]);
  });

  it('keeps a second one out, and can be watched', async () => {
    const seen = [];
    const world = await during(async ({ codes, run }) =>
      seen.push(await codes(runWork(ID)), (await run(inspectWork(ID))).work.status),
    );
    expect([await world.codes(runWork(ID)), ...seen]).toEqual([[], ['checkout_busy'], 'running']);
  });

  it('keeps the unfinished pass when interrupted, and resumes from it', async () => {
    const stop = new AbortController();
    const world = await during(async () => stop.abort());
    await expect(world.run(runWork(ID), stop.signal)).rejects.toThrow(/interrupt/i);
    expect((await world.run(inspectWork(ID))).work.status).toBe('interrupted');
    expect(await world.codes(runWork(ID))).toEqual([]);
  });

  it('restores a ledger that is emptied under it', async () => {
    const world = await during(({ run }) => run(Effect.flatMap(Ledger, (ledger) => ledger.replace(streamOf(ID), ''))));
    expect(await world.codes(runWork(ID))).toEqual(['ledger_tampered']);
    expect(await world.codes(runWork(ID))).toEqual([]);
  });

  it('names only files that the dossier holds', async () => {
    const world = await ran();
    const named = world.requests[0].prompt.match(/\b(Brief|Contract|Policy|Plan)\.md/g);
    expect(Object.keys(await world.files())).toEqual(expect.arrayContaining(named.map((name) => `${DOSSIER}/${name}`)));
  });
});
