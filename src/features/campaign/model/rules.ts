import * as Either from 'effect/Either';
import type { Parsed } from '../../../core/documents/source.ts';
import { nearest } from '../../../core/documents/spelling.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { some } from '../../../core/text.ts';
import type { FeatureStatus } from './plan/schema.ts';
import { type Campaign, type Feature, featuresOf } from './state.ts';

export const refuse = (...args: Parameters<typeof issue>): Parsed<never> => Either.left([issue(...args)]);

export const BEGIN_HINT = 'Begin one with `assay campaign init "GOAL"`, or with --from FILE.';

const TRANSITIONS: Readonly<Record<FeatureStatus, ReadonlyArray<FeatureStatus>>> = {
  backlog: ['pending', 'in_progress', 'skipped'],
  pending: ['in_progress', 'backlog', 'blocked', 'skipped'],
  in_progress: ['done', 'pending', 'blocked', 'skipped'],
  blocked: ['pending', 'in_progress', 'backlog', 'skipped'],
  skipped: ['pending', 'backlog'],
  done: [],
};

export const transitionCommand = (id: string, to: FeatureStatus): string =>
  `\`assay campaign transition --feature-id ${id} --to ${to}\``;

/** Why a feature is blocked that an earlier one may have covered. Its checks may as well be too weak to tell. */
export const NOTHING_CHANGED = 'Its checks pass, but nothing was changed for it.';

export const unchangedHint = (id: string): string =>
  `If it is already there, run \`assay campaign transition --feature-id ${id} --to done --unchanged\`.`;

/** The feature of that ID, in any case; with no ID, the one that is in progress. */
export function featureIn(campaign: Campaign, id?: string): Parsed<Feature> {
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

export function moveIssues(
  { spec: { id, commands }, status, started }: Feature,
  to: FeatureStatus,
): ReadonlyArray<Issue> {
  if (to === 'pending' && !commands.length) return [uncheckable(id)];
  if (status === to || TRANSITIONS[status].includes(to)) return [];
  if (to === 'done') {
    // Its work may have gone on meanwhile. The gate says whether that is enough.
    if (started && (status === 'blocked' || status === 'pending')) return [];
    return [
      issue(
        'evidence_stale',
        `${id} is ${status}, and has no evidence.`,
        `Start it with ${transitionCommand(id, 'in_progress')}.`,
      ),
    ];
  }
  const hint =
    status === 'done' ? 'Add a feature for what is still wanted.' : `It can become: ${some(TRANSITIONS[status])}.`;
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
