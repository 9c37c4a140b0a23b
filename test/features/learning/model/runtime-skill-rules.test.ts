import { describe, expect, it } from 'vitest';
import { runsInTurn } from '../../../../src/features/learning/model/check-runs.ts';
import { feedbackFrom } from '../../../../src/features/learning/model/injection.ts';
import { isFit } from '../../../../src/features/learning/model/recipes.ts';
import { turnsIn } from '../../../../src/features/sessions/model/trace/turns.ts';
import { edits, fails, hashed, NOON, prompt, session, stops } from '../../sessions/fixtures/trace-story.ts';
import { answers, given, lastTurn, observed, runs } from '../fixtures/runtime-skill-story.ts';

describe('the checks of a turn', () => {
  const left = (...observations) =>
    runsInTurn(lastTurn('s', prompt('Fix it'), ...observations)).map(
      ({ command, outcome }) => `${command}: ${outcome}`,
    );

  it.each([
    ['npx vitest run -t "adds two"', ['npx vitest run -t "adds two"']],
    ['CI=1 uv run pytest -q 2>&1', ['CI=1 uv run pytest -q']],
    ['npm run build && npm test', ['npm run build', 'npm test']],
    ['cd /app && npm test', ['npm test']],
    ['cd "/app/web ui" && npm test', ["cd 'web ui' && npm test"]],
    ['./judge', ['./judge']],
    ['npm test | tail -20', ['npm test']],
    ['npm test && git commit -m x', ['npm test']],
    ['cd /elsewhere && npm test', []],
    ['source venv/bin/activate && pytest', []],
    ['export A=1; npm test', []],
    ['npm test || true', []],
    ['npm test > out.log', []],
    ['pytest /tmp/test_a.py', []],
    ['pytest $FILES', []],
    ['npx eslint --fix .', []],
  ])('%s gives %j', (line, commands) => {
    const passed = runs(line, 'succeeded', 'Tests  3 passed (3)');
    expect(left(edits(), passed, stops())).toEqual(commands.map((each) => `${each}: passed`));
  });

  it('count only after a change, with a known outcome and a whole command', () => {
    const check = runs('npm test');
    const hidden = { ...check, call: { ...check.call, subject: hashed(8) } };
    const cut = { ...check, call: { ...check.call, subject: { ...check.call.subject, chars: 2000 } } };
    expect(left(check, edits(), runs('npm test', 'unknown'), hidden, cut, stops())).toEqual([]);
  });

  it('are judged by how they were left', () => {
    const failed = runs('npm test', 'failed');
    expect(left(edits(), failed, edits(), runs('npm test'), stops())).toEqual(['npm test: passed']);
    expect(left(edits(), runs('npm test'), edits(), failed, stops())).toEqual(['npm test: failed']);
    expect(left(edits(), failed, fails('interrupted'))).toEqual([]);
  });

  it.each(['TOKEN=[redacted] npm test', 'npm test -- s3cr3t-value', 'git reset --hard && make', 'make\nmake test'])(
    'do not make a recipe of %j',
    (command) => expect(isFit({ command }, ['s3cr3t-value'])).toBe(false),
  );
});

describe('feedback', () => {
  const ADVISED = [prompt('Fix sum'), given({ kind: 'memory', id: 'm1' }), stops()];
  const read = (words) => feedbackFrom(lastTurn('s', ADVISED, answers(words)));

  it.each([
    ['Thanks, that works', ['all positive']],
    ["That's wrong, the memory leak is still there", ['strategy negative']],
    ['That memory is outdated', ['memory negative']],
    ['The approach was good, but the test command is wrong', ['strategy positive', 'recipe negative']],
    ["That persona wasn't helpful", ['seed negative']],
    ['这条记忆过时了', ['memory negative']],
    ['Now add a caching strategy', []],
    ['Use the right test command', []],
    ['Is that memory wrong?', []],
  ])('%j is %j', (words, expected) => {
    const feedback = read(words);
    expect(feedback?.opinions.map(({ target, outcome }) => `${target} ${outcome}`) ?? []).toEqual(expected);
    expect(feedback?.unclear ?? null).toBe(null);
  });

  it('that names no part counts once for an injection', () => {
    const ratings = [{ outcome: 'negative', target: 'strategy', origin: 'turn:1' }];
    const blamed = [prompt('Fix sum'), { ...given({ kind: 'seed', id: 's1' }), ratings }, stops()];
    expect(feedbackFrom(lastTurn('s', blamed, answers('Still failing')))).toBe(null);
  });

  it('is unclear where one clause holds two verdicts', () => {
    const words = 'That memory was right and the recipe wrong';
    expect(read(words)).toMatchObject({ opinions: [], unclear: words });
  });

  it('reaches the turn before at any time, and an earlier one only soon', () => {
    const judged = (minutes, ...between) => {
      const earlier = observed('s', ADVISED, ...between);
      const later = session('s', [answers('Thanks'), given({ kind: 'memory', id: 'm2' })], {
        fromMs: NOON + minutes * 60_000,
      });
      return feedbackFrom(turnsIn([...earlier, ...later], NOON)[0])?.injection.basis[0].id;
    };
    const bare = [prompt('Go on'), stops()];
    expect([judged(600), judged(5, bare), judged(15, bare)]).toEqual(['m1', 'm1', undefined]);
  });
});
