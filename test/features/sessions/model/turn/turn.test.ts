import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  evolveTurn,
  lastTurnIn,
  notYetRaised,
  openViolations,
  phaseOf,
  reminder,
  turnOf,
  violationsIn,
} from '../../../../../src/features/sessions/model/turn/turn.ts';
import { edit, fails, observed, passes, patch, read, unknown } from './play.ts';

const UNVERIFIED = 'changed_without_verification';
const BLIND = 'changed_without_inspection';
const FALSE_CLAIM = 'claimed_success_after_failure';
const BOTH = [UNVERIFIED, FALSE_CLAIM];

const change = edit('src/a.js');
const [green, red] = [passes('npm test'), fails('npm test')];
const prompt = (inspected = false) => ({ type: 'prompt_submitted', inspected });
const codes = (violations) => violations.map(({ code }) => code);
const play = (...uses) => turnOf(observed(uses));

it.each([
  ['nothing', [], 'started', []],
  ['a question answered', [read], 'inspected', []],
  ['a verified change', [read, change, green], 'verified', []],
  ['no check', [read, change], 'changed', [UNVERIFIED]],
  ['an edit after the test', [read, change, green, change], 'changed', [UNVERIFIED]],
  ['prose after the test', [read, change, green, edit('README.md')], 'verified', []],
  ['reading too late', [change, read, green], 'verified', [BLIND]],
  ['a new file, then edited', [patch('*** Add File: src/a.js'), change, green], 'verified', []],
  ['an unknown exit code', [read, change, unknown('npm test')], 'check_unknown', []],
  ['an unknown exit code after a failure', [read, red, change, unknown('npm test')], 'check_unknown', []],
  ['a failure', [read, change, red], 'check_failed', BOTH],
  ['a failure with no change', [red], 'check_failed', [FALSE_CLAIM]],
  ['a pass, then a failure', [read, change, green, red], 'check_failed', BOTH],
  ['red, then green', [read, red, change, green], 'verified', []],
  ['another kind of check passing', [read, red, change, passes('npm run lint')], 'check_failed', BOTH],
  ['a narrower run passing', [read, red, change, passes('npm test -- a.test.js')], 'check_failed', BOTH],
  ['a wider run passing', [read, fails('npx vitest run a.test.js'), change, green], 'verified', []],
  ['another suite passing', [read, change, red, passes('pytest')], 'check_failed', BOTH],
  ['another package passing', [read, change, red, passes('cd web && npm test')], 'check_failed', BOTH],
  ['another linter passing', [fails('eslint .'), passes('stylelint .')], 'check_failed', [FALSE_CLAIM]],
])('a claim of success after %s', (_, uses, phase, expected) => {
  const turn = play(...uses);
  expect([phaseOf(turn), codes(violationsIn(turn, true))]).toEqual([phase, expected]);
});

it('a failure that the agent owns up to is no violation, until it changes more', () => {
  expect(violationsIn(play(read, change, red), false)).toEqual([]);
  expect(codes(violationsIn(play(read, red, change), false))).toEqual([UNVERIFIED]);
});

it('a violation names its files and the observations that show it', () => {
  expect(violationsIn(play(read, change, green, edit('b.js')), false)).toEqual([
    { code: UNVERIFIED, message: 'Files changed (`b.js`), and no check ran afterwards.', evidence: ['o3'] },
  ]);
});

it('open violations follow the latest answer', () => {
  const answered = (turn, claims_success) => evolveTurn(turn, { type: 'turn_audited', claims_success });
  const claimed = answered(play(read, change, red), true);
  expect(codes(openViolations(claimed))).toEqual(BOTH);
  expect(openViolations(answered(claimed, false))).toEqual([]);
});

describe('a new prompt', () => {
  const [looked, changed] = observed([read, change]);

  it('keeps only inspection', () => {
    expect(openViolations(turnOf([prompt(), looked, changed, prompt()]))).toEqual([]);
    expect(codes(openViolations(turnOf([looked, prompt(), changed])))).toEqual([UNVERIFIED]);
    expect(codes(openViolations(turnOf([prompt(true), changed])))).toEqual([UNVERIFIED]);
  });

  it('begins the last turn', () => {
    expect(lastTurnIn([prompt(), looked, prompt(true), changed])).toEqual([prompt(true), changed]);
    expect(lastTurnIn([looked, changed])).toEqual([looked, changed]);
  });

  it("does not excuse its own turn by raising the last one's violations", () => {
    const raised = { type: 'violations_raised', via: 'prompt', violations: [{ code: UNVERIFIED }] };
    const turn = turnOf([prompt(true), raised, changed]);
    expect(codes(notYetRaised(turn, openViolations(turn)))).toEqual([UNVERIFIED]);
  });
});

it('a reminder is small and plain, whatever the files are called', () => {
  const edits = Array.from({ length: 50 }, (_, n) => edit(`${n}\n\x1b[2J\`${'😀'.repeat(300)}.js`));
  const text = reminder(violationsIn(play(...edits, red), true), 'stop');
  expect(text.split('\n')).toHaveLength(4);
  expect(text.length).toBeLessThan(2500);
  expect([text.includes('\x1b'), text.isWellFormed()]).toEqual([false, true]);
  expect(reminder([], 'prompt')).toBe('');
});

describe('in any turn', () => {
  const idle = [passes('echo npm test'), passes('npm test || true'), passes('pytest --help'), fails('sed -i x a.js')];
  const others = [edit('a.md'), passes('echo x >> b.js'), unknown('npm test'), fails('pytest a.py'), passes('tsc')];
  const turns = fc.array(fc.constantFrom(read, change, green, red, ...idle, ...others), { maxLength: 12 });
  const holds = (law) => () => fc.assert(fc.property(turns, fc.boolean(), law), { seed: 1, numRuns: 100 });
  const verdict = (observations, claims) => codes(violationsIn(turnOf(observations), claims));

  it(
    'a last edit is unverified',
    holds((uses, claims) => {
      expect(verdict(observed([...uses, change]), claims)).toContain(UNVERIFIED);
    }),
  );

  it(
    'what only looks like work changes nothing',
    holds((uses, claims) => {
      const real = uses.filter((use) => !idle.includes(use));
      expect(verdict(observed(uses), claims)).toEqual(verdict(observed(real), claims));
    }),
  );

  it(
    'strict privacy gives the same verdict',
    holds((uses, claims) => {
      expect(verdict(observed(uses, true), claims)).toEqual(verdict(observed(uses), claims));
    }),
  );

  it(
    'a second copy of the hook changes nothing, however late it writes',
    holds((uses) => {
      const once = observed(uses);
      const copies = once.map((it) => ({ ...it, id: `${it.id}b` })).reverse();
      expect(turnOf([...once, ...copies])).toEqual(turnOf(once));
    }),
  );

  it(
    'no code is raised twice, with a Stop after every call',
    holds((uses, claims) => {
      const raised = [];
      observed(uses).reduce((before, observation) => {
        const turn = evolveTurn(before, observation);
        const violations = notYetRaised(turn, violationsIn(turn, claims));
        raised.push(...codes(violations));
        return evolveTurn(turn, { type: 'violations_raised', via: 'stop', violations });
      }, turnOf([]));
      expect(raised).toEqual([...new Set(raised)]);
    }),
  );
});
