import * as Either from 'effect/Either';
import { formatDuration } from '../../../core/documents/duration.ts';
import type { Parsed } from '../../../core/documents/source.ts';
import { nearest } from '../../../core/documents/spelling.ts';
import { claimsOverlap } from '../../../core/globs.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { refuse } from '../../../core/ledger/decider.ts';
import type { Role } from '../../../core/spec/work-spec.ts';
import { oneLine, plural, some } from '../../../core/text.ts';
import type { FeatureStatus } from './plan/schema.ts';
import { type Campaign, type Feature, featuresOf } from './state.ts';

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

/** `F2` comes before `F10`. */
const sortable = (id: string): string => id.replace(/\d+/g, (digits) => digits.padStart(12, '0'));

const byTurn = ({ spec: a }: Feature, { spec: b }: Feature): number =>
  a.priority - b.priority || (sortable(a.id) < sortable(b.id) ? -1 : 1);

/** The features that could start, in the order in which they would. */
export const readyFeatures = (campaign: Campaign): ReadonlyArray<Feature> =>
  featuresOf(campaign, 'pending')
    .filter((feature) => feature.spec.commands.length && !unmetDependencies(campaign, feature).length)
    .sort(byTurn);

interface Slots {
  readonly jobs: number;
  readonly running: ReadonlySet<string>;
  /** Features that this run has had its go at. One that the operator has since made pending gets another. */
  readonly tried: ReadonlySet<string>;
}

/** What a run starts now: first what an earlier run left in progress, and nothing whose claims are in use. */
export function toStart(campaign: Campaign, { jobs, running, tried }: Slots): ReadonlyArray<Feature> {
  const begun = featuresOf(campaign, 'in_progress').toSorted(byTurn);
  const { on, maxIterations, iterations } = campaign.autodrive;
  let allowed = on ? maxIterations - iterations : Infinity;
  const chosen: Feature[] = [];
  for (const feature of [...begun, ...readyFeatures(campaign)]) {
    const { id, claims } = feature.spec;
    if (running.size + chosen.length >= jobs) break;
    const isNew = feature.status === 'pending';
    if (running.has(id) || (tried.has(id) && !isNew)) continue;
    // One that waits for a person keeps its claims, since it has yet to land.
    const rivals = [...begun.filter(({ spec }) => isNew || running.has(spec.id)), ...chosen];
    if (rivals.some(({ spec }) => claimsOverlap(spec.claims, claims)) || (isNew && allowed-- <= 0)) continue;
    chosen.push(feature);
  }
  return chosen;
}

export function timeLeftMs({ limits, spent, running, updatedAt }: Campaign, nowMs: number): number | null {
  const unrecordedMs = running ? Math.max(0, nowMs - Date.parse(updatedAt)) : 0;
  return limits.time_ms === null ? null : Math.max(0, limits.time_ms - spent.time_ms - unrecordedMs);
}

/** Why no feature's agent may take a turn in this role. */
export function budgetIssues(campaign: Campaign, role: Role, nowMs: number): ReadonlyArray<Issue> {
  const { passes, tokens, time_ms } = campaign.limits;
  const spent = (what: string, flag: string): Issue =>
    issue(
      'budget_spent',
      `The campaign has spent its ${what}.`,
      `Give a higher total with \`assay campaign run ${flag}\`.`,
    );
  return [
    role === 'executor' &&
      passes !== null &&
      campaign.spent.passes >= passes &&
      spent(plural(passes, 'pass', 'passes'), '--max-iterations N'),
    tokens !== null && campaign.spent.tokens >= tokens && spent(plural(tokens, 'token'), '--max-tokens N'),
    time_ms !== null && timeLeftMs(campaign, nowMs) === 0 && spent(formatDuration(time_ms), '--max-time DURATION'),
  ].filter((each) => each !== false);
}

export function whyUnfinished(campaign: Campaign, feature: Feature): ReadonlyArray<Issue> {
  const { spec, status, blockHistory, heldFor } = feature;
  const { id } = spec;
  if (status === 'blocked') {
    const reason = oneLine(blockHistory.at(-1)?.reason ?? 'The plan says so.', 400);
    const look = feature.started ? `See \`assay work inspect ${feature.started.work_id}\`. ` : '';
    const hint = `${look}Have it tried again with ${transitionCommand(id, 'pending')}, and a lead or an answer in --reason.`;
    return [
      issue(
        'agent_blocked',
        `${id} is blocked: ${reason}`,
        reason === NOTHING_CHANGED ? `${hint} ${unchangedHint(id)}` : hint,
      ),
    ];
  }
  const waits = heldFor.length ? [...heldFor] : status === 'in_progress' ? completionIssues(campaign, feature) : [];
  if (waits.length) return waits;
  if (!spec.commands.length) return [uncheckable(id)];
  const statusOf = (other: string): string => campaign.features.get(other)?.status ?? '';
  const awaited = unmetDependencies(campaign, feature);
  const dropped = awaited.find((other) => /^(skipped|backlog)$/.test(statusOf(other)));
  const unmet = awaited.map((other) => `${other} (${statusOf(other)})`);
  return [
    issue(
      'not_merged',
      unmet.length ? `${id} waits for ${some(unmet)}.` : `${id} has not landed.`,
      dropped ? `Skip it too, or run ${transitionCommand(dropped, 'pending')}.` : 'Run `assay campaign run`.',
    ),
  ];
}

/** Why the campaign is not complete, with what needs a person first. Backlog and skipped features do not count. */
export const unfinishedIssues = (campaign: Campaign): ReadonlyArray<Issue> =>
  (['blocked', 'in_progress', 'pending'] as const)
    .flatMap((status) => featuresOf(campaign, status))
    .flatMap((feature) => whyUnfinished(campaign, feature));

export function autodriveIssues(campaign: Campaign): ReadonlyArray<Issue> {
  const { on, failure, iterations, maxIterations } = campaign.autodrive;
  if (on && failure)
    return [
      issue(
        'agent_blocked',
        `Autodrive has failed: ${failure}`,
        'Fix that, then run `assay campaign autodrive reset`.',
      ),
    ];
  if (!on || iterations < maxIterations || !readyFeatures(campaign).length) return [];
  const hint = 'Raise the cap with `assay campaign autodrive on --max-iterations N`.';
  return [issue('budget_spent', `Autodrive has started its ${plural(maxIterations, 'feature')}.`, hint)];
}
