import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import type { AgentScript, Programs } from '../adapters/in-memory/scripted.ts';
import { asTyped } from '../core/validation/every-line.ts';
import { type AgentFailure, NO_USAGE, type Usage } from '../core/work/agent-outcome.ts';
import type { AgentRequest } from '../services/agent.ts';
import type { Files } from '../services/files.ts';
import type { RunRequest } from '../services/runner.ts';
import { readAll, type Writes, writeAll } from './writes.ts';

interface Act {
  readonly writes?: Writes;
  readonly takesMs?: number;
  /** Whatever else happens in the world once the files are written. */
  readonly meanwhile?: () => Promise<unknown>;
}

export interface ScriptedTurn extends Act {
  /** An object is given as JSON. */
  readonly answer?: string | object;
  readonly failure?: AgentFailure;
  readonly usage?: Usage;
}

export interface ScriptedExit extends Act {
  readonly exitCode: number;
  readonly output?: string;
}

/** Plays a command, given every file under the folder in which it runs. */
export type ScriptedProgram = (files: Readonly<Record<string, string>>) => ScriptedExit;

/** Plays a turn, given every file under the folder in which the agent works, and the time. */
export type ScriptedAgent = (
  request: AgentRequest,
  files: Readonly<Record<string, string>>,
  nowMs: number,
) => ScriptedTurn;

const perform = (cwd: string, { writes = {}, takesMs, meanwhile }: Act): Effect.Effect<void, never, Files> =>
  Effect.gen(function* () {
    yield* Effect.orDie(writeAll(cwd, writes));
    if (meanwhile) yield* Effect.promise(meanwhile);
    if (takesMs) yield* Effect.sleep(takesMs);
  });

export const playTurns =
  (turnFor: ScriptedAgent): AgentScript =>
  (request) =>
    Effect.flatMap(Effect.zip(Effect.orDie(readAll(request.cwd)), Clock.currentTimeMillis), ([files, nowMs]) => {
      const { answer = null, failure = null, usage = NO_USAGE, ...act } = turnFor(request, files, nowMs);
      const text = answer && typeof answer === 'object' ? JSON.stringify(answer) : answer;
      return Effect.as(perform(request.cwd, act), { answer: text, failure, usage, log: text ?? '' });
    });

/** A command is looked up as it was typed, without the shell around it. One with no script is not installed. */
export const playPrograms =
  (programFor: (command: string, request: RunRequest) => ScriptedProgram | undefined): Programs =>
  (request) =>
    Effect.gen(function* () {
      const { argv, cwd } = request;
      const program = programFor(argv[0] === 'bash' ? asTyped(argv.at(-1) ?? '') : argv.join(' '), request);
      if (!program) return null;
      const exit = program(yield* Effect.orDie(readAll(cwd)));
      return yield* Effect.as(perform(cwd, exit), exit);
    });
