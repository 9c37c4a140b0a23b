import * as Schema from 'effect/Schema';
import { Count, Strings } from '../../../../core/primitives.ts';

const Text = Schema.String;

export const FeatureStatus = Schema.Literal('backlog', 'pending', 'in_progress', 'blocked', 'done', 'skipped');
export type FeatureStatus = typeof FeatureStatus.Type;

/** `selftest` lands on its checks alone. `qa` needs an independent review too. */
export const ReviewPolicy = Schema.Literal('selftest', 'qa');
export type ReviewPolicy = typeof ReviewPolicy.Type;

/** `lite` has no change units. */
export const Mode = Schema.Literal('lite', 'standard', 'heavy');
export type Mode = typeof Mode.Type;

/** One feature as it was planned, with every default filled in. Paths are relative to the project root. */
export const FeatureSpec = Schema.Struct({
  id: Text,
  name: Text,
  description: Text,
  /** In words or as paths, as is `scope_out`. */
  scope_in: Strings,
  scope_out: Strings,
  /** Files and folders. Features whose claims overlap never run side by side. */
  claims: Strings,
  /** At least one. */
  commands: Strings,
  cwd: Schema.NullOr(Text),
  timeout_ms: Schema.NullOr(Count),
  manual_checks: Strings,
  dependencies: Strings,
  /** The lowest goes first. */
  priority: Schema.Finite,
  review_policy: ReviewPolicy,
  /** What the plan said. `done` counts only once it is verified, and `in_progress` is taken as `pending`. */
  status: FeatureStatus,
}).annotations({ identifier: 'FeatureSpec' });
export type FeatureSpec = typeof FeatureSpec.Type;

export const Plan = Schema.Struct({
  goal: Text,
  /** These run before the workflow's Setup, in every worktree and clean room. */
  bootstrap_command: Schema.NullOr(Text),
  setup_command: Schema.NullOr(Text),
  features: Schema.Array(FeatureSpec),
  /** A sentence for each thing in the file that has no effect. */
  unread: Schema.optional(Strings),
});
export type Plan = typeof Plan.Type;
