import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readChain } from '../../src/core/ledger/chain.ts';
import { checkInvariants } from '../../src/core/streams/audit.ts';
import { WORK_EVENTS, WORK_LEDGER } from '../../src/core/work/events.ts';
import { fold } from '../../src/core/work/evolve.ts';
import { statusOf, WorkStatus } from '../../src/core/work/status.ts';
import { damagedLedgers, scriptedLedger, validLedgers, workSpec } from '../../src/testing/index.ts';
import { SCENARIOS } from '../golden/scenarios.ts';

const typesOf = ({ events }) => events.map(({ type }) => type);

describe('valid ledgers', () => {
  const samples = fc.sample(validLedgers(), { seed: 1, numRuns: 200 });

  it('read back as their events, and keep the invariants', () => {
    for (const sample of samples) {
      const { events, damage, rest } = readChain(WORK_LEDGER, 'events.jsonl', sample.text);
      expect([events, damage, rest, checkInvariants(events)], fc.stringify(sample)).toEqual([
        sample.events,
        null,
        '',
        [],
      ]);
    }
  });

  it('end in every status, and hold every type of event', () => {
    expect(new Set(samples.map(({ events }) => statusOf(fold(events))))).toEqual(new Set(WorkStatus.literals));
    expect(new Set(samples.flatMap(typesOf))).toEqual(new Set(Object.keys(WORK_EVENTS)));
    const fields = samples.flatMap(({ events }) => events.flatMap(({ data }) => Object.keys(data)));
    expect([...new Set(fields)]).toEqual(expect.arrayContaining(['origin', 'pushed', 'pull']));
  });

  it('shrink to a short one, which prints as the call that makes it', () => {
    const neverMerges = fc.property(validLedgers(), (ledger) => !typesOf(ledger).includes('merge_started'));
    // fast-check shrinks each field once, so some seeds keep an act that only a later field had made necessary.
    const [shrunk] = fc.check(neverMerges, { seed: 2 }).counterexample;
    const shortest = scriptedLedger({ acts: ['run', 'merge'], until: 'merge_started' });
    // Acts shrink by whole episodes, so a moved base, with its one more check, may remain.
    expect(shrunk.events.length).toBeLessThanOrEqual(shortest.events.length + 2);
    expect(typesOf(shrunk).at(-1)).toBe('merge_started');
    expect(scriptedLedger(JSON.parse(/^scriptedLedger\((.*)\)$/.exec(fc.stringify(shrunk))[1]))).toEqual(shrunk);
  });
});

describe('a scripted ledger', () => {
  it('takes the steps that the engine takes with the same outcomes', async () => {
    const lived = await (await SCENARIOS['repaired-and-merged']()).history();
    const script = { acts: ['run', 'merge', 'archive'], validations: ['failed'], reviews: ['FIX_REQUIRED'] };
    expect(typesOf(scriptedLedger(script))).toEqual(typesOf(lived));
  });

  it.each([
    [{ acts: [] }, 'created'],
    [{}, 'ready'],
    [{ until: 'pass_started' }, 'running'],
    [{ passes: ['interrupted'] }, 'interrupted'],
    [{ passes: ['blocked'] }, 'stopped'],
    [{ acts: ['run_unreviewed'] }, 'candidate'],
    [{ guards: ['needs_approval'] }, 'awaiting_approval'],
    [{ acts: ['run', 'reopen', 'merge'] }, 'reopened'],
    [{ acts: ['run', 'conflict_base', 'merge', 'run', 'merge'] }, 'merged'],
    [{ acts: ['run', 'hand_off'] }, 'archived'],
    [{ acts: ['run', 'abandon'], passes: ['killed'] }, 'abandoned'],
  ])('of %j is %s', (script, status) => {
    expect(statusOf(fold(scriptedLedger(script).events))).toBe(status);
  });

  it.each([
    [{ acts: ['merg'] }, /no act merg\b/],
    [{ passes: ['done'] }, /passes cannot hold done/],
    [{ until: 'work_merged' }, /never leads to work_merged/],
    [{ contract: '## Requirement IDs\n- REQ-1: It works.\n' }, /no validation/],
    [{ workflow: '## Execution\n- max_iterations: many\n' }, /WORKFLOW.md:2/],
  ])('refuses %j', (script, message) => {
    expect(() => scriptedLedger(script)).toThrow(message);
  });

  it('keeps a held-out command out of its spec', () => {
    const contract = '## Requirement IDs\n- R-1: It works.\n## Validation IDs\n- V-1: `./secret`\n  - held-out: true\n';
    expect(workSpec({ contract }).held_out).not.toBeNull();
    expect(JSON.stringify(workSpec({ contract }))).not.toContain('./secret');
  });
});

describe('damage to a given ledger', () => {
  const { text } = scriptedLedger();
  const sample = (given) => fc.sample(damagedLedgers(given), { seed: 1, numRuns: 20 });

  it('is the same after CRLF, a BOM or a torn tail', () => {
    expect(sample(`\uFEFF${text.replaceAll('\n', '\r\n')}{"seq":`)).toEqual(sample(text));
  });

  it('needs a sound one to start from', () => {
    expect(() => damagedLedgers('')).toThrow(/no event/);
    expect(() => damagedLedgers(text.replace('example', 'other'))).toThrow(/line 1 is damaged/);
    const forgery = sample(text).find(({ invariant }) => invariant);
    expect(() => damagedLedgers(forgery.text)).toThrow(`line ${forgery.line}:`);
  });
});
