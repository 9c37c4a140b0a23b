import { stripVTControlCharacters } from 'node:util';
import { type AssayError, failure } from '../../core/errors.ts';
import { killerOf } from '../../core/validation/outcome.ts';
import type { AgentFailure } from '../../core/work/records.ts';
import type { AgentRequest } from '../../services/agent.ts';
import type { ProcessRequest, RunResult } from '../../services/runner.ts';

const ACTIVITY_CHARACTERS = 160;
const TAIL_CHARACTERS = 500;

/** What every agent's process is given, whatever the program. */
export const agentProcess = (request: AgentRequest, env: ProcessRequest['env'] = {}): Omit<ProcessRequest, 'argv'> => ({
  cwd: request.cwd,
  env: { ASSAY_ROLE: request.role, ASSAY_WORK_ID: request.workId, ASSAY_FEATURE_ID: request.featureId ?? null, ...env },
  stdin: request.prompt,
  owner: request.workId,
  idleMs: request.idleMs,
  timeoutMs: request.timeoutMs ?? undefined,
});

export const agentUnavailable = (message: string, hint: string): AssayError =>
  failure('agent_unavailable', message, hint);

export const agentFailure = (kind: AgentFailure['kind'], message: string): AgentFailure => ({
  kind,
  message,
  resets_at_ms: null,
});

export const wentIdle = ({ name, idleMs }: AgentRequest): AgentFailure =>
  agentFailure('idle', `The agent ${name} printed nothing for ${idleMs / 1000} s.`);

export const outOfTime = ({ name }: AgentRequest): AgentFailure =>
  agentFailure('out_of_time', `The agent ${name} ran out of time.`);

const flatten = (text: string): string =>
  stripVTControlCharacters(text)
    .replace(/[\p{Cc}\s]+/gu, ' ')
    .trim();

/** An agent's text as one short line that is safe to show on a terminal. */
export function activityLine(text: string): string {
  const characters = [...flatten(text.slice(0, 10 * ACTIVITY_CHARACTERS))];
  const fits = characters.length <= ACTIVITY_CHARACTERS;
  return fits ? characters.join('') : `${characters.slice(0, ACTIVITY_CHARACTERS - 1).join('')}…`;
}

/** The end of what a program printed, on one line, to follow a sentence. */
export function outputTail(output: string): string {
  const words = flatten(output.trimEnd().slice(-TAIL_CHARACTERS));
  return words && ` It printed: ${words}`;
}

/** The failure that a process's ending amounts to, or `null` for exit status 0. Its output is quoted, never read. */
export function failureOfEnding(request: AgentRequest, result: RunResult): AgentFailure | null {
  const { ending, exitCode, output } = result;
  if (ending === 'not_found') return agentFailure('missing', output.trim());
  if (ending === 'idle') return wentIdle(request);
  if (ending === 'timed_out') return outOfTime(request);
  const killer = killerOf(result);
  if (killer) return agentFailure('crashed', `The agent ${request.name} was ended by ${killer}.${outputTail(output)}`);
  if (exitCode === 0) return null;
  return agentFailure('crashed', `The agent ${request.name} exited with status ${exitCode}.${outputTail(output)}`);
}
