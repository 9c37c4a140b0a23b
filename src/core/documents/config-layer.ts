import * as Schema from 'effect/Schema';
import { AgentProfile, type ExecutionPolicy, NotifyEvent, PolicyTable } from '../spec/config.ts';
import { GUARD_RULES, RAISE_AT } from '../spec/observer.ts';
import { AgentRole } from '../spec/roles.ts';
import type { Source } from './source.ts';

/** The role that each table under `execution_policy` is about. */
export const POLICY_NAMES: Readonly<Record<string, keyof ExecutionPolicy>> = {
  default: 'default',
  ...Object.fromEntries(AgentRole.literals.map((role) => [role, role])),
  task_run: 'executor',
  task_review: 'reviewer',
  adapt_proposal: 'adapter',
  escalate: 'escalation',
  task_escalate: 'escalation',
};

export const Profile = Schema.Struct({
  ...AgentProfile.fields,
  command: Schema.optional(Schema.NonEmptyString),
  args: Schema.optional(AgentProfile.fields.args),
  permission_mode: Schema.optional(AgentProfile.fields.permission_mode),
});
const Policies = Schema.Struct(
  Object.fromEntries(Object.keys(POLICY_NAMES).map((name) => [name, Schema.optional(PolicyTable)])),
);
const Worktree = Schema.Struct({ root: Schema.optional(Schema.NonEmptyString) });

/** One configuration file, as it may be written. */
export const Layer = Schema.Struct({
  agents: Schema.optional(Schema.Record({ key: Schema.String, value: Profile })),
  worktree: Schema.optional(Worktree),
  execution_policy: Schema.optional(Policies),
  observer: Schema.optional(Schema.Unknown),
  memory: Schema.optional(Schema.Unknown),
  notify: Schema.optional(Schema.Unknown),
});
export type Layer = typeof Layer.Type & { readonly source: Source };

const Address = Schema.String.pipe(Schema.pattern(/^https?:\/\/[^\s/@]+(?:\/\S*)?$/i));
export const NotifyTable = Schema.Struct({
  command: Schema.optional(Schema.Union(Schema.NonEmptyString, Schema.NonEmptyArray(Schema.String))),
  args: Profile.fields.args,
  webhook: Schema.optional(Address),
  url: Schema.optional(Address),
  on: Schema.optional(Schema.Array(NotifyEvent)),
});
export const NotifyLayer = Schema.Struct({ ...Layer.fields, notify: Schema.optional(NotifyTable) });

const Switch = Schema.optional(Schema.Boolean);
const Patterns = Schema.optional(Schema.Union(Schema.NonEmptyString, Schema.Array(Schema.NonEmptyString)));
const Rule = Schema.Literal(...GUARD_RULES);
const GuardTable = Schema.Struct({
  enabled: Switch,
  off: Schema.optional(Schema.Union(Rule, Schema.Array(Rule))),
  deny: Patterns,
  allow: Patterns,
  protected: Patterns,
  require_work: Switch,
});
const ObserverTable = Schema.Struct({
  enabled: Switch,
  raise_at: Schema.optional(Schema.Literal(...RAISE_AT)),
  verify_commands: Patterns,
  inspect_commands: Patterns,
  edit_commands: Patterns,
  previews: Switch,
  raw_payloads: Switch,
  strict: Switch,
  live_log: Switch,
  guard: Schema.optional(GuardTable),
});
export const ObserverLayer = Schema.Struct({ ...Layer.fields, observer: Schema.optional(ObserverTable) });

const MemoryTable = Schema.Struct({
  enabled: Switch,
  reflect: Schema.optional(Schema.Literal('codex', 'always', 'never')),
  model: Schema.optional(Schema.NonEmptyTrimmedString),
  command: Profile.fields.command,
  args: Profile.fields.args,
  env_vars: Profile.fields.args,
  daily_tokens: Schema.optional(Schema.NonNegativeInt),
  refine: Switch,
  refine_in_runs: Switch,
  refine_timeout_seconds: Schema.optional(Schema.Int.pipe(Schema.between(1, 600))),
});
export const UserMemoryLayer = Schema.Struct({ ...Layer.fields, memory: Schema.optional(MemoryTable) });
export const ProjectMemoryLayer = Schema.Struct({
  ...Layer.fields,
  memory: Schema.optional(MemoryTable.pick('enabled')),
});

/** The table that a path of keys leads to. */
export function tableAt([top, inner]: ReadonlyArray<string>): { readonly fields: object } {
  if (top === 'execution_policy') return inner === undefined ? Policies : PolicyTable;
  if (top === 'observer') return inner === undefined ? ObserverTable : GuardTable;
  return { agents: Profile, worktree: Worktree, notify: NotifyTable, memory: MemoryTable }[top ?? ''] ?? Layer;
}
