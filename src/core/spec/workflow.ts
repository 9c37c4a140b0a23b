import * as Schema from 'effect/Schema';
import { Count, Strings } from '../primitives.ts';
import { Validation } from './contract.ts';

const Setting = Schema.NullOr(Schema.String);

export const SetupCommand = Schema.Struct({
  command: Schema.String,
  /** Globs that, beside manifests and lockfiles, make it run again when they change. */
  inputs: Strings,
});
export type SetupCommand = typeof SetupCommand.Type;

export const GuardSetting = Schema.Struct({ name: Schema.String, paths: Strings });
export type GuardSetting = typeof GuardSetting.Type;

/** `WORKFLOW.md` with every default filled in. Paths and globs are relative to the project root. */
export const Workflow = Schema.Struct({
  execution: Schema.Struct({
    agent: Schema.String,
    model: Setting,
    reasoning_effort: Setting,
    network: Schema.Boolean,
    max_iterations: Count,
    max_time_ms: Schema.NullOr(Count),
    max_tokens: Schema.NullOr(Count),
    idle_timeout_ms: Count,
    clean_room: Schema.Boolean,
    validation_sandbox: Schema.Boolean,
  }),
  review: Schema.Struct({
    agent: Schema.String,
    model: Setting,
    reasoning_effort: Setting,
    budget: Count,
    test_changes: Schema.Literal('operator', 'reviewer'),
  }),
  setup: Schema.Array(SetupCommand),
  carry: Strings,
  validations: Schema.Array(Validation),
  /** The guards that are on. */
  guards: Schema.Array(GuardSetting),
  /** Beside those that are always protected. */
  protected_paths: Strings,
  handoff: Schema.Struct({
    base_branch: Setting,
    branch_prefix: Schema.String,
    merge: Schema.Literal('merge', 'squash', 'ff'),
  }),
});
export type Workflow = typeof Workflow.Type;
