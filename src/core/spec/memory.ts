/** `[memory]`. A project's files can set only `enabled`: the rest spends the user's tokens. */
export interface MemorySettings {
  /** Whether anything is learned from turns, and whether anything reaches a prompt. */
  readonly enabled: boolean;
  /** Whose turns the background worker may show to the model. With `never`, no command calls it either. */
  readonly reflect: 'codex' | 'always' | 'never';
  readonly model: string;
  /** The Codex program, and more arguments for it, such as those of a provider. */
  readonly command: string;
  readonly args: ReadonlyArray<string>;
  /** Names of variables that the reflector needs beside the few that it always has. */
  readonly env_vars: ReadonlyArray<string>;
  readonly daily_tokens: number;
  /** Let the model refine a runtime skill in the background, for the next request like it. */
  readonly refine: boolean;
  /** Let `work run` wait for that. */
  readonly refine_in_runs: boolean;
  readonly refine_timeout_seconds: number;
}

export const DEFAULT_MEMORY: MemorySettings = {
  enabled: true,
  reflect: 'codex',
  model: 'gpt-5.4-mini',
  command: 'codex',
  args: [],
  env_vars: [],
  daily_tokens: 200_000,
  refine: false,
  refine_in_runs: false,
  refine_timeout_seconds: 20,
};
