import { formatDuration } from '../../../core/documents/duration.ts';
import { claimsOverlap } from '../../../core/globs.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import type { Role } from '../../../core/spec/work-spec.ts';
import { oneLine, plural, some } from '../../../core/text.ts';
import {
  completionIssues,
  NOTHING_CHANGED,
  transitionCommand,
  unchangedHint,
  uncheckable,
  unmetDependencies,
} from './rules.ts';
import { type Campaign, type Feature, featuresOf } from './state.ts';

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
  const shelved = unmetDependencies(campaign, feature).find((other) =>
    /^(skipped|backlog)$/.test(campaign.features.get(other)?.status ?? ''),
  );
  const unmet = unmetDependencies(campaign, feature).map(
    (other) => `${other} (${campaign.features.get(other)?.status})`,
  );
  return [
    issue(
      'not_merged',
      unmet.length ? `${id} waits for ${some(unmet)}.` : `${id} has not landed.`,
      shelved ? `Skip it too, or run ${transitionCommand(shelved, 'pending')}.` : 'Run `assay campaign run`.',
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
        'Mend that, then run `assay campaign autodrive reset`.',
      ),
    ];
  if (!on || iterations < maxIterations || !readyFeatures(campaign).length) return [];
  const hint = 'Raise the cap with `assay campaign autodrive on --max-iterations N`.';
  return [issue('budget_spent', `Autodrive has started its ${plural(maxIterations, 'feature')}.`, hint)];
}
