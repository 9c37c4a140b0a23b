import * as path from 'node:path';
import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import type { AssayError } from '../../core/errors.ts';
import { NO_USAGE } from '../../core/work/agent-outcome.ts';
import type { AgentRequest, AgentService, AgentTurn } from '../../services/agent.ts';
import type { FilesService } from '../../services/files.ts';
import type { RunnerService } from '../../services/runner.ts';
import { type Dialect, followTurn } from '../agent-events.ts';
import { agentFailure, agentProcess } from '../process/agent-process.ts';
import type { Environment } from '../process/environment.ts';
import { failureOfUnfinished } from '../process/event-stream.ts';
import { checkCodex, codexHome } from './check.ts';
import { execCommandLine } from './command-line.ts';
import { type CodexEvent, decodeEvent } from './events.ts';
import { classifyFailure } from './failures.ts';
import { activityOf, logEntryOf } from './narration.ts';
import { recordedUsage } from './rollout.ts';
import { provesSandboxWorks, sandboxFault } from './sandbox.ts';
import { advance, STARTING, type TurnState } from './turn.ts';

interface Seen {
  readonly turn: TurnState;
  readonly thread: string | null;
  readonly sandboxWorks: boolean;
}

const EXEC_JSON: Dialect<CodexEvent, Seen> = {
  decode: decodeEvent,
  starting: { turn: STARTING, thread: null, sandboxWorks: false },
  advance: ({ turn, thread, sandboxWorks }, event) => ({
    turn: advance(turn, event),
    thread: event.type === 'thread.started' ? event.thread_id : thread,
    sandboxWorks: sandboxWorks || provesSandboxWorks(event),
  }),
  logEntries: (event, cwd) => [logEntryOf(event, cwd) || []].flat(),
  activities: (event, cwd) => [activityOf(event, cwd) || []].flat(),
};

/** Codex, through `codex exec --json`. */
export function codexAgent(env: Environment, runner: RunnerService, files: FilesService): AgentService {
  const run = (request: AgentRequest): Effect.Effect<AgentTurn, AssayError> =>
    Effect.gen(function* () {
      const schemaPath = path.join(request.exchange, 'answer.schema.json');
      if (request.answerSchema) yield* files.write(schemaPath, JSON.stringify(request.answerSchema));

      const launch = { ...agentProcess(request), argv: execCommandLine(request, schemaPath) };
      const startMs = yield* Clock.currentTimeMillis;
      const { state, ended, log } = yield* followTurn(runner, request, launch, EXEC_JSON);
      const { turn, thread, sandboxWorks } = state;
      if (turn.stage === 'completed') {
        const { usage } = turn;
        const answer = turn.answer ?? '';
        const fault = sandboxWorks ? null : yield* sandboxFault(runner, request);
        return {
          usage,
          log,
          ...(fault ? { answer: null, failure: agentFailure('sandbox', fault) } : { answer, failure: null }),
        };
      }
      const failure =
        turn.stage === 'failed'
          ? classifyFailure(turn.message, yield* Clock.currentTimeMillis)
          : failureOfUnfinished('Codex', request, turn.stage !== 'starting', ended);
      const home = codexHome(env);
      const usage = home && thread ? yield* recordedUsage(files, home, thread, startMs) : NO_USAGE;
      return { answer: null, failure, usage, log };
    });

  return { check: (choice) => checkCodex(env, runner, files, choice), run };
}
