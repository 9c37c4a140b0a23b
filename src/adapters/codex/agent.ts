import * as path from 'node:path';
import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import type { AssayError } from '../../core/errors.ts';
import { type AgentFailure, NO_USAGE } from '../../core/work/agent-outcome.ts';
import type { AgentRequest, AgentService, AgentTurn } from '../../services/agent.ts';
import type { FilesService } from '../../services/files.ts';
import type { RunnerService, RunResult } from '../../services/runner.ts';
import { activityLine, agentFailure, agentProcess, failureOfEnding, lastWords } from '../process/agent-process.ts';
import type { Environment } from '../process/environment.ts';
import { KeptOutput } from '../process/kept-output.ts';
import { linesOf } from '../process/whole-lines.ts';
import { checkCodex } from './check.ts';
import { execCommandLine } from './command-line.ts';
import { decodeEvent } from './events.ts';
import { classifyFailure } from './failures.ts';
import { activityOf, logEntryOf } from './narration.ts';
import { provesSandboxWorks, sandboxFault } from './sandbox.ts';
import { advance, STARTING, type TurnState } from './turn.ts';

/** Longer than any diagnostic, so such a line is the rest of an event that was cut. */
const DIAGNOSTIC_CHARACTERS = 4000;

/** What Codex printed beside its events: start-up errors, warnings and panics. */
const diagnosticsOf = ({ output }: RunResult): string =>
  linesOf(output)
    .filter((line) => !line.startsWith('{"') && line.length <= DIAGNOSTIC_CHARACTERS)
    .map((line) => `${line}\n`)
    .join('');

function failureOf(request: AgentRequest, state: TurnState, result: RunResult, nowMs: number): AgentFailure {
  if (state.stage === 'failed') return classifyFailure(state.message, nowMs);
  const diagnostics = diagnosticsOf(result);
  // It refused its arguments, its configuration or the prompt, and would again.
  if (state.stage === 'starting' && result.exitCode) {
    return agentFailure('bad_request', `Codex refused to start.${lastWords(diagnostics)}`);
  }
  return (
    failureOfEnding(request, result.ending === 'exited' ? { ...result, output: diagnostics } : result) ??
    agentFailure('crashed', 'Codex exited without finishing its turn.')
  );
}

/** Codex, through `codex exec --json`. */
export function codexAgent(env: Environment, runner: RunnerService, files: FilesService): AgentService {
  const run = (request: AgentRequest): Effect.Effect<AgentTurn, AssayError> =>
    Effect.gen(function* () {
      const schemaPath = path.join(request.exchange, 'answer.schema.json');
      yield* files.write(schemaPath, JSON.stringify(request.answerSchema));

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
      const failure = failureOf(request, state, result, yield* Clock.currentTimeMillis);
      return { answer: null, failure, usage: NO_USAGE, log };
    });

  return { check: (choice) => checkCodex(env, runner, files, choice), run };
}
