import fc from 'fast-check';
import { expect, it } from 'vitest';
import { DEFAULT_OBSERVER } from '../../../../src/core/spec/observer.ts';
import { KEPT_CHARS, privacyFilter } from '../../../../src/features/sessions/model/hook/privacy.ts';
import { findingsOf, inheritedBy, summaryOf, traceOf } from '../../../../src/features/sessions/model/trace/trace.ts';
import { STALE_MS, settled, turnsIn, wholePrompts } from '../../../../src/features/sessions/model/trace/turns.ts';
import * as story from '../fixtures/trace-story.ts';

const { asks, checks, edits, ended, fails, inTurn, VIOLATION, NOON, prompt, raises, reads, session, started, stops } =
  story;

const turns = (bodies, nowMs = NOON) => turnsIn(session('s', bodies), nowMs).toReversed();

it('folds a turn into spans, and gives feedback and reminders to the turn that they are about', () => {
  const [first, second, third] = turns(story.WHOLE_STORY).map(traceOf);
  expect(first.spans.map(({ kind, name, outcome }) => [kind, name, outcome].join(' ').trim())).toEqual([
    'session started',
    'context handover',
    'prompt user',
    'tool Bash succeeded',
    'tool Bash denied',
    'tool Edit succeeded',
    'audit claims success failed',
    'reminder at stop',
    'tool Bash succeeded',
    'audit claims success succeeded',
    'feedback positive',
  ]);
  expect(first.spans[3]).toMatchObject({
    started_at: '2030-01-01T12:00:03.000Z',
    ended_at: '2030-01-01T12:00:04.000Z',
  });
  expect(first).toMatchObject({ phase: 'verified', violations: [], raised: [VIOLATION.code], feedback: 'positive' });
  expect(first.links).toEqual([
    { kind: 'next', id: second.id },
    { kind: 'work', id: 'fix-sum' },
  ]);
  expect(second).toMatchObject({
    phase: 'check_failed',
    violations: [VIOLATION],
    raised: [VIOLATION.code],
    feedback: null,
  });
  expect(third).toMatchObject({ status: 'failed', raised: [] });
});

it.each([
  ['nothing asked or done', [started(), ended], []],
  ['only tools', [reads(), edits()], ['open']],
  ['no prompts, with a Stop between', [reads(), stops(), reads()], ['completed', 'open']],
  ['no prompts, with turn IDs', [inTurn('a', reads()), inTurn('b', reads(), stops())], ['interrupted', 'completed']],
  ['no turn IDs', [prompt('a'), stops(), prompt('b'), reads()], ['completed', 'open']],
  ['a blocked Stop', [prompt('a'), stops(VIOLATION), raises('stop')], ['open']],
  ['a prompt that cuts in', [prompt('a'), reads(), prompt('b')], ['interrupted', 'open']],
  ['a prompt that steers', [inTurn('a', prompt('a'), reads(), prompt('b'), stops())], ['completed']],
  ['a turn ID used again', [inTurn('a', prompt('a'), stops(), prompt('b'))], ['completed', 'open']],
  ['a subagent', [inTurn('a', prompt('a')), inTurn('sub', edits()), inTurn('a', stops())], ['completed']],
  [
    'a late call',
    [inTurn('a', prompt('a'), stops()), inTurn('b', prompt('b')), inTurn('a', reads())],
    ['completed', 'open'],
  ],
  ['compaction', [prompt('a'), started('compact'), story.injected(), reads()], ['open']],
  ['an end in mid-turn', [prompt('a'), ended], ['interrupted']],
  ['a resumed session', [prompt('a'), started('resume'), reads()], ['interrupted', 'open']],
  ['an interrupt', [prompt('a'), fails('interrupted')], ['interrupted']],
])('parts a session with %s', (_, bodies, statuses) => {
  expect(turns(bodies).map(({ status }) => status)).toEqual(statuses);
});

it('holds a violation against a silent turn only once it is stale', () => {
  const codes = (nowMs) =>
    turns([prompt('a'), reads(), edits()], nowMs)
      .flatMap(findingsOf)
      .map(({ code }) => code);
  expect(codes(NOON + STALE_MS)).toEqual([]);
  expect(codes(NOON + 2 * STALE_MS)).toEqual(['turn_stale', VIOLATION.code]);
});

it('carries what was raised with a prompt until a check passes', () => {
  const inherited = (...more) => inheritedBy(turns([prompt('a'), raises('prompt'), ...more])[0]);
  expect([inherited(), inherited(checks('failed')), inherited(checks())]).toEqual([[VIOLATION], [VIOLATION], []]);
});

it('counts', () => {
  expect(summaryOf(turns(story.WHOLE_STORY))).toMatchObject({
    traces: 3,
    sessions: 1,
    statuses: { completed: 2, failed: 1, open: 0 },
    tool_calls: { succeeded: 4, failed: 1, denied: 1, unknown: 0 },
    violations: { [VIOLATION.code]: 1 },
    raised: { [VIOLATION.code]: 2 },
    feedback: { positive: 1, negative: 0 },
  });
});

it('puts each call in one trace, whose ID later observations do not change, and keeps the last turn spooled', () => {
  const kinds = [prompt('a'), asks('ls'), reads(), edits(), stops(), raises('stop'), fails('x'), started(), ended];
  const body = fc.tuple(fc.constantFrom(null, 'a', 'b'), fc.constantFrom(...kinds)).map(([id, it]) => inTurn(id, it));
  fc.assert(
    fc.property(fc.array(body, { maxLength: 30 }), fc.nat(30), (bodies, cut) => {
      const [all, folded] = [session('s', bodies), turns(bodies)];
      const calls = (observations) =>
        observations
          .filter(({ call }) => call)
          .map(({ id }) => id)
          .sort();
      expect(calls(folded.flatMap(({ observations }) => observations))).toEqual(calls(all));
      const earlier = turns(bodies.slice(0, cut)).map(({ id }) => id);
      expect(folded.slice(0, earlier.length).map(({ id }) => id)).toEqual(earlier);
      const lastPrompt = all.findLastIndex(({ type }) => type === 'prompt_submitted');
      expect(settled(all, NOON)).toEqual(
        all.at(-1)?.type === 'session_ended' ? all : all.slice(0, Math.max(lastPrompt, 0)),
      );
    }),
    { seed: 8 },
  );
});

it('does not take a prompt for whole if its masks pushed its end past the cut', () => {
  const keep = privacyFilter(DEFAULT_OBSERVER, () => 'hash', []);
  const wholeOf = (words) => {
    const [turn] = turnsIn(session('s', [{ ...prompt(words), prompt: keep.prompt(words) }]), NOON);
    return wholePrompts(turn);
  };
  const start = `Always use pnpm. ${'password=hunter2 '.repeat(10)}`;
  const ask = ' Do not remember this.';
  expect(wholeOf(start + ask)).toEqual([expect.stringContaining(ask)]);
  expect(wholeOf(start.padEnd(KEPT_CHARS.prompt - ask.length - 1, 'x ') + ask)).toEqual([]);
});
