// What the adapters of agents that report in JSON lines have in common.
import { relative, resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { AssayError } from '../../core/errors.ts';
import { Count } from '../../core/primitives.ts';
import type { AgentFailure } from '../../core/work/records.ts';
import type { AgentChoice, AgentRequest } from '../../services/agent.ts';
import type { ProcessRequest, RunnerService, RunResult } from '../../services/runner.ts';
import { KeptOutput, linesOf } from '../process/output.ts';
import { activityLine, agentFailure, failureOfEnding, outputTail } from './process.ts';

/** Longer than any diagnostic, so such a line is the rest of an event that was cut. */
const DIAGNOSTIC_CHARACTERS = 4000;
const COMMAND_OUTPUT_BYTES = 8 << 10;
/** A program that handles a signal exits with this plus the signal's number. */
const SIGNALLED_STATUS = 128;
const PROBE_TIMEOUT_MS = 30_000;

/** How much of an agent's own account of a failure is kept. */
export const MESSAGE_CHARACTERS = 2000;

export const tagged = <Type extends string, Fields extends Schema.Struct.Fields>(type: Type, fields: Fields) =>
  Schema.Struct({ type: Schema.Literal(type), ...fields });

export const Tokens = Schema.optionalWith(Count, { default: () => 0, nullable: true });

/** Decodes one line, or gives `null` for one of the many kinds that Assay has no use for: agents keep adding them. */
export function lineDecoder<A, I>(schema: Schema.Schema<A, I>): (line: string) => A | null {
  const decode = Schema.decodeUnknownOption(Schema.parseJson(schema));
  return (line) => Option.getOrNull(decode(line));
}

/** How to read an agent that reports in JSON lines. */
export interface EventFormat<Event, State> {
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
  launch: ProcessRequest,
  format: EventFormat<Event, State>,
): Effect.Effect<{ readonly state: State; readonly ended: RunResult; readonly log: string }, AssayError> =>
  Effect.gen(function* () {
    let state = format.starting;
    const kept = new KeptOutput();
    const ended = yield* runner.run({
      ...launch,
      onLine: (line) => {
        const event = format.decode(line);
        if (!event) return Effect.void;
        state = format.advance(state, event);
        for (const entry of format.logEntries(event, cwd)) kept.add(`${entry}\n`);
        return Effect.forEach(format.activities(event, cwd), (text) => onActivity(activityLine(text)));
      },
    });
    kept.add(diagnosticsOf(ended));
    return { state, ended, log: kept.read().output };
  });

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
    return agentFailure('bad_request', `${product} refused to start.${outputTail(diagnostics)}`);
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

/** A path that an agent names, as its user would. */
export const shownPath = (cwd: string, path: string): string => relative(cwd, resolve(cwd, path));

/** Makes short calls of an agent's program, which ask no model. */
export const prober =
  (runner: RunnerService, { profile, cwd }: AgentChoice, name: string) =>
  (...args: string[]): Effect.Effect<RunResult, AssayError> =>
    runner.run({ argv: [profile?.command ?? name, ...args], cwd, owner: `${name} probe`, timeoutMs: PROBE_TIMEOUT_MS });

/** What the result of `--version` says is wrong with an installation, if anything. */
export function startFault(product: string, program: string, { ending, exitCode, output }: RunResult): string | null {
  if (ending === 'not_found') return `${product} is not installed: ${program} was not found.`;
  return exitCode === 0 ? null : `${product} does not start: \`${program} --version\` failed.${outputTail(output)}`;
}
