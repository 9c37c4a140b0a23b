import * as Effect from 'effect/Effect';
import type { AssayError } from '../../core/errors.ts';
import type { AgentRequest, AgentService, AgentTurn } from '../../services/agent.ts';
import type { RunnerService } from '../../services/runner.ts';
import { activityLine, agentProcess } from '../process/agent-process.ts';
import { diagnosticsOf, failureOfUnfinished } from '../process/event-stream.ts';
import { KeptOutput } from '../process/kept-output.ts';
import { checkClaude } from './check.ts';
import { printCommandLine, promptMessage, TURN_ENVIRONMENT } from './command-line.ts';
import { decodeEvent } from './events.ts';
import { failureOfResult } from './failures.ts';
import { activitiesOf, logEntriesOf } from './narration.ts';
import { advance, answerOf, STARTING } from './turn.ts';

/** Claude Code, through `claude --print`. */
export function claudeAgent(runner: RunnerService): AgentService {
  const run = (request: AgentRequest): Effect.Effect<AgentTurn, AssayError> =>
    Effect.gen(function* () {
      let state = STARTING;
      const kept = new KeptOutput();
      const ended = yield* runner.run({
        ...agentProcess(request, TURN_ENVIRONMENT),
        argv: printCommandLine(request),
        stdin: promptMessage(request.prompt),
        onLine: (line) => {
          const event = decodeEvent(line);
          if (!event) return Effect.void;
          state = advance(state, event);
          for (const entry of logEntriesOf(event, request.cwd)) kept.add(`${entry}\n`);
          return Effect.forEach(activitiesOf(event, request.cwd), (text) => request.onActivity(activityLine(text)));
        },
      });

      kept.add(diagnosticsOf(ended));
      const { result, started, usage } = state;
      const failure = result
        ? failureOfResult(state, result)
        : failureOfUnfinished('Claude Code', request, started, ended);
      return { answer: result && !failure ? answerOf(result) : null, failure, usage, log: kept.read().output };
    });

  return { check: (choice) => checkClaude(runner, choice), run };
}
