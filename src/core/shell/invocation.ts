/** Where a command line starts. The paths are absolute. */
export interface ShellPlace {
  readonly cwd: string | null;
  readonly home: string | null;
  /** What `git rev-parse --show-toplevel` prints there. */
  readonly checkout?: string | null;
}

/**
 * What becomes of a program's failure. `decides`: the line fails. `piped`: the line would have failed, but a later
 * program of the pipeline answers for it. `lost`: the line may succeed all the same.
 */
export type FailureEffect = 'decides' | 'piped' | 'lost';

/**
 * Why a program may leave this machine's files alone. `perhaps`: a name that may be a script's, as in `pnpm prisma`.
 * `elsewhere`: it runs in a container or on another host.
 */
export type Uncertainty = 'perhaps' | 'elsewhere';

export interface OutputFile {
  /** As written, so perhaps relative to `cwd`. */
  readonly path: string;
  readonly appends: boolean;
  /** The shell's folder, which a wrapper such as `env -C` does not change. */
  readonly cwd: string | null;
}

/** One program that a line would run. Text that only running it would give reads as `UNKNOWN`. */
export interface Invocation {
  /** The base name. Empty for redirections that belong to no one program, as in `{ a; b; } > log`. */
  readonly program: string;
  /** The program as written, such as `./scripts/check.sh`. */
  readonly path: string;
  /** The arguments, unquoted and expanded. Globs stay as they are. */
  readonly words: ReadonlyArray<string>;
  /** The whole command at each wrapper, outermost first: `sudo npx jest` and `npx jest`, for `jest`. */
  readonly via: ReadonlyArray<ReadonlyArray<string>>;
  readonly cwd: string | null;
  readonly outputs: ReadonlyArray<OutputFile>;
  /** Its standard input, where the line spells it out: a here-document, or a pipe from `echo`. */
  readonly input: string | null;
  readonly status: FailureEffect;
  /** It surely ran, if the line succeeded. */
  readonly certain: boolean;
  /** With one, its launcher is an invocation too. */
  readonly uncertainty: Uncertainty | null;
}

/** What it takes to tell what a program does. */
export type ProgramRun = Pick<Invocation, 'program' | 'words' | 'cwd' | 'input'>;
