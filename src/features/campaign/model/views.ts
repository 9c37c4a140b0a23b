import * as Either from 'effect/Either';
import * as Record from 'effect/Record';
import * as Schema from 'effect/Schema';
import * as Struct from 'effect/Struct';
import { bullets, inline, page, section } from '../../../core/dossier/markdown.ts';
import { Count, Strings } from '../../../core/primitives.ts';
import { oneLine, shortId } from '../../../core/text.ts';
import { CHECKPOINT_NOTES, CheckFailure } from './events.ts';
import { countsOf, currentFeature, progressLine, SessionSummary, summaryOf, troubleOf } from './overview.ts';
import { FeatureSpec, Plan, ReviewPolicy } from './plan/schema.ts';
import { type Campaign, type Feature, featuresOf } from './state.ts';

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

const OrNone = Schema.NullOr;

const Checkpoint = Schema.Struct({
  timestamp: Text,
  ...CHECKPOINT_NOTES,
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
    ...Struct.pick(checkpoint, ...Record.keys(CHECKPOINT_NOTES)),
    checkpoint_writes: checkpoints,
    selftest_retries: failuresInARow,
    last_failure: lastFailure && stamped(lastFailure),
  };

const featureList = (campaign: Campaign): FeatureList => ({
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

export const VIEW_SCHEMAS = {
  'features.json': FeatureList,
  'current-contract.json': FeatureContract,
  'session-summary.json': SessionSummary,
};

export interface ViewFile {
  readonly name: keyof typeof VIEW_SCHEMAS | 'progress.md';
  /** Whether its size follows the number of features. */
  readonly grows: boolean;
  /** `null` where there is to be no file. */
  readonly render: (campaign: Campaign, held: boolean) => string | null;
}

const HEADINGS = [
  ['blocked', 'Blocked'],
  ['in_progress', 'In progress'],
  ['pending', 'Pending'],
  ['backlog', 'Backlog'],
  ['done', 'Done'],
  ['skipped', 'Skipped'],
] as const;

function entry(feature: Feature): string {
  const { spec, finished, checkpoint } = feature;
  const note = finished
    ? `${shortId(finished.commit)}, ${finished.at.slice(0, 10)}`
    : (troubleOf(feature) ?? checkpoint?.next_step);
  return inline(`${spec.id}: ${spec.name}${note ? ` (${oneLine(note)})` : ''}`);
}

const progressPage = (campaign: Campaign): string =>
  page(
    `# ${inline(campaign.goal || campaign.name)}`,
    `${progressLine(countsOf(campaign))}.`,
    ...HEADINGS.map(([status, heading]) => section(heading, bullets(featuresOf(campaign, status).map(entry)))),
  );

const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

export const VIEWS: ReadonlyArray<ViewFile> = [
  { name: 'features.json', grows: true, render: (campaign) => json(featureList(campaign)) },
  {
    name: 'current-contract.json',
    grows: false,
    render: (campaign) => {
      const current = currentFeature(campaign);
      return current ? json(contractOf(current)) : null;
    },
  },
  { name: 'session-summary.json', grows: false, render: (campaign, held) => json(summaryOf(campaign, held)) },
  { name: 'progress.md', grows: true, render: progressPage },
];
