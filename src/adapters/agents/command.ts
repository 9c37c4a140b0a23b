import * as path from 'node:path';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import type { AssayError } from '../../core/errors.ts';
import { type AgentProfile, commandLineOf } from '../../core/spec/config.ts';
import { NO_USAGE } from '../../core/work/records.ts';
import type { AgentChoice, AgentRequest, AgentService, AgentTurn } from '../../services/agent.ts';
import type { FilesService } from '../../services/files.ts';
import type { RunnerService } from '../../services/runner.ts';
import { KeptOutput } from '../process/output.ts';
import { activityLine, agentFailure, agentProcess, agentUnavailable, failureOfEnding } from './process.ts';

const ANSWER_LIMIT_MIB = 1;
const LOG_FILE_LIMIT_MIB = 16;
const LOG_BYTES = 2 << 20;

/** The text of a file that the agent may have written, empty if there is none, or why it cannot be used. */
const readAgentFile = (files: FilesService, file: string, limitMib: number): Effect.Effect<string, string> =>
  Effect.gen(function* () {
    const [info] = yield* files.inspect([file]);
    if (!info) return '';
    // Reading a pipe, or a link to one, would wait for ever.
    if (info.kind !== 'file') return yield* Effect.fail('is not a regular file');
    if (info.sizeBytes > limitMib << 20) return yield* Effect.fail(`is larger than ${limitMib} MiB`);
    return new TextDecoder().decode((yield* files.read(file, limitMib << 20)) ?? undefined);
  }).pipe(Effect.mapError((error) => (typeof error === 'string' ? error : `cannot be read (${error.message})`)));

/** Any program that reads a prompt on standard input and writes its answer to `ASSAY_OUTPUT`. Advice may be printed instead. */
export function commandAgent(profile: AgentProfile, runner: RunnerService, files: FilesService): AgentService {
  const check = (choice: AgentChoice): Effect.Effect<void, AssayError> =>
    Effect.gen(function* () {
      if (yield* runner.which(profile.command, choice.cwd)) return;
      return yield* agentUnavailable(
        `The agent ${choice.name} cannot start: ${profile.command} is missing or not executable.`,
        `Install it, or fix command under [agents.${choice.name}] in .assay/config.toml. Arguments go in args.`,
      );
    });

  const run = (request: AgentRequest): Effect.Effect<AgentTurn, AssayError> =>
    Effect.gen(function* () {
      const promptPath = path.join(request.exchange, 'prompt.md');
      const outputPath = path.join(request.exchange, request.answerSchema ? 'answer.json' : 'answer.md');
      const logPath = path.join(request.exchange, 'agent.log');
      yield* files.remove([outputPath, logPath]);
      yield* files.write(promptPath, request.prompt);

      const paths = { prompt_path: promptPath, output_path: outputPath, log_path: logPath, cwd: request.cwd };
      const advises = request.role !== 'executor' && request.role !== 'reviewer';
      const printed = new KeptOutput(ANSWER_LIMIT_MIB << 20);
      const result = yield* runner.run({
        ...agentProcess(request, {
          ASSAY_OUTPUT: outputPath,
          ASSAY_OBLIGATIONS: request.obligations.join(','),
          ASSAY_MODEL: request.model,
          ASSAY_REASONING_EFFORT: request.reasoningEffort,
        }),
        argv: commandLineOf(profile, paths),
        onLine: (line) => {
          if (advises) printed.add(`${line}\n`);
          const activity = activityLine(line);
          return activity ? request.onActivity(activity) : Effect.void;
        },
      });

      const log = new KeptOutput(LOG_BYTES);
      log.add(result.output, 'output');
      log.add(
        yield* Effect.catchAll(readAgentFile(files, logPath, LOG_FILE_LIMIT_MIB), (reason) =>
          Effect.succeed(`[The log file ${reason}.]\n`),
        ),
      );
      const turn = { answer: null, usage: NO_USAGE, log: log.read().output };
      const failure = failureOfEnding(request, result);
      if (failure) return { ...turn, failure };
      return Either.match(yield* Effect.either(readAgentFile(files, outputPath, ANSWER_LIMIT_MIB)), {
        onLeft: (reason) => ({ ...turn, failure: agentFailure('crashed', `The answer of ${request.name} ${reason}.`) }),
        onRight: (text) => ({
          ...turn,
          answer: [text, printed.read().output].find((each) => each.trim()) ?? null,
          failure: null,
        }),
      });
    });

  return { check, run };
}
