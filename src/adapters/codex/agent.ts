import * as path from 'node:path';
import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import type { AssayError } from '../../core/errors.ts';
import { NO_USAGE } from '../../core/work/agent-outcome.ts';
import type { AgentRequest, AgentService, AgentTurn } from '../../services/agent.ts';
import type { FilesService } from '../../services/files.ts';
import type { RunnerService } from '../../services/runner.ts';
import { activityLine, agentFailure, agentProcess } from '../process/agent-process.ts';
import type { Environment } from '../process/environment.ts';
import { diagnosticsOf, failureOfUnfinished } from '../process/event-stream.ts';
import { KeptOutput } from '../process/kept-output.ts';
import { checkCodex } from './check.ts';
import { execCommandLine } from './command-line.ts';
import { decodeEvent } from './events.ts';
import { classifyFailure } from './failures.ts';
import { activityOf, logEntryOf } from './narration.ts';
import { provesSandboxWorks, sandboxFault } from './sandbox.ts';
import { advance, STARTING } from './turn.ts';

/** Codex, through `codex exec --json`. */
export function codexAgent(env: Environment, runner: RunnerService, files: FilesService): AgentService {
  const run = (request: AgentRequest): Effect.Effect<AgentTurn, AssayError> =>
    Effect.gen(function* () {
      const schemaPath = path.join(request.exchange, 'answer.schema.json');
      if (request.answerSchema) yield* files.write(schemaPath, JSON.stringify(request.answerSchema));

      let state = STARTING;
      let sandboxWorks = false;
      const kept = new KeptOutput();
      const result = yield* runner.run({
        ...agentProcess(request),
        argv: execCommandLine(request, schemaPath),
        onLine: (line) => {
          const event = decodeEvent(line);
          if (!event) return Effect.void;
          state = advance(state, event);
          sandboxWorks ||= provesSandboxWorks(event);
          const entry = logEntryOf(event, request.cwd);
          if (entry) kept.add(`${entry}\n`);
          const activity = activityOf(event, request.cwd);
          return activity ? request.onActivity(activityLine(activity)) : Effect.void;
        },
      });

      kept.add(diagnosticsOf(result));
      const log = kept.read().output;
      if (state.stage === 'completed') {
        const { answer, usage } = state;
        const fault = sandboxWorks ? null : yield* sandboxFault(runner, request);
        return {
          usage,
          log,
          ...(fault ? { answer: null, failure: agentFailure('sandbox', fault) } : { answer, failure: null }),
        };
      }
      const failure =
        state.stage === 'failed'
          ? classifyFailure(state.message, yield* Clock.currentTimeMillis)
          : failureOfUnfinished('Codex', request, state.stage !== 'starting', result);
      return { answer: null, failure, usage: NO_USAGE, log };
    });

  return { check: (choice) => checkCodex(env, runner, files, choice), run };
}
