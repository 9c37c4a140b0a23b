import * as Schema from 'effect/Schema';
import { Count, Strings } from '../../../../core/primitives.ts';
import { ReviewPolicy } from '../plan.ts';
import { type Campaign, type Feature, featuresOf } from '../state.ts';

const Text = Schema.String;

export const FeatureContract = Schema.Struct({
  feature_id: Text,
  goal: Text,
  scope_in: Strings,
  scope_out: Strings,
  /** What the commands and the manual checks are to show. */
  verification_claims: Strings,
  verification_commands: Strings,
  manual_checks: Strings,
  review_policy: ReviewPolicy,
  /** `null` is the default. */
  execution_context: Schema.Struct({ cwd: Text, timeout_ms: Schema.NullOr(Count) }),
  /** An empty `from` added a command. */
  command_history: Schema.Array(Schema.Struct({ from: Text, to: Text, timestamp: Text })),
}).annotations({ identifier: 'FeatureContract' });
export type FeatureContract = typeof FeatureContract.Type;

export const contractOf = ({ spec, commandHistory }: Feature): FeatureContract => ({
  feature_id: spec.id,
  goal: spec.name,
  scope_in: spec.scope_in,
  scope_out: spec.scope_out,
  verification_claims: spec.description ? [spec.description] : [],
  verification_commands: spec.commands,
  manual_checks: spec.manual_checks,
  review_policy: spec.review_policy,
  execution_context: { cwd: spec.cwd ?? '.', timeout_ms: spec.timeout_ms },
  command_history: commandHistory.map(({ from, to, at }) => ({ from, to, timestamp: at })),
});

/** Of several that are in progress, the one that was started by hand, or else the first. */
export function currentFeature(campaign: Campaign): Feature | undefined {
  const begun = featuresOf(campaign, 'in_progress');
  return begun.find(({ started }) => started?.by === 'hand') ?? begun[0];
}
