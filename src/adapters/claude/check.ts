import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { AssayError } from '../../core/errors.ts';
import type { AgentChoice } from '../../services/agent.ts';
import type { RunnerService, RunResult } from '../../services/runner.ts';
import { agentUnavailable, lastWords } from '../process/agent-process.ts';
import { claudeProgram, OLDEST_VERSION } from './command-line.ts';

const PROBE_TIMEOUT_MS = 30_000;
const VERSION = /^(\d+\.\d+\.\d+)\S* \(Claude Code\)/m;

const INSTALL_HINT =
  'Run `npm install -g @anthropic-ai/claude-code`, or set command under [agents.claude] in .assay/config.toml.';

/** Matches only when it is certain. A wrong refusal stops good work, while a missed one costs one failed turn. */
const decodeLoggedOut = Schema.decodeUnknownOption(
  Schema.parseJson(Schema.Struct({ loggedIn: Schema.Literal(false), apiProvider: Schema.Literal('firstParty') })),
);

function installationFault(program: string, { ending, exitCode, output }: RunResult): string | null {
  if (ending === 'not_found') return `Claude Code is not installed: ${program} was not found.`;
  if (exitCode !== 0) return `Claude Code does not start: \`${program} --version\` failed.${lastWords(output)}`;
  const version = VERSION.exec(output)?.[1];
  if (!version) return `\`${program} --version\` names no version of Claude Code.${lastWords(output)}`;
  return version.localeCompare(OLDEST_VERSION, 'en', { numeric: true }) < 0
    ? `Claude Code ${version} would read in any file that a prompt mentions. Assay needs ${OLDEST_VERSION} or newer.`
    : null;
}

export const checkClaude = (runner: RunnerService, choice: AgentChoice): Effect.Effect<void, AssayError> =>
  Effect.gen(function* () {
    const program = claudeProgram(choice);
    const probe = (...args: string[]): Effect.Effect<RunResult, AssayError> =>
      runner.run({ argv: [program, ...args], cwd: choice.cwd, owner: 'claude probe', timeoutMs: PROBE_TIMEOUT_MS });
    const fault = installationFault(program, yield* probe('--version'));
    if (fault) return yield* agentUnavailable(fault, INSTALL_HINT);
    // A profile's arguments may bring a login of their own, and the probe cannot take them.
    if (choice.profile?.args.length) return;
    if (Option.isSome(decodeLoggedOut((yield* probe('auth', 'status')).output))) {
      return yield* agentUnavailable(
        'Claude Code is not logged in.',
        'Run `claude auth login`, or set ANTHROPIC_API_KEY.',
      );
    }
  });
