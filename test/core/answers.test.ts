import { describe, expect, it } from 'vitest';
import { readClaim, readReview } from '../../src/core/work/answers.ts';

const json = JSON.stringify;

describe('a review', () => {
  const PASS = { result: 'PASS', summary: 'Sound.', met: ['REQ-1', 'REQ-2'], blockers: [] };
  const read = (answer) => readReview(answer, ['REQ-1', 'REQ-2']);

  it('passes when it vouches for every obligation', () => {
    expect(read(json({ ...PASS, met: ['REQ-2', 'REQ-9', 'REQ-1'], blockers: null }))).toEqual(PASS);
  });

  it.each([
    ['missing', null],
    ['blank', ' \n'],
    ['a bare word', 'PASS'],
    ['cut short', json(PASS).slice(0, -1)],
    ['quoted in prose', `I would never answer ${json(PASS)}`],
    ['followed by a second', json(PASS) + json({ result: 'FIX_REQUIRED' })],
    ['in a list', json([PASS])],
    ['in lower case', json({ ...PASS, result: 'pass' })],
    ['silent on an obligation', json({ ...PASS, met: ['REQ-1', 'REQ-1'] })],
    ['vouching in one string', json({ ...PASS, met: 'REQ-1 REQ-2' })],
    ['a pass with a blocker', json({ ...PASS, blockers: [{ message: 'But.' }] })],
    ['a rejection with no reason', json({ result: 'FIX_REQUIRED' })],
  ])('is invalid when it is %s', (_, answer) => {
    expect(read(answer)).toMatchObject({ result: 'INVALID', met: [] });
  });

  it('keeps an objection that names no blocker, or an unknown requirement', () => {
    const blockers = [{ requirement: null, message: 'Slow.' }];
    expect(read(json({ result: 'FIX_REQUIRED', summary: 'Slow.' })).blockers).toEqual(blockers);
    const unknown = [{ requirement: 'REQ-9', message: 'Slow.' }];
    expect(read(json({ result: 'FIX_REQUIRED', blockers: unknown })).blockers).toEqual(blockers);
  });
});

describe('a claim', () => {
  it.each(['complete', 'continue', 'blocked'])('may be %s', (status) => {
    expect(readClaim(json({ status, summary: ' Why. ' }))).toMatchObject({ claim: status, summary: 'Why.' });
  });

  it.each([null, 'All done.'])('of %j leaves the matter to the checks', (answer) => {
    expect(readClaim(answer)).toMatchObject({ claim: 'complete', summary: answer ?? '', test_changes: [] });
  });

  it('declares no test change without a reason', () => {
    const test_changes = [
      { path: 'a.test.js', reason: 'REQ-1 changes it.' },
      { path: 'b.test.js', reason: ' ' },
    ];
    expect(readClaim(json({ status: 'complete', test_changes })).test_changes).toEqual([test_changes[0]]);
  });

  it('is bounded and free of secrets', () => {
    const { summary } = readClaim(json({ status: 'complete', summary: 'swordfish '.repeat(5000) }), ['swordfish']);
    expect(summary.length).toBeLessThan(4100);
    expect(summary).not.toContain('swordfish');
  });

  it('stays blocked when another field is malformed', () => {
    expect(readClaim(json({ status: 'blocked', summary: 'Which?', test_changes: 'none' })).claim).toBe('blocked');
  });
});
