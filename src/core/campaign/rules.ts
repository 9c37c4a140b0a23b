import * as Either from 'effect/Either';
import { nearest } from '../documents/spelling.ts';
import { type Issue, issue } from '../issue.ts';
import { some } from '../text.ts';
import type { CampaignData, CampaignEvent, ChangeStatus } from './events.ts';
import type { FeatureStatus } from './plan.ts';
import { type Campaign, type Feature, featuresOf } from './state.ts';

export const MOST_FAILURES_IN_A_ROW = 3;

export type Ruling<A = ReadonlyArray<CampaignEvent>> = Either.Either<A, ReadonlyArray<Issue>>;

const refuse = (...args: Parameters<typeof issue>): Ruling<never> => Either.left([issue(...args)]);

const WAYS_ON: Readonly<Record<FeatureStatus, ReadonlyArray<FeatureStatus>>> = {
  backlog: ['pending', 'in_progress', 'skipped'],
  pending: ['in_progress', 'backlog', 'blocked', 'skipped'],
  in_progress: ['done', 'pending', 'blocked', 'skipped'],
  blocked: ['pending', 'in_progress', 'backlog', 'skipped'],
  skipped: ['pending', 'backlog'],
  done: [],
};

export const transitionCommand = (id: string, to: FeatureStatus): string =>
  `\`assay campaign transition --feature-id ${id} --to ${to}\``;

/** The feature of that ID, in any case; with no ID, the one that is in progress. */
export function featureIn(campaign: Campaign, id?: string): Ruling<Feature> {
  if (id === undefined) {
    const [only, ...others] = featuresOf(campaign, 'in_progress');
    if (only && !others.length) return Either.right(only);
    return only
      ? refuse('usage', 'Several features are in progress.', 'Name one with --feature-id.')
      : refuse('not_found', 'No feature is in progress.', 'Start one with `assay campaign focus`.');
  }
  const found =
    campaign.features.get(id) ?? featuresOf(campaign).find(({ spec }) => spec.id.toLowerCase() === id.toLowerCase());
  if (found) return Either.right(found);
  const near = nearest(id, [...campaign.features.keys()]);
  return refuse(
    'not_found',
    `${campaign.name} has no feature ${id}.`,
    `${near ? `Did you mean ${near}? ` : ''}Run \`assay campaign status\`.`,
  );
}

export function approvalIssues({ approved, name }: Campaign): ReadonlyArray<Issue> {
  const hint = `Read it with \`assay campaign status\`, then run \`assay campaign approve --name ${name}\`.`;
  return approved ? [] : [issue('approval_needed', `The plan of ${name} has not been approved.`, hint)];
}

export function moveIssues({ spec: { id }, status }: Feature, to: FeatureStatus): ReadonlyArray<Issue> {
  if (status === to || WAYS_ON[status].includes(to)) return [];
  if (to === 'done') {
    return [
      issue(
        'evidence_stale',
        `${id} is ${status}, and has no evidence.`,
        `Start it with ${transitionCommand(id, 'in_progress')}.`,
      ),
    ];
  }
  const hint =
    status === 'done' ? 'Add a feature for what is still wanted.' : `It can become: ${some(WAYS_ON[status])}.`;
  return [issue('invalid_input', `${id} is ${status}, and cannot become ${to}.`, hint)];
}

export const unmetDependencies = ({ features }: Campaign, { spec }: Feature): ReadonlyArray<string> =>
  spec.dependencies.filter((id) => features.get(id)?.status !== 'done');

/** What is in the way of working on a feature by hand. */
export function focusIssues(campaign: Campaign, feature: Feature): ReadonlyArray<Issue> {
  const { id, commands } = feature.spec;
  const others = featuresOf(campaign, 'in_progress').filter((other) => other !== feature);
  const unmet = unmetDependencies(campaign, feature);
  return [
    ...approvalIssues(campaign),
    ...moveIssues(feature, 'in_progress'),
    ...(feature.status === 'in_progress' ? [] : others).map(({ spec }) =>
      issue(
        'invalid_input',
        `${spec.id} is in progress, and by hand there is one at a time.`,
        `Finish it, or put it aside with ${transitionCommand(spec.id, 'pending')}.`,
      ),
    ),
    ...(unmet.length
      ? [issue('invalid_input', `${id} depends on ${some(unmet)}, not yet done.`, 'See `assay campaign next`.')]
      : []),
    ...(commands.length ? [] : [uncheckable(id)]),
  ];
}

export const uncheckable = (id: string): Issue =>
  issue(
    'invalid_input',
    `${id} has no verification command.`,
    `Give it one with \`assay campaign contract --feature-id ${id} --add-command CMD\`.`,
  );

export const openManualChecks = ({ spec, checkpoint }: Feature): ReadonlyArray<string> =>
  spec.manual_checks.filter((check) => !checkpoint?.manual_checks_done.includes(check));

