import assert from 'node:assert/strict';
import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import { Files } from '../../services/files.ts';
import { Project } from '../../services/project.ts';
import { type ProcessRequest, Runner, type RunResult } from '../../services/runner.ts';
import { type ConformanceCase, casesOf } from './case.ts';

type Services = Runner | Files | Project;
type Run = (argv: ReadonlyArray<string>, options?: Partial<ProcessRequest>) => Effect.Effect<RunResult, unknown>;

const runnerCase = casesOf<{ readonly run: Run; readonly cwd: string }, Services>(
  Effect.zipWith(Runner, Project, (runner, { checkout: cwd }) => ({
    cwd,
    run: (argv, options) => runner.run({ argv, cwd, owner: 'conformance', ...options }),
  })),
);

/**
 * Each case needs an empty `Project.checkout`, and the programs `echo`, `cat`, `false`, `printenv`, `seq`, `sleep` and
 * `touch`. There must be none named `absent`.
 */
export const runnerConformance: ReadonlyArray<ConformanceCase<Services>> = [
  runnerCase('passes arguments as they are, with no shell', function* ({ run }) {
    const { durationMs, ...result } = yield* run(['echo', '$HOME; *', 'naïve']);
    const output = '$HOME; * naïve\n';
    assert.deepEqual(result, { ending: 'exited', exitCode: 0, signal: null, output, truncated: false });
    assert.ok(Number.isInteger(durationMs) && durationMs >= 0);
  }),

  runnerCase('gives a failing status as data', function* ({ run }) {
    const { ending, exitCode } = yield* run(['false']);
    assert.deepEqual([ending, exitCode], ['exited', 1]);
  }),

  runnerCase('closes standard input after the text, or at once', function* ({ run }) {
    assert.equal((yield* run(['cat'], { stdin: 'héllo' })).output, 'héllo');
    assert.equal((yield* run(['cat'])).output, '');
  }),

  runnerCase('runs in the folder and with the variables that it is given', function* ({ run, cwd }) {
    assert.equal((yield* run(['printenv', 'COLOUR'], { env: { COLOUR: 'red' } })).output, 'red\n');
    yield* run(['touch', 'made']);
    assert.deepEqual(yield* (yield* Files).list(cwd), ['made']);
  }),

  runnerCase('keeps the head and the tail, and still delivers every line', function* ({ run }) {
    const lines: string[] = [];
    const onLine = (line: string) => Effect.sync(() => void lines.push(line));
    const { output, truncated } = yield* run(['seq', '30000'], { keepBytes: 24, onLine });
    assert.deepEqual([output, truncated], ['1\n2\n3\n4\n5\n6\n[168870 bytes left out]\n29999\n30000\n', true]);
    assert.equal(lines.length, 30000);
    assert.ok(lines.every((line, index) => line === String(index + 1)));
  }),

  runnerCase('delivers lines without their endings, and a last one that has none', function* ({ run }) {
    const lines: string[] = [];
    yield* run(['cat'], { stdin: 'a\r\n\nb', onLine: (line) => Effect.sync(() => void lines.push(line)) });
    assert.deepEqual(lines, ['a', '', 'b']);
  }),

  runnerCase('ends a program at the nearer of its limits', function* ({ run }) {
    const late = yield* run(['sleep', '600'], { timeoutMs: 20, idleMs: 60_000 });
    const silent = yield* run(['sleep', '600'], { timeoutMs: 60_000, idleMs: 20 });
    assert.deepEqual([late.ending, late.exitCode, late.signal], ['timed_out', null, 'SIGTERM']);
    assert.deepEqual([silent.ending, silent.exitCode, silent.signal], ['idle', null, 'SIGTERM']);
  }),

  runnerCase('can be interrupted, and leaves nothing to reap', function* ({ run }) {
    assert.ok(Option.isNone(yield* Effect.timeoutOption(run(['sleep', '600']), 20)));
    assert.equal(yield* (yield* Runner).reap('conformance'), 0);
  }),

  runnerCase('tells a program that is there from one that is not', function* ({ run, cwd }) {
    const { which } = yield* Runner;
    assert.match((yield* which('cat', cwd)) ?? '', /^\/.*\/cat$/);
    assert.equal(yield* which('absent', cwd), null);
    const { ending, exitCode, output } = yield* run(['absent']);
    assert.deepEqual([ending, exitCode], ['not_found', null]);
    assert.match(output, /^Cannot start absent/);
  }),
];
