import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import type { AssayError } from '../../core/errors.ts';
import { Count } from '../../core/primitives.ts';
import type { AgentFailure } from '../../core/work/records.ts';
import type { AgentRequest } from '../../services/agent.ts';
import type { RunnerService, RunRequest, RunResult } from '../../services/runner.ts';
import { KeptOutput, linesOf } from '../process/output.ts';
import { activityLine, agentFailure, failureOfEnding, lastWords } from './process.ts';

export const tagged = <Type extends string, Fields extends Schema.Struct.Fields>(type: Type, fields: Fields) =>
  Schema.Struct({ type: Schema.Literal(type), ...fields });

export const Tokens = Schema.optionalWith(Count, { default: () => 0, nullable: true });

/** How to read an agent that reports in JSON lines. */
export interface Dialect<Event, State> {
  readonly decode: (line: string) => Event | null;
  readonly starting: State;
  readonly advance: (state: State, event: Event) => State;
  readonly logEntries: (event: Event, cwd: string) => ReadonlyArray<string>;
  readonly activities: (event: Event, cwd: string) => ReadonlyArray<string>;
}

/** Runs one turn, and folds, logs and reports its events as they come. */
export const followTurn = <Event, State>(
  runner: RunnerService,
  { cwd, onActivity }: AgentRequest,
  launch: RunRequest,
  dialect: Dialect<Event, State>,
): Effect.Effect<{ readonly state: State; readonly ended: RunResult; readonly log: string }, AssayError> =>
  Effect.gen(function* () {
    let state = dialect.starting;
    const kept = new KeptOutput();
    const ended = yield* runner.run({
      ...launch,
      onLine: (line) => {
        const event = dialect.decode(line);
        if (!event) return Effect.void;
        state = dialect.advance(state, event);
        for (const entry of dialect.logEntries(event, cwd)) kept.add(`${entry}\n`);
        return Effect.forEach(dialect.activities(event, cwd), (text) => onActivity(activityLine(text)));
      },
    });
    kept.add(diagnosticsOf(ended));
    return { state, ended, log: kept.read().output };
  });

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
