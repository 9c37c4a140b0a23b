import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import { Count, Strings } from '../../../../core/primitives.ts';
import { CheckFailure } from '../events.ts';
import { FeatureSpec, Plan } from '../plan.ts';
import { type Campaign, type Feature, featuresOf } from '../state.ts';
import { contractOf, FeatureContract } from './contract.ts';

const Text = Schema.String;
const OrNone = Schema.NullOr;

const Checkpoint = Schema.Struct({
  timestamp: Text,
  next_step: OrNone(Text),
  completed_steps: Strings,
  open_issues: Strings,
  files_touched: Strings,
  out_of_scope: Strings,
  manual_checks_done: Strings,
  checkpoint_writes: Count,
  /** Failures in a row. */
  selftest_retries: Count,
  last_failure: OrNone(Schema.Struct({ ...CheckFailure.fields, timestamp: Text })),
});
type Checkpoint = typeof Checkpoint.Type;

/** A plan, so that it can be imported again, with the record of each feature. */
export const FeatureList = Schema.Struct({
  ...Plan.omit('unread').fields,
  features: Schema.Array(
    Schema.Struct({
      ...FeatureSpec.fields,
      checkpoint: OrNone(Checkpoint),
      blocked_history: Schema.Array(
        Schema.Struct({ action: Schema.Literal('blocked', 'unblocked'), reason: Text, timestamp: Text }),
      ),
      archived_contract: OrNone(FeatureContract),
    }),
  ),
});
export type FeatureList = typeof FeatureList.Type;

const stamped = <A extends { readonly at: string }>({ at, ...rest }: A): Omit<A, 'at'> & { timestamp: string } => ({
  ...rest,
  timestamp: at,
});

export const checkpointOf = ({ checkpoint, checkpoints, failuresInARow, lastFailure }: Feature): Checkpoint | null =>
  checkpoint && {
    timestamp: checkpoint.at,
    next_step: checkpoint.next_step,
    completed_steps: checkpoint.completed_steps,
    open_issues: checkpoint.open_issues,
    files_touched: checkpoint.files_touched,
    out_of_scope: checkpoint.out_of_scope,
    manual_checks_done: checkpoint.manual_checks_done,
    checkpoint_writes: checkpoints,
    selftest_retries: failuresInARow,
    last_failure: lastFailure && stamped(lastFailure),
  };

export const featureList = (campaign: Campaign): FeatureList => ({
  goal: campaign.goal,
  bootstrap_command: campaign.bootstrapCommand,
  setup_command: campaign.setupCommand,
  features: featuresOf(campaign).map((feature) => ({
    ...feature.spec,
    status: feature.status,
    checkpoint: checkpointOf(feature),
    blocked_history: feature.blockHistory.map(stamped),
    archived_contract: feature.finished && contractOf(feature),
  })),
});

const decodePlanned = Schema.decodeUnknownEither(
  Schema.parseJson(Schema.Struct({ ...FeatureList.fields, features: Schema.Array(FeatureSpec) })),
);

/** Whether the text of this view plans something that the campaign never did, and so was edited. */
export const holdsEdits = (text: string, campaign: Campaign): boolean =>
  Either.match(decodePlanned(text), {
    onLeft: () => true,
    onRight: ({ goal, bootstrap_command, setup_command, features }) =>
      goal !== campaign.goal ||
      bootstrap_command !== campaign.bootstrapCommand ||
      setup_command !== campaign.setupCommand ||
      features.some((written) => {
        const { spec, commandHistory = [] } = campaign.features.get(written.id) ?? {};
        const isKnown = (command: string) =>
          spec?.commands.includes(command) || commandHistory.some(({ from }) => from === command);
        return (
          !spec ||
          !written.commands.every(isKnown) ||
          !isSameSpec({ ...written, status: spec.status, commands: spec.commands }, spec)
        );
      }),
  });

const isSameSpec = Schema.equivalence(FeatureSpec);
