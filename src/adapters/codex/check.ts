import * as path from 'node:path';
import * as Effect from 'effect/Effect';
import { parse } from 'smol-toml';
import type { AssayError } from '../../core/errors.ts';
import type { AgentChoice } from '../../services/agent.ts';
import type { FilesService } from '../../services/files.ts';
import type { RunnerService } from '../../services/runner.ts';
import { agentUnavailable, lastWords } from '../process/agent-process.ts';
import type { Environment } from '../process/environment.ts';
import { codexProgram, probeRequest } from './command-line.ts';
import { sandboxFault } from './sandbox.ts';

const CONFIG_LIMIT_BYTES = 1 << 20;

/** Whether a Codex configuration file may send requests elsewhere than to OpenAI. One that cannot be read may. */
const mayChooseProvider = (files: FilesService, file: string): Effect.Effect<boolean> =>
  files.read(file, CONFIG_LIMIT_BYTES).pipe(
    Effect.andThen((bytes) => Effect.try(() => parse(new TextDecoder().decode(bytes ?? undefined)))),
    Effect.map((config) => (config.model_provider ?? 'openai') !== 'openai' || 'profile' in config),
    Effect.orElseSucceed(() => true),
  );

export const codexHome = (env: Environment): string | undefined =>
  env.CODEX_HOME || (env.HOME && path.join(env.HOME, '.codex'));

/** True only when it is certain. A wrong refusal stops good work, while a missed one costs one failed request. */
function needsLogin(env: Environment, files: FilesService, choice: AgentChoice): Effect.Effect<boolean> {
  const home = codexHome(env);
  if (!home || env.CODEX_API_KEY || env.OPENAI_API_KEY) return Effect.succeed(false);
  const configs = [home, '.codex', '/etc/codex'].map((folder) => path.resolve(choice.cwd, folder, 'config.toml'));
  return Effect.negate(Effect.exists(configs, (file) => mayChooseProvider(files, file)));
}

export const checkCodex = (
  env: Environment,
  runner: RunnerService,
  files: FilesService,
  choice: AgentChoice,
): Effect.Effect<void, AssayError> =>
  Effect.gen(function* () {
    const program = codexProgram(choice);
    const version = yield* runner.run(probeRequest(choice, ['--version']));
    if (version.exitCode !== 0) {
      return yield* agentUnavailable(
        version.ending === 'not_found'
          ? `Codex is not installed: ${program} was not found.`
          : `Codex does not start: \`${program} --version\` failed.${lastWords(version.output)}`,
        'Run `npm install -g @openai/codex`, or set command under [agents.codex] in .assay/config.toml.',
      );
    }
    // A profile's arguments may choose another provider or sandbox, and the probes cannot take them.
    if (choice.profile?.args.length) return;
    if (yield* needsLogin(env, files, choice)) {
      const login = yield* runner.run(probeRequest(choice, ['login', 'status']));
      if (login.exitCode !== 0 && /^Not logged in/m.test(login.output)) {
        return yield* agentUnavailable('Codex is not logged in.', 'Run `codex login`, or set CODEX_API_KEY.');
      }
    }
    const fault = yield* sandboxFault(runner, choice);
    if (fault) {
      return yield* agentUnavailable(
        fault,
        'Make `codex sandbox -- true` succeed. On Linux it needs unprivileged user namespaces.',
      );
    }
  });
