import * as path from 'node:path';
import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { Files } from '../../services/files.ts';
import { cutShortBy } from '../../services/race.ts';
import { Runner, type RunRequest, type RunResult } from '../../services/runner.ts';
import { KeptOutput } from '../process/kept-output.ts';
import { linesOf } from '../process/whole-lines.ts';

/** Plays every program. `null` is one that is not installed. Output arrives when the program ends. */
export type Programs = (
  request: RunRequest,
) => Effect.Effect<{ readonly exitCode: number; readonly output?: string } | null, never, Files>;

type Outcome = Pick<RunResult, 'ending' | 'exitCode' | 'signal' | 'output'>;

/** Resolves when the nearer of the request's two limits has passed. */
function overrun({ timeoutMs = Infinity, idleMs = Infinity }: RunRequest): Effect.Effect<Outcome> {
  const ending = timeoutMs <= idleMs ? 'timed_out' : 'idle';
  return Effect.as(Effect.sleep(Math.min(timeoutMs, idleMs)), {
    ending,
    exitCode: null,
    signal: 'SIGTERM',
    output: '',
  });
}

const run = (programs: Programs, request: RunRequest): Effect.Effect<RunResult, never, Files> =>
  Effect.gen(function* () {
    const startMs = yield* Clock.currentTimeMillis;
    const program = Effect.map(
      programs(request),
      (ended): Outcome =>
        ended
          ? { ending: 'exited', exitCode: ended.exitCode, signal: null, output: ended.output ?? '' }
          : { ending: 'not_found', exitCode: null, signal: null, output: `Cannot start ${request.argv[0]}\n` },
    );
    const outcome = yield* cutShortBy(program, overrun(request));
    const durationMs = (yield* Clock.currentTimeMillis) - startMs;
    if (request.onLine && outcome.ending === 'exited') {
      for (const line of linesOf(outcome.output)) yield* request.onLine(line);
    }
    const kept = new KeptOutput(request.keepBytes);
    kept.add(outcome.output);
    return { ...outcome, ...kept.read(), durationMs };
  });

/** A runner that starts no process. `which` asks `isInstalled`, since playing a program may change files. */
export const inMemoryRunner = (
  programs: Programs,
  isInstalled: (program: string) => boolean = () => true,
): Layer.Layer<Runner, never, Files> =>
  Layer.effect(
    Runner,
    Effect.map(Files, (files) => ({
      run: (request) => Effect.provideService(run(programs, request), Files, files),
      which: (program, cwd) =>
        Effect.sync(() => (isInstalled(program) ? path.resolve(program.includes('/') ? cwd : '/bin', program) : null)),
      reap: () => Effect.succeed(0),
    })),
  );
