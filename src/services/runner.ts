import * as Effect from 'effect/Effect';
import type { AssayError } from '../core/errors.ts';

export interface ProcessRequest {
  /** The program and its arguments. No shell reads them. */
  readonly argv: ReadonlyArray<string>;
  readonly cwd: string;
  /** Laid over the runner's own environment. `null` unsets. */
  readonly env?: Readonly<Record<string, string | null>>;
  /** Words to add, after a space, to the values that these variables would otherwise have. */
  readonly appendEnv?: Readonly<Record<string, string>>;
  /** Standard input is closed after this, or at once. */
  readonly stdin?: string;
  /** On whose behalf it runs, such as a work's ID. `reap` finds it by this. */
  readonly owner: string;
  readonly timeoutMs?: number;
  /** Ends it after this long without output. */
  readonly idleMs?: number;
  /** How much output to keep, half from the head and half from the tail. The default is 1 MiB. */
  readonly keepBytes?: number;
  /** The program is a sandbox, which would end all in it at once. So only what it runs is asked to stop. */
  readonly isWrapped?: boolean;
  /** Called with each line of standard output as it arrives, however little is kept. */
  readonly onLine?: (line: string) => Effect.Effect<void>;
}

export interface RunResult {
  /** `killed` is death by a signal that Assay did not send. `not_found` is a program that could not be started. */
  readonly ending: 'exited' | 'timed_out' | 'idle' | 'killed' | 'not_found';
  readonly exitCode: number | null;
  readonly signal: string | null;
  /** Both pipes, interleaved by whole lines in the order of arrival. A line marks where some was left out. */
  readonly output: string;
  readonly truncated: boolean;
  readonly durationMs: number;
}

/** The one supervisor of agents, set-up commands and validations. */
export interface RunnerService {
  /** However it ends, by interruption too, none of the program's descendants outlives the call. */
  readonly run: (request: ProcessRequest) => Effect.Effect<RunResult, AssayError>;
  /** The path of an executable, as `run` would find it from `cwd`. */
  readonly which: (program: string, cwd: string) => Effect.Effect<string | null>;
  /** Ends whatever an earlier, killed process left running for this owner, and says how many there were. */
  readonly reap: (owner: string) => Effect.Effect<number, AssayError>;
}

export class Runner extends Effect.Tag('assay/Runner')<Runner, RunnerService>() {}
