import { posix } from 'node:path';
import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Runtime from 'effect/Runtime';
import * as Schema from 'effect/Schema';
import { activityLine, agentFailure } from '../adapters/agents/process.ts';
import { type AssayError, failure } from '../core/errors.ts';
import { Concern } from '../core/guards/verdict.ts';
import { describeParseError } from '../core/ledger/format.ts';
import type { AgentFailure, Usage } from '../core/work/records.ts';
import type { Guard, GuardContext } from '../engine/guards/guard.ts';
import type { AgentRequest, AgentService, AgentTurn } from '../services/agent.ts';
import { Git } from '../services/git.ts';
import { cutShortBy } from '../services/race.ts';
import { callAsync, settle } from './call.ts';

export interface AsyncAgentRequest extends Omit<AgentRequest, 'onActivity'> {
  /** Aborted when the run is stopped or the turn is out of time. */
  readonly signal: AbortSignal;
  /** Says what the agent is doing. A turn that says nothing for `idleMs` is ended. */
  readonly onActivity: (activity: string) => void;
}

export interface AsyncAgentReply {
  /** As `answerSchema` describes it: the object, or its JSON. */
  readonly answer?: object | string;
  readonly usage?: Partial<Usage>;
  readonly log?: string;
  /** For trouble that Assay should wait out, such as a usage limit. Throwing counts as `crashed`. */
  readonly failure?: Pick<AgentFailure, 'kind' | 'message'> & Partial<AgentFailure>;
}

const turnOf = ({ answer, usage, log = '', failure }: AsyncAgentReply = {}): AgentTurn => ({
  answer: typeof answer === 'string' ? answer : answer ? JSON.stringify(answer) : null,
  usage: {
    input_tokens: usage?.input_tokens ?? 0,
    cached_input_tokens: usage?.cached_input_tokens ?? 0,
    output_tokens: usage?.output_tokens ?? 0,
  },
  log,
  failure: failure ? { ...failure, resets_at_ms: failure.resets_at_ms ?? null } : null,
});

const failed = (kind: AgentFailure['kind'], message: string): AgentTurn =>
  turnOf({ failure: agentFailure(kind, message) });

/** Succeeds once the turn has passed one of its limits. */
const overdue = ({ name, idleMs, timeoutMs }: AgentRequest, activeAtMs: () => number): Effect.Effect<AgentTurn> =>
  Effect.gen(function* () {
    const endMs = (yield* Clock.currentTimeMillis) + (timeoutMs ?? Number.POSITIVE_INFINITY);
    for (;;) {
      const nowMs = yield* Clock.currentTimeMillis;
      const idleAtMs = activeAtMs() + idleMs;
      if (nowMs >= endMs) return failed('out_of_time', `The agent ${name} ran out of time.`);
      if (nowMs >= idleAtMs) return failed('idle', `The agent ${name} said nothing for ${idleMs / 1000} s.`);
      yield* Effect.sleep(Math.min(endMs, idleAtMs) - nowMs);
    }
  });

/** An agent from an async function that plays one turn. It is held to the same limits as any other. */
export const defineAgent = (
  // biome-ignore lint/suspicious/noConfusingVoidType: an executor need not answer, and `undefined` would refuse a function that has no `return`.
  play: (request: AsyncAgentRequest) => Promise<AsyncAgentReply | void>,
): AgentService => ({
  check: () => Effect.void,
  run: (request) =>
    Effect.gen(function* () {
      const [runtime, clock] = [yield* Effect.runtime(), yield* Effect.clock];
      let activeAtMs = clock.unsafeCurrentTimeMillis();
      const onActivity = (activity: string): void => {
        activeAtMs = clock.unsafeCurrentTimeMillis();
        Runtime.runFork(runtime, request.onActivity(activityLine(activity)));
      };
      const turn = callAsync(async (signal) => turnOf((await play({ ...request, signal, onActivity })) ?? {})).pipe(
        Effect.catchAll((thrown) => Effect.succeed(failed('crashed', `The agent ${request.name} threw ${thrown}`))),
      );
      return yield* cutShortBy(
        turn,
        overdue(request, () => activeAtMs),
      );
    }),
});

export interface AsyncGuardContext extends Omit<GuardContext, 'validate' | 'privacy'> {
  readonly signal: AbortSignal;
  /** A file's text, by its path from the project root, as committed. `null` if it is not there. */
  readonly read: (path: string, side?: 'candidate' | 'base') => Promise<string | null>;
}

const decodeConcerns = Schema.decodeUnknown(Schema.Array(Concern));

/** A guard from an async function that lists its concerns. If it throws, the run stops and nothing is recorded. */
export function defineGuard(
  name: string,
  check: (context: AsyncGuardContext) => Promise<ReadonlyArray<Concern>>,
): Guard {
  const broken = (how: string, hint: string): AssayError => failure('invalid_input', `The guard ${name} ${how}`, hint);
  return {
    name,
    check: ({ validate: _, privacy: _privacy, ...context }) =>
      Effect.gen(function* () {
        const [git, runtime] = [yield* Git, yield* Effect.runtime()];
        const read: AsyncGuardContext['read'] = async (path, side = 'candidate') => {
          const reading = git.read(context[side].tree, [posix.join(context.work.spec.directory, path)]);
          return settle(await Runtime.runPromiseExit(runtime, reading))[0] ?? null;
        };
        const listed = yield* Effect.mapError(
          callAsync((signal) => check({ ...context, signal, read })),
          (thrown) => broken(`threw ${thrown}`, 'Fix the guard, then run the work again.'),
        );
        const concerns = yield* Effect.mapError(decodeConcerns(listed), (error) =>
          broken(`gave no list of concerns (${describeParseError(error)}).`, 'Make each one with `concern`.'),
        );
        return { concerns };
      }),
  };
}
