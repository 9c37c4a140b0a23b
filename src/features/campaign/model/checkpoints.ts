import * as Either from 'effect/Either';
import { covers, plainPath } from '../../../core/claims.ts';
import { matcher } from '../../../core/globs.ts';
import { some } from '../../../core/text.ts';
import type { CampaignData, CampaignEvent } from './events.ts';
import { pathsAmong } from './paths.ts';
import type { FeatureSpec } from './plan.ts';
import { type Ruling, refuse } from './rules.ts';
import type { Feature } from './state.ts';

export const MOST_FAILURES_IN_A_ROW = 3;

/** The paths that the feature's `scope_out` names, or that lie outside its claims, if it has any. */
export function outOfScope({ scope_out, claims }: FeatureSpec, paths: ReadonlyArray<string>): ReadonlyArray<string> {
  const isExcluded = matcher(pathsAmong(scope_out));
  const isClaimed = (path: string): boolean => !claims.length || claims.some((claim) => covers(plainPath(claim), path));
  return paths.filter((path) => isExcluded(path) || !isClaimed(path));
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
