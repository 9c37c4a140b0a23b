import * as path from 'node:path';
import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { type AgentFailure, NO_USAGE } from '../../core/work/records.ts';
import { Agent, type AgentChoice, type AgentRequest, type AgentTurn } from '../../services/agent.ts';
import { Files } from '../../services/files.ts';
import { cutShortBy } from '../../services/race.ts';
import { type ProcessRequest, Runner, type RunResult } from '../../services/runner.ts';
import { Sandbox } from '../../services/sandbox.ts';
import { type Delivery, type Post, Webhook } from '../../services/webhook.ts';
import { agentUnavailable, outOfTime, wentIdle } from '../agents/process.ts';
import { KeptOutput, linesOf } from '../process/output.ts';

/** Plays one turn. Calling `request.onActivity` shows that the agent is not idle. */
export type AgentScript = (request: AgentRequest) => Effect.Effect<Partial<AgentTurn>, never, Files>;

const EMPTY_TURN: AgentTurn = { answer: null, failure: null, usage: NO_USAGE, log: '' };

const play = (script: AgentScript, request: AgentRequest): Effect.Effect<AgentTurn, never, Files> =>
  Effect.gen(function* () {
    const { idleMs, timeoutMs } = request;
    const startMs = yield* Clock.currentTimeMillis;
    const deadlineMs = startMs + (timeoutMs ?? Infinity);
    let activeAtMs = startMs;

    const overrun: Effect.Effect<AgentFailure> = Effect.flatMap(Clock.currentTimeMillis, (nowMs) => {
      const dueMs = Math.min(deadlineMs, activeAtMs + idleMs);
      if (nowMs < dueMs) return Effect.delay(overrun, dueMs - nowMs);
      return Effect.succeed(dueMs === deadlineMs ? outOfTime(request) : wentIdle(request));
    });
    const onActivity = (activity: string): Effect.Effect<void> =>
      Effect.flatMap(Clock.currentTimeMillis, (nowMs) => {
        activeAtMs = nowMs;
        return request.onActivity(activity);
      });

    const turn = yield* cutShortBy(
      script({ ...request, onActivity }),
      Effect.map(overrun, (failure) => ({ failure })),
    );
    return { ...EMPTY_TURN, ...turn };
  });

/** A scripted agent that starts no process. */
export const inMemoryAgent = (
  script: AgentScript,
  isAvailable: (choice: AgentChoice) => boolean = () => true,
): Layer.Layer<Agent, never, Files> =>
  Layer.effect(
    Agent,
    Effect.map(Files, (files) => ({
      check: (choice) =>
        isAvailable(choice)
          ? Effect.void
          : agentUnavailable(`The agent ${choice.name} is not available.`, 'Choose another agent.'),
      run: (request) => Effect.provideService(play(script, request), Files, files),
    })),
  );

/** Plays every program. `null` is one that is not installed. Output arrives when the program ends. */
export type Programs = (
  request: ProcessRequest,
) => Effect.Effect<{ readonly exitCode: number; readonly output?: string } | null, never, Files>;

type ProcessEnd = Pick<RunResult, 'ending' | 'exitCode' | 'signal' | 'output'>;

/** Resolves when the nearer of the request's two limits has passed. */
function overrun({ timeoutMs = Infinity, idleMs = Infinity }: ProcessRequest): Effect.Effect<ProcessEnd> {
  const ending = timeoutMs <= idleMs ? 'timed_out' : 'idle';
  return Effect.as(Effect.sleep(Math.min(timeoutMs, idleMs)), {
    ending,
    exitCode: null,
    signal: 'SIGTERM',
    output: '',
  });
}

const run = (programs: Programs, request: ProcessRequest): Effect.Effect<RunResult, never, Files> =>
  Effect.gen(function* () {
    const startMs = yield* Clock.currentTimeMillis;
    const program = Effect.map(
      programs(request),
      (ended): ProcessEnd =>
        ended
          ? { ending: 'exited', exitCode: ended.exitCode, signal: null, output: ended.output ?? '' }
          : { ending: 'not_found', exitCode: null, signal: null, output: `Cannot start ${request.argv[0]}\n` },
    );
    const end = yield* cutShortBy(program, overrun(request));
    const durationMs = (yield* Clock.currentTimeMillis) - startMs;
    if (request.onLine && end.ending === 'exited') {
      for (const line of linesOf(end.output)) yield* request.onLine(line);
    }
    const kept = new KeptOutput(request.keepBytes);
    kept.add(end.output);
    return { ...end, ...kept.read(), durationMs };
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

/** Starts nothing and so confines nothing. Each command goes to the runner as it is. */
export const inMemorySandbox: Layer.Layer<Sandbox> = Layer.succeed(Sandbox, {
  probe: Effect.succeed('in memory'),
  open: ({ access: { network, ports }, folder }) => {
    const places = { home: `${folder}/home`, tmp: `${folder}/tmp`, cache: `${folder}/cache` };
    const empty = { rules: [], links: [], copies: {}, env: {}, withheld: [], placeholders: [], kept: [] };
    const policy = { network, ports, ...places, ...empty, contents: { folders: [], files: {}, links: [] } };
    return Effect.map(Runner, ({ run }) => ({ policy, run, diagnose: () => Effect.succeed([]) }));
  },
});

/** Plays every server. One that times out takes the whole of the time allowed. */
export const inMemoryWebhook = (answer: (post: Post) => Delivery): Layer.Layer<Webhook> =>
  Layer.succeed(Webhook, {
    post: (post) =>
      Effect.tap(
        Effect.sync(() => answer(post)),
        (delivery) => (delivery === 'timed_out' ? Effect.sleep(post.timeoutMs) : Effect.void),
      ),
  });