/** What a feature needs, beside its work's gate, before it may land and be done. */
export function completionIssues(campaign: Campaign, feature: Feature): ReadonlyArray<Issue> {
  const { id } = feature.spec;
  const units = [...campaign.changes.values()].filter(
    ({ feature_id, status }) => feature_id === id && status !== 'archived',
  );
  return [
    ...openManualChecks(feature).map((check) =>
      issue(
        'approval_needed',
        `${id} awaits a manual check: ${check}`,
        `Make it, then run \`assay campaign checkpoint --feature-id ${id} --manual-check-done TEXT\`.`,
      ),
    ),
    ...units.map((unit) =>
      issue(
        'findings_open',
        `${unit.id} of ${id} is ${unit.status}, not archived.`,
        'See `assay campaign change status`.',
      ),
    ),
  ];
}

/** A manual check as the plan words it, from that text in any case, its number, or a part that only it has. */
export function manualCheckNamed({ spec }: Feature, typed: string): Ruling<string> {
  const bare = (text: string): string => text.toLowerCase().replace(/\s+/g, ' ').replace(/\.$/, '').trim();
  const containing = spec.manual_checks.filter((check) => bare(typed) && bare(check).includes(bare(typed)));
  const found =
    spec.manual_checks.find((check) => bare(check) === bare(typed)) ??
    (/^\d+$/.test(typed) ? spec.manual_checks[Number(typed) - 1] : containing.length === 1 ? containing[0] : undefined);
  if (found) return Either.right(found);
  const known = spec.manual_checks.map((check, at) => `${at + 1}. ${check}`);
  return refuse(
    'invalid_input',
    `"${typed}" names no one manual check of ${spec.id}.`,
    known.length ? `Its checks are: ${some(known, 10)}` : 'It has none.',
  );
}

/** The third failure in a row blocks the feature. */
export function checkpointEvents(
  feature: Feature,
  data: CampaignData<'checkpoint_recorded'>,
): ReadonlyArray<CampaignEvent> {
  const recorded: CampaignEvent = { type: 'checkpoint_recorded', data };
  if (!data.failure || feature.failuresInARow + 1 < MOST_FAILURES_IN_A_ROW) return [recorded];
  const reason = `${MOST_FAILURES_IN_A_ROW} failures in a row, the last of: ${data.failure.command}`;
  return [recorded, { type: 'feature_moved', data: { id: data.id, to: 'blocked', reason } }];
}

export function proposeChange(campaign: Campaign, { spec, status }: Feature, title: string): Ruling {
  if (campaign.mode === 'lite') {
    return refuse(
      'invalid_input',
      'A lite campaign has no change units.',
      'Split the feature with `assay campaign add`.',
    );
  }
  if (status === 'done' || status === 'skipped')
    return refuse('invalid_input', `${spec.id} is ${status}.`, 'Name an open feature.');
  if (!title.trim()) return refuse('usage', 'A change unit needs a title.', 'Pass --title TEXT.');
  const id = `CHG-${String(campaign.changes.size + 1).padStart(3, '0')}`;
  return Either.right([{ type: 'change_proposed', data: { id, feature_id: spec.id, title } }]);
}

const CHANGE_STEPS: Readonly<Record<ChangeStatus, { readonly to: ChangeStatus; readonly verb: string } | null>> = {
  proposed: { to: 'speccing', verb: 'to-spec' },
  speccing: { to: 'verifying', verb: 'to-verify' },
  verifying: { to: 'archived', verb: 'archive' },
  archived: null,
};

export function moveChange({ changes }: Campaign, data: CampaignData<'change_moved'>): Ruling {
  const unit = changes.get(data.id.toUpperCase());
  if (!unit) return refuse('not_found', `There is no change unit ${data.id}.`, 'Run `assay campaign change status`.');
  if (unit.status === data.to) return Either.right([]);
  const step = CHANGE_STEPS[unit.status];
  if (step?.to === data.to) return Either.right([{ type: 'change_moved', data: { ...data, id: unit.id } }]);
  const hint = step ? `Run \`assay campaign change ${step.verb} --change-id ${unit.id}\`.` : 'Propose another.';
  return refuse('invalid_input', `${unit.id} is ${unit.status}, and cannot become ${data.to}.`, hint);
}

/** `from` is empty to add a command. */
export function updateCommand({ spec, status }: Feature, from: string, to: string): Ruling {
  if (status === 'done')
    return refuse('invalid_input', `${spec.id} is done, and its checks now guard the others.`, 'Add a feature.');
  if (!to.trim()) return refuse('usage', 'The new command is missing.', 'Pass --update-command OLD NEW.');
  if (from && !spec.commands.includes(from)) {
    return refuse('not_found', `${spec.id} has no command ${from}.`, `Its commands are: ${some(spec.commands)}`);
  }
  return Either.right(from === to ? [] : [{ type: 'command_updated', data: { id: spec.id, from, to } }]);
}
