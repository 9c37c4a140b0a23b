import { describe, expect, it } from 'vitest';
import { readCitations, readClaim, readReview, treeNamedIn } from '../../../src/core/work/answers.ts';

const json = JSON.stringify;

const WRAPPINGS = [
  ['a code fence', (text) => `\`\`\`json\n${text}\n\`\`\``],
  ['a longer fence with no language', (text) => `~~~~\n${text}\n~~~~\n`],
  ['a byte order mark and CRLF', (text) => `\uFEFF\`\`\`JSON\r\n${text.replaceAll('\n', '\r\n')}\r\n\`\`\`\r\n`],
  ['prose with braces and quotes', (text) => `I read "f() { g(); } and {"a": 1}.\n\n${text}\n\nThat's all }`],
  ['a repetition', (text) => `${text}\nOnce more: ${json(JSON.parse(text))}`],
];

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
    ['beside a broken objection', `${json(PASS)}\n{"result": "FIX_REQUIRED",}`],
    ['beside one that is cut short', `${json(PASS)}\n{"result": "FIX_`],
    ['two results in one object', `{"result": "FIX_REQUIRED", ${json(PASS).slice(1)}`],
    ['inside another object', json({ example: PASS })],
    ['followed by a second', json(PASS) + json({ result: 'FIX_REQUIRED' })],
    ['in lower case', json({ ...PASS, result: 'pass' })],
    ['silent on an obligation', json({ ...PASS, met: ['REQ-1', 'REQ-1'] })],
    ['vouching in one string', json({ ...PASS, met: 'REQ-1 REQ-2' })],
    ['a pass with a blocker', json({ ...PASS, blockers: [{ message: 'But.' }] })],
    ['a rejection with no reason', json({ result: 'FIX_REQUIRED' })],
  ])('is invalid when it is %s', (_, answer) => {
    expect(read(answer)).toMatchObject({ result: 'INVALID', met: [] });
  });

  it.each(WRAPPINGS)('is read through %s', (_, wrap) => {
    const test_changes = [{ path: 'a.test.js', requirement: 'REQ-1' }];
    const answer = wrap(json({ ...PASS, tree: 'abc', test_changes }, null, 2));
    expect([read(answer), treeNamedIn(answer), readCitations(answer, [], [])]).toEqual([PASS, 'abc', test_changes]);
  });

  it('that cannot tell keeps its reason, vouches for nothing and asks for no fix', () => {
    const answer = json({ ...PASS, result: 'CANNOT_TELL', summary: 'No spec.', blockers: [{ message: 'Which RFC?' }] });
    const summary = 'The reviewer cannot tell: No spec. Which RFC?';
    expect(read(answer)).toEqual({ result: 'INVALID', undecided: true, summary, met: [], blockers: [] });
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

  it.each(WRAPPINGS)('is read through %s', (_, wrap) => {
    const summary = 'Is {"status": "complete"} or ``` right? \\';
    expect(readClaim(wrap(json({ status: 'blocked', summary }, null, 2)))).toMatchObject({ claim: 'blocked', summary });
  });

  it('that is absent leaves the matter to the checks', () => {
    expect(readClaim(null)).toEqual({ claim: 'complete', summary: '', test_changes: [] });
  });

  it.each([
    '',
    'All done.',
    'null',
    '{"status": "done"}',
    '{"status": "complete", "summary": "Cut',
    '{"status": "complete", "test_changes": "none"}',
    '{"status": "blocked"} {"status": "complete"}',
    `{'status': 'blocked'} {"status": "complete"}`,
  ])('of %j is unreadable, and no success', (answer) => {
    expect(readClaim(answer)).toMatchObject({ claim: 'blocked', summary: expect.stringContaining('required form') });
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
