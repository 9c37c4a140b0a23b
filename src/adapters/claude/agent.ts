import * as Effect from 'effect/Effect';
import type { AssayError } from '../../core/errors.ts';
import { addUsage } from '../../core/work/agent-outcome.ts';
import type { AgentRequest, AgentService, AgentTurn } from '../../services/agent.ts';
import type { RunnerService } from '../../services/runner.ts';
import { type Dialect, followTurn } from '../agent-events.ts';
import { agentProcess } from '../process/agent-process.ts';
import { failureOfUnfinished } from '../process/event-stream.ts';
import { checkClaude } from './check.ts';
import { printCommandLine, promptMessage, TURN_ENVIRONMENT } from './command-line.ts';
import { type ClaudeEvent, decodeEvent } from './events.ts';
import { failureOfResult } from './failures.ts';
import { activitiesOf, logEntriesOf } from './narration.ts';
import { advance, answerOf, STARTING, type TurnState } from './turn.ts';

const STREAM_JSON: Dialect<ClaudeEvent, TurnState> = {
  decode: decodeEvent,
  starting: STARTING,
  advance,
  logEntries: logEntriesOf,
  activities: activitiesOf,
};

/** Claude Code, through `claude --print`. */
export function claudeAgent(runner: RunnerService): AgentService {
  const run = (request: AgentRequest): Effect.Effect<AgentTurn, AssayError> =>
    Effect.gen(function* () {
      const launch = {
        ...agentProcess(request, TURN_ENVIRONMENT),
        argv: printCommandLine(request),
        stdin: promptMessage(request.prompt),
      };
      const { state, ended, log } = yield* followTurn(runner, request, launch, STREAM_JSON);
      const { result, started } = state;
      const usage = addUsage(state.usage, state.unreported);
      const failure = result
        ? failureOfResult(state, result)
        : failureOfUnfinished('Claude Code', request, started, ended);
      return { answer: result && !failure ? answerOf(result) : null, failure, usage, log };
    });

  return { check: (choice) => checkClaude(runner, choice), run };
}
