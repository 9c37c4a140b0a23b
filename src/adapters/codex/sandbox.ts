import * as Effect from 'effect/Effect';
import type { AssayError } from '../../core/errors.ts';
import type { AgentChoice } from '../../services/agent.ts';
import type { RunnerService } from '../../services/runner.ts';
import { lastWords } from '../process/agent-process.ts';
import { probeRequest } from './command-line.ts';
import type { CodexEvent } from './events.ts';

/** A Codex that does not know the probe's arguments says nothing about its sandbox. */
const USAGE_ERROR_STATUS = 2;

export const provesSandboxWorks = (event: CodexEvent): boolean =>
  event.type === 'item.completed' &&
  ((event.item.type === 'command_execution' && event.item.exit_code === 0) ||
    (event.item.type === 'file_change' && event.item.status === 'completed'));

/**
 * Why Codex's sandbox can run nothing, or `null` if it can. Only a probe tells: Codex leaves such commands out of its
 * events and exits 0, and what the agent says about them is not evidence.
 */
export const sandboxFault = (runner: RunnerService, choice: AgentChoice): Effect.Effect<string | null, AssayError> =>
  Effect.map(runner.run(probeRequest(choice, ['sandbox', '-P', ':read-only', '--', 'true'])), ({ exitCode, output }) =>
    exitCode && exitCode !== USAGE_ERROR_STATUS ? `Codex's sandbox cannot run a command.${lastWords(output)}` : null,
  );
