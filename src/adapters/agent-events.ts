import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import type { AssayError } from '../core/errors.ts';
import { Count } from '../core/primitives.ts';
import type { AgentRequest } from '../services/agent.ts';
import type { RunnerService, RunRequest, RunResult } from '../services/runner.ts';
import { activityLine } from './process/agent-process.ts';
import { diagnosticsOf } from './process/event-stream.ts';
import { KeptOutput } from './process/kept-output.ts';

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
