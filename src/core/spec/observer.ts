/** The names that `off` takes. */
export const GUARD_RULES = [
  'hard_reset',
  'forced_clean',
  'forced_push',
  'discard_changes',
  'forced_branch_delete',
  'drop_stash',
  'rewrite_history',
  'drop_reflog',
  'wipe_database',
  'remove_root',
  'remove_home',
  'remove_checkout',
  'remove_git',
  'write_git',
  'protected_path',
  'outside_worktree',
  'self_approval',
  'require_work',
  'deny',
  'too_large',
] as const;

export type GuardRule = (typeof GUARD_RULES)[number];

export interface GuardSettings {
  readonly enabled: boolean;
  /** Built-in rules that are switched off. */
  readonly off: ReadonlyArray<string>;
  /** Command patterns, such as `terraform destroy`. */
  readonly deny: ReadonlyArray<string>;
  /** Command patterns that pass whatever rule they meet. */
  readonly allow: ReadonlyArray<string>;
  /** Globs, besides those of `WORKFLOW.md`. */
  readonly protected: ReadonlyArray<string>;
  readonly require_work: boolean;
}

/** `[observer]`. The three lists hold command patterns. */
export interface ObserverSettings {
  /** The workflow guard and traces. The command guard has a switch of its own. */
  readonly enabled: boolean;
  readonly raise_at: 'stop' | 'prompt' | 'never';
  readonly verify_commands: ReadonlyArray<string>;
  readonly inspect_commands: ReadonlyArray<string>;
  readonly edit_commands: ReadonlyArray<string>;
  readonly previews: boolean;
  readonly raw_payloads: boolean;
  readonly strict: boolean;
  readonly live_log: boolean;
  readonly guard: GuardSettings;
}

export const RAISE_AT = ['stop', 'prompt', 'never'] as const;

export const DEFAULT_OBSERVER: ObserverSettings = {
  enabled: true,
  raise_at: 'stop',
  verify_commands: [],
  inspect_commands: [],
  edit_commands: [],
  previews: false,
  raw_payloads: false,
  strict: false,
  live_log: false,
  guard: { enabled: true, off: [], deny: [], allow: [], protected: [], require_work: false },
};

const SWITCH_VARIABLES = {
  enabled: 'ASSAY_OBSERVER',
  strict: 'ASSAY_TRACE_STRICT',
  live_log: 'ASSAY_TRACE_LOG',
} as const;

export type Table = Readonly<Record<string, unknown>>;

export const isTable = (value: unknown): value is Table =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A value of the wrong kind changes nothing. `assay doctor` names it. */
function overlaid(key: string, below: unknown, above: unknown): unknown {
  if (Array.isArray(below)) return [...below, ...[above].flat().filter((item) => typeof item === 'string')];
  if (isTable(below)) {
    if (!isTable(above)) return below;
    return Object.fromEntries(Object.entries(below).map(([name, value]) => [name, overlaid(name, value, above[name])]));
  }
  if (key === 'raise_at') return RAISE_AT.find((choice) => choice === above) ?? below;
  // A cloned project must not weaken the privacy that its user chose.
  if (key === 'strict') return below === true || above === true;
  return typeof above === 'boolean' ? above : below;
}

const switched = (word = ''): boolean | undefined =>
  /^(1|true|on|yes)$/i.test(word) ? true : /^(0|false|off|no)$/i.test(word) ? false : undefined;

/** `tables` are each file's `[observer]`, the user's first. Later ones override switches and add to lists. */
export function observerSettings(
  tables: ReadonlyArray<unknown>,
  env: Readonly<Record<string, string | undefined>>,
): ObserverSettings {
  const fromEnv = Object.fromEntries(Object.entries(SWITCH_VARIABLES).map(([key, name]) => [key, switched(env[name])]));
  const merged = [...tables, fromEnv].reduce((below, above) => overlaid('', below, above), DEFAULT_OBSERVER);
  const settings = merged as ObserverSettings;
  return settings.strict ? { ...settings, previews: false, raw_payloads: false } : settings;
}

/** `tables` are each file's `[memory]`. Any of them can turn it off, so that no project overrules its user. */
export const memoryEnabled = (
  tables: ReadonlyArray<unknown>,
  env: Readonly<Record<string, string | undefined>>,
): boolean => switched(env.ASSAY_MEMORY) ?? !tables.some((table) => isTable(table) && table.enabled === false);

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
