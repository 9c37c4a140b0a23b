import { describe, expect, it } from 'vitest';
import { OPT_IN_GROUPS } from '../../src/commands/tools.ts';
import { mergeWork } from '../../src/engine/operations/work/merge.ts';
import { transitionFeature } from '../../src/features/campaign/operations/features.ts';
import { RESULT_CHARS } from '../../src/mcp/answer.ts';
import { bluffs, CONTRACT, created, ID, project, ran, source } from '../engine/story.ts';
import { suiteRan } from '../engine/suite.ts';
import { feature, planned } from '../golden/campaign-story.ts';
import { served } from './client.ts';

const ALL = { allow: OPT_IN_GROUPS };

describe('reading', () => {
  it('gives the status, the contract and the state of the one open work', async () => {
    const { call } = await served(await ran());
    expect(await call('status')).toMatchObject({ ok: true, project: '/repo', works: [{ id: ID, status: 'ready' }] });
    expect((await call('inspect')).work).toMatchObject({ id: ID, iterations: 1, review: { result: 'PASS' } });
    expect(await call('contract')).toMatchObject({
      brief: expect.stringContaining('It should give 5.'),
      requirements: [{ id: 'REQ-1' }, { id: 'REQ-2' }],
      validations: [{ id: 'VAL-1', command: 'npm test' }],
      protected_paths: expect.arrayContaining(['WORKFLOW.md']),
    });
  });

  it('gives the evidence against a false claim, and the output behind it', async () => {
    const { call } = await served(await ran({ executor: [bluffs()], options: { max_iterations: 1 } }));
    const { status, requirements, obstacles } = await call('evidence');
    expect([status, requirements[0].after]).toEqual(['stopped', 'red']);
    expect(obstacles.map(({ code }) => code)).toContain('validation_failed');
    expect((await call('evidence', { validation: 'VAL-1' })).output).toContain('sum(2, 3) is not 5');
    expect((await call('evidence', { validation: 'VAL-1', on: 'base' })).result.purpose).toBe('base');
  });

  it('shows neither the command nor the output of a held-out check', async () => {
    const world = await suiteRan({
      contract: `${CONTRACT}- VAL-2: \`hidden-command\`\n  - held-out: true\n`,
      programs: { 'hidden-command': () => ({ exitCode: 1, output: 'hidden-output' }) },
    });
    expect(world.view.held_out).toBe('failed');
    const { call, codes } = await served(world);
    const answers = await Promise.all(['status', 'inspect', 'contract', 'evidence'].map((name) => call(name)));
    expect(answers.map(({ ok }) => ok)).not.toContain(false);
    expect(JSON.stringify(answers)).not.toContain('hidden-');
    expect(await codes('evidence', { validation: 'VAL-2' })).toEqual(['not_found']);
    expect(await codes('evidence', { validation: 'VAL-2', on: 'held_out' })).toContain('invalid_input');
  });

  it('pages through a large campaign', async () => {
    const { call } = await served(await planned(Array.from({ length: 70 }, (_, at) => feature(`f${at}`))));
    const first = await call('campaign');
    const second = await call('campaign', { offset: first.next_offset });
    expect(first.summary).toMatchObject({ name: 'demo', progress_counts: { total: 70 } });
    expect(new Set([...first.features, ...second.features].map(({ id }) => id)).size).toBe(70);
    expect(second.next_offset).toBeNull();
    expect((await call('campaign', { feature_id: 'f3' })).verification_commands).toEqual(['has f3']);
  });

  it('cuts a long output in the middle, and says so', async () => {
    const output = `first\n${'a line "of" noise\n'.repeat(20_000)}last`;
    const programs = { 'npm test': () => ({ exitCode: 1, output }) };
    const { call } = await served(await ran({ programs, options: { max_iterations: 1 } }));
    const answer = await call('evidence', { validation: 'VAL-1' });
    expect(answer.chars).toBeLessThanOrEqual(RESULT_CHARS);
    expect(answer).toMatchObject({ output: expect.stringMatching(/^first.*last$/s), truncated: [expect.any(String)] });
  });
});

describe('changing', () => {
  it('checks the files as they are now', async () => {
    const world = await created();
    const { call } = await served(world, ALL);
    expect(await call('check')).toMatchObject({ ok: false, isError: false, issues: [{ code: 'validation_failed' }] });
    await world.write(source('a + b'));
    expect(await call('check')).toMatchObject({ ok: true, validations: [{ id: 'VAL-1', status: 'passed' }] });
  });

  it('records a checkpoint for the next agent', async () => {
    const world = await planned();
    await world.run(transitionFeature({ featureId: 'a', to: 'in_progress' }));
    const { call } = await served(world, ALL);
    await call('checkpoint', { next_step: 'Write a.txt', open_issues: ['Which letter?'] });
    const { resume_steps, open_issues } = (await call('campaign')).summary;
    expect([resume_steps[0], open_issues]).toEqual(['Write a.txt', ['Which letter?']]);
  });

  it('keeps debt and decisions, without their secrets', async () => {
    const { call } = await served(await project(), ALL);
    await call('add_debt', { title: 'Slow', reason: `See ghp_${'a1B2'.repeat(9)}`, severity: 'high' });
    await call('add_decision', { title: 'Use integers', reason: 'Exact.', paths: ['src'] });
    await call('resolve_debt', { debt_id: 'DEBT-0001', reason: 'Cached.' });
    expect(await call('record')).toMatchObject({
      debt: [{ severity: 'high', reason: 'See [redacted]', resolved: { reason: 'Cached.' } }],
      decisions: [{ title: 'Use integers' }],
    });
  });

  it('shuts the gate with a finding', async () => {
    const world = await ran();
    const { call } = await served(world, ALL);
    expect((await call('reopen', { findings: ['NaN is not handled.'] })).status).toBe('reopened');
    expect(await world.codes(mergeWork(ID))).toContain('findings_open');
  });

  it('prunes, but not on a dry run', async () => {
    const world = await ran();
    await world.run(mergeWork(ID));
    const { call } = await served(world, ALL);
    const { removed } = await call('prune', { dry_run: true });
    expect(removed).not.toEqual([]);
    expect((await call('prune')).removed).toEqual(removed);
    expect((await call('prune')).removed).toEqual([]);
  });
});
