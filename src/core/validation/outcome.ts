import { formatDuration } from '../documents/duration.ts';
import type { ValidationResult } from '../work/records.ts';

export interface ProcessEnding {
  readonly ending: 'exited' | 'timed_out' | 'idle' | 'killed' | 'not_found';
  readonly exitCode: number | null;
  readonly signal: string | null;
}

export type ProcessOutcome = Pick<ValidationResult, 'status' | 'detail'>;

/** How a shell reports what became of its child. */
const SHELL_NOT_FOUND = 127;
const SHELL_SIGNALS: Readonly<Record<number, string>> = {
  134: 'SIGABRT',
  137: 'SIGKILL',
  139: 'SIGSEGV',
  143: 'SIGTERM',
};

/** A timeout, a missing program, a kill and a failure call for different remedies, so each has its own words. */
export function outcomeOf({ ending, exitCode, signal }: ProcessEnding, timeoutMs: number): ProcessOutcome {
  if (ending === 'timed_out' || ending === 'idle') {
    return { status: 'timed_out', detail: `timed out after ${formatDuration(timeoutMs)}` };
  }
  if (ending === 'not_found' || exitCode === SHELL_NOT_FOUND) {
    return { status: 'not_found', detail: 'could not start: a command or its folder was not found' };
  }
  const killer = ending === 'killed' ? signal : SHELL_SIGNALS[exitCode ?? 0];
  if (killer) return { status: 'killed', detail: `was killed by ${killer}` };
  return exitCode === 0
    ? { status: 'passed', detail: 'passed' }
    : { status: 'failed', detail: `failed with exit ${exitCode}` };
}
