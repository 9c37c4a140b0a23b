import type { AgentFailure } from '../../core/work/agent-outcome.ts';
import { agentFailure } from '../process/agent-process.ts';
import type { ClaudeResult } from './events.ts';
import type { TurnState } from './turn.ts';

type Kind = AgentFailure['kind'];

const MESSAGE_CHARACTERS = 2000;

/** The classes that say more than their HTTP status: low credit is a 400, and a missing key makes no request. */
const KIND_OF_CLASS: ReadonlyMap<string | null, Kind> = new Map([
  ['authentication_failed', 'login'],
  ['billing_error', 'quota'],
  ['rate_limit', 'overloaded'],
  ['invalid_request', 'bad_request'],
  ['max_output_tokens', 'crashed'],
]);

function kindOfStatus(status: number | null): Kind {
  if (status === null || status === 408) return 'network';
  if (status === 401 || status === 403) return 'login';
  if (status === 402) return 'quota';
  return status === 429 || status >= 500 ? 'overloaded' : 'bad_request';
}

function apiFailure({ errorClass, planLimit }: TurnState, status: number | null, message: string): AgentFailure {
  if (errorClass === 'rate_limit' && planLimit?.status === 'rejected') {
    return { kind: 'usage_limit', message, resets_at_ms: planLimit.resetsAt && planLimit.resetsAt * 1000 };
  }
  return agentFailure(KIND_OF_CLASS.get(errorClass) ?? kindOfStatus(status), message);
}

/**
 * What went wrong, or `null`. Neither `subtype` nor the exit status tells: an API failure reads `success`, and an
 * interrupted run exits 0. The result's text is quoted, never read.
 */
export function failureOfResult(state: TurnState, result: ClaudeResult): AgentFailure | null {
  const { terminal_reason: reason } = result;
  const message = (result.errors?.join(' ') || result.result || result.subtype).slice(0, MESSAGE_CHARACTERS);
  if (reason === 'hook_stopped') return agentFailure('crashed', 'A Claude Code hook stopped the turn.');
  if (reason?.startsWith('aborted')) return agentFailure('crashed', 'Claude Code was interrupted.');
  if (!result.is_error) {
    // A hook that blocks the prompt gives a success in which no model was asked.
    return result.num_turns === 0 ? agentFailure('bad_request', `Claude Code refused the prompt. ${message}`) : null;
  }
  if (result.startup_failure_reason) return agentFailure('bad_request', `Claude Code refused to start. ${message}`);
  if (reason === 'prompt_too_long') return agentFailure('context_overflow', message);
  if (reason === 'api_error') return apiFailure(state, result.api_error_status, message);
  return agentFailure('crashed', message);
}
