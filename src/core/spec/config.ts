import * as Schema from 'effect/Schema';
import { Strings } from '../primitives.ts';
import { AgentRole, ScoutRole } from './roles.ts';

const MOST_SECONDS = 24 * 24 * 60 * 60;

/** How to start an agent that is not built in, or where a built-in one is installed. */
export const AgentProfile = Schema.Struct({
  command: Schema.String,
  args: Strings,
  permission_mode: Schema.Literal('workspace_write', 'read_only'),
  /** With either, `command` and `args` are the whole command line. Assay never starts a `manual_prompt`. */
  transport: Schema.optional(Schema.Literal('cli', 'manual_prompt')),
  /** Which files it is shown when it is asked for advice. */
  working_directory_policy: Schema.optional(Schema.Literal('repo_root', 'task_worktree', 'explicit_path')),
  explicit_path: Schema.optional(Schema.NonEmptyString),
  /** The default is every role. `scout` stands for all five. */
  allowed_roles: Schema.optional(Schema.Array(Schema.Literal(...AgentRole.literals, ...ScoutRole.literals))),
  /** The form of a scout's findings. */
  output_contract: Schema.optional(Schema.Literal('markdown', 'text', 'json')),
  timeout_seconds: Schema.optional(Schema.Int.pipe(Schema.between(1, MOST_SECONDS))),
  requires_human_confirmation: Schema.optional(Schema.Boolean),
});
export type AgentProfile = typeof AgentProfile.Type;

export const AgentProfiles = Schema.Record({ key: Schema.String, value: AgentProfile });
export type AgentProfiles = typeof AgentProfiles.Type;

/** Never an option, since it goes on a command line. */
const Name = Schema.String.pipe(Schema.pattern(/^[^\s-]\S*$/));

export const PolicyTable = Schema.Struct({
  agent: Schema.optional(Name),
  model: Schema.optional(Name),
  reasoning_effort: Schema.optional(Name),
});
export type PolicyTable = typeof PolicyTable.Type;

export const ExecutionPolicy = Schema.partial(
  Schema.Record({ key: Schema.Literal('default', ...AgentRole.literals), value: PolicyTable }),
);
export type ExecutionPolicy = typeof ExecutionPolicy.Type;

/** `.assay/config.toml` and `.assay/config.local.toml` over the defaults. */
export const Config = Schema.Struct({
  agents: AgentProfiles,
  execution_policy: ExecutionPolicy,
  /** `root` is where worktrees are made, absolute or relative to the project root. */
  worktree: Schema.Struct({ root: Schema.NullOr(Schema.String) }),
});
export type Config = typeof Config.Type;

export const NotifyEvent = Schema.Literal('ready', 'stopped', 'blocked', 'approval_needed', 'interrupted');
export type NotifyEvent = typeof NotifyEvent.Type;

/** The `[notify]` table. It is kept out of `Config`, which may be read from a checkout that an agent has written to. */
export interface Notify {
  /** A program and its arguments, or one line for the shell. */
  readonly command: ReadonlyArray<string> | string | null;
  /** A secret. */
  readonly webhook: string | null;
  readonly on: ReadonlyArray<NotifyEvent>;
}
