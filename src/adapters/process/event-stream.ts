import type { AgentFailure } from '../../core/work/agent-outcome.ts';
import type { AgentRequest } from '../../services/agent.ts';
import type { RunResult } from '../../services/runner.ts';
import { agentFailure, failureOfEnding, lastWords } from './agent-process.ts';
import { KeptOutput } from './kept-output.ts';
import { linesOf } from './whole-lines.ts';

/** Longer than any diagnostic, so such a line is the rest of an event that was cut. */
const DIAGNOSTIC_CHARACTERS = 4000;
const COMMAND_OUTPUT_BYTES = 8 << 10;
/** A program that handles a signal exits with this plus the signal's number. */
const SIGNALLED_STATUS = 128;

/** What an agent that reports in JSON lines printed beside them: start-up errors, warnings and panics. */
export const diagnosticsOf = ({ output }: RunResult): string =>
  linesOf(output)
    .filter((line) => !line.startsWith('{"') && line.length <= DIAGNOSTIC_CHARACTERS)
    .map((line) => `${line}\n`)
    .join('');

/** The failure of an agent whose events stop short of the turn's end. `product` is its name in a sentence. */
export function failureOfUnfinished(
  product: string,
  request: AgentRequest,
  started: boolean,
  result: RunResult,
): AgentFailure {
  const diagnostics = diagnosticsOf(result);
  // It refused its arguments, its configuration or the prompt, and would again.
  if (!started && result.exitCode && result.exitCode < SIGNALLED_STATUS) {
    return agentFailure('bad_request', `${product} refused to start.${lastWords(diagnostics)}`);
  }
  return (
    failureOfEnding(request, result.ending === 'exited' ? { ...result, output: diagnostics } : result) ??
    agentFailure('crashed', `${product} exited without finishing its turn.`)
  );
}

/** The head and tail of what an agent's command printed, as indented lines for the turn's log. */
export function quotedOutput(text: string): string {
  const kept = new KeptOutput(COMMAND_OUTPUT_BYTES);
  kept.add(text);
  const { output } = kept.read();
  return output.trim() ? `${output.trimEnd().replace(/^/gm, '  ')}\n` : '';
}
