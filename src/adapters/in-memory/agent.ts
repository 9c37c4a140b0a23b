import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { type AgentFailure, NO_USAGE } from '../../core/work/agent-outcome.ts';
import { Agent, type AgentChoice, type AgentRequest, type AgentTurn } from '../../services/agent.ts';
import { Files } from '../../services/files.ts';
import { cutShortBy } from '../../services/race.ts';
import { agentFailure, agentUnavailable } from '../process/agent-process.ts';

/** Plays one turn. Calling `request.onActivity` shows that the agent is not idle. */
export type AgentScript = (request: AgentRequest) => Effect.Effect<Partial<AgentTurn>, never, Files>;

const EMPTY_TURN: AgentTurn = { answer: null, failure: null, usage: NO_USAGE, log: '' };

const play = (script: AgentScript, request: AgentRequest): Effect.Effect<AgentTurn, never, Files> =>
  Effect.gen(function* () {
    const { name, idleMs, timeoutMs } = request;
    const startMs = yield* Clock.currentTimeMillis;
    const deadlineMs = startMs + (timeoutMs ?? Infinity);
    let activeAtMs = startMs;

    const overrun: Effect.Effect<AgentFailure> = Effect.flatMap(Clock.currentTimeMillis, (nowMs) => {
      const dueMs = Math.min(deadlineMs, activeAtMs + idleMs);
      if (nowMs < dueMs) return Effect.delay(overrun, dueMs - nowMs);
      return Effect.succeed(
        dueMs === deadlineMs
          ? agentFailure('out_of_time', `The agent ${name} ran out of time.`)
          : agentFailure('idle', `The agent ${name} printed nothing for ${idleMs / 1000} s.`),
      );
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
