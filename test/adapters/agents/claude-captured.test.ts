import { readFileSync } from 'node:fs';
import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { claudeAgent } from '../../../src/adapters/agents/claude.ts';
import { plainRequest } from '../../../src/testing/conformance/agent.ts';

const REQUEST = plainRequest({ name: 'claude', profile: null }, { checkout: '/repo', workspace: '/w' }, 'Do the work.');

/** What the real Claude Code printed against a scripted model, with its longer texts trimmed. */
const captured = (name) =>
  readFileSync(new URL(`../../captures/claude-code@2.1.358/${name}.jsonl`, import.meta.url), 'utf8')
    .trimEnd()
    .split('\n');

const exited = (exitCode, output) => ({ ending: 'exited', exitCode, signal: null, output });

function replay(lines, exitCode = 0) {
  const activities = [];
  const run = ({ onLine }) => Effect.as(Effect.forEach(lines, onLine), exited(exitCode, lines.join('\n')));
  const onActivity = (line) => Effect.sync(() => void activities.push(line));
  return { ...Effect.runSync(claudeAgent({ run }).run({ ...REQUEST, onActivity })), activities };
}

describe('a captured turn of Claude Code', () => {
  it.each([
    ['http-401', 1, 'login', /401/],
    ['http-429', 1, 'overloaded', /429/],
    ['http-529', 1, 'overloaded', /529/],
    ['cut-stream', 1, 'network', /ECONNRESET/],
    ['prompt-blocked', 0, 'bad_request', /blocked by hook/],
    ['resume-unknown', 1, 'bad_request', /No conversation found/],
    ['max-turns', 1, 'crashed', /maximum number of turns/],
    ['max-budget', 1, 'crashed', /maximum budget/],
    ['other-line-types', 1, 'crashed', /valid structured output/],
    ['sigint', 0, 'crashed', /interrupted/],
    ['sigterm', 143, 'crashed', /ended by SIGTERM/],
  ])('%s, with exit %i, fails as %s', (name, exitCode, kind, message) => {
    expect(replay(captured(name), exitCode)).toMatchObject({
      answer: null,
      failure: { kind, message: expect.stringMatching(message), resets_at_ms: null },
    });
  });

  it.each([
    ['structured-output', '{"verdict":"pass"}', []],
    ['structured-output-missing', '{"verdict":"pass"}', []],
    ['permission-denied', 'Done.', ['$ npm test']],
    ['background-two-results', 'Done.', ['$ ./w.sh w']],
    ['model-fallback', 'Done.', ['switching from claude-opus-5-6 to claude-opus-5-5']],
  ])('%s answers %s', (name, answer, activities) => {
    expect(replay(captured(name))).toMatchObject({ answer, failure: null, activities });
  });

  it.each([
    ['background-two-results', 3],
    ['resumed', 1],
    ['sigint', 1],
    ['http-429', 0],
  ])('%s is charged for %i responses', (name, count) => {
    expect(replay(captured(name)).usage).toEqual({
      input_tokens: 420 * count,
      cached_input_tokens: 300 * count,
      output_tokens: 10 * count,
    });
  });

  it('is charged for the response that broke a budget', () => {
    expect(replay(captured('max-budget')).usage.output_tokens).toBe(40_000);
  });

  it('tells of retries and of refused calls', () => {
    expect(replay(captured('http-429')).activities[0]).toBe('retrying the request, 1 of 2 (rate_limit)');
    expect(replay(captured('permission-denied')).log).toContain(
      '$ npm test\n  This command requires approval\n  [failed]',
    );
  });

  it('has no answer if it went on working after one, and was cut off', () => {
    const lines = captured('background-two-results').slice(0, -1);
    expect(replay(lines)).toMatchObject({ answer: null, failure: { kind: 'crashed' }, usage: { output_tokens: 20 } });
  });

  it('is not blamed on the request if a signal ends it before its first line', () => {
    expect(replay([], 143).failure.kind).toBe('crashed');
  });

  // Only a subscription gets this line, so it is written here and not captured.
  it.each([
    ['rejected', { kind: 'usage_limit', resets_at_ms: 1_900_000_000_000 }],
    ['allowed_warning', { kind: 'overloaded', resets_at_ms: null }],
  ])("reads a 429 by the plan's status, %s", (status, failure) => {
    const limit = JSON.stringify({ type: 'rate_limit_event', rate_limit_info: { status, resetsAt: 1_900_000_000 } });
    expect(replay([limit, ...captured('http-429')], 1).failure).toMatchObject(failure);
  });
});

describe('the version of Claude Code', () => {
  it.each([
    ['2.1.99 (Claude Code)', /2\.1\.248 or newer/],
    ['2.1.248 (Claude Code)', /^accepted$/],
    ['2.10.0 (Claude Code)', /^accepted$/],
    ['something else 9.9.9', /names no version/],
  ])('is judged from "%s"', (output, verdict) => {
    const check = claudeAgent({ run: () => Effect.succeed(exited(0, output)) }).check(REQUEST);
    const said = Effect.match(check, { onFailure: ({ message }) => message, onSuccess: () => 'accepted' });
    expect(Effect.runSync(said)).toMatch(verdict);
  });
});
