import * as Schema from 'effect/Schema';
import { Strings } from '../primitives.ts';

/** How to start an agent that is not built in, or where a built-in one is installed. */
export const AgentProfile = Schema.Struct({
  command: Schema.String,
  args: Strings,
  permission_mode: Schema.Literal('workspace_write', 'read_only'),
});
export type AgentProfile = typeof AgentProfile.Type;

export const AgentProfiles = Schema.Record({ key: Schema.String, value: AgentProfile });
export type AgentProfiles = typeof AgentProfiles.Type;

/** `.assay/config.toml` and `.assay/config.local.toml` over the defaults. */
export const Config = Schema.Struct({
  agents: AgentProfiles,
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
