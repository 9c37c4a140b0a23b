import * as Effect from 'effect/Effect';
import { errorOf, failure } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import { assess } from '../../../core/work/gate.ts';
import { isFinished } from '../../../core/work/state.ts';
import { readFolded } from '../../../engine/ledger/history.ts';
import { abandonWork } from '../../../engine/operations/work/archive.ts';
import { captureWork } from '../../../engine/operations/work/by-hand.ts';
import { checkWork } from '../../../engine/operations/work/check.ts';
import { holdWork } from '../../../engine/operations/work/open.ts';
import { reviewWork } from '../../../engine/operations/work/run.ts';
import { orRefuse, type Program, refuseIf } from '../../../engine/program.ts';
import { masked } from '../../../engine/secrets.ts';
import type { FeatureStatus } from '../model/plan/schema.ts';
import {
  approvalIssues,
  completionIssues,
  featureIn,
  focusIssues,
  moveIssues,
  NOTHING_CHANGED,
  readyFeatures,
  unchangedHint,
  uncheckable,
} from '../model/rules.ts';
import { type Campaign, type Feature, featuresOf } from '../model/state.ts';
import { takeBaseline, verifyUnchanged } from './baseline.ts';
import { landFeature, retry, workFor, workOf } from './feature-work.ts';
import type { FeatureOutcome } from './features.ts';
import { restoreBranch } from './init.ts';
import { type CampaignChoice, holdCampaign, readCampaign } from './store.ts';
import { changeCampaign } from './write.ts';

export interface FocusRequest extends CampaignChoice {
  /** The default is the feature in progress, or else the next. */
  readonly featureId?: string;
  /** Work in a worktree, and leave this checkout alone. */
  readonly worktree?: boolean;
}

export interface TransitionRequest extends FocusRequest {
  readonly to: FeatureStatus;
  /** When a feature is unblocked, its agent is told this. */
  readonly reason?: string;
  /** With `done`: the campaign's branch already has the feature. Its checks must pass there. */
  readonly unchanged?: boolean;
}

/** A work that was only checked out would not be the feature in progress. */
const viaFocus = (id: string, { hint, ...rest }: Issue): Issue => ({
  ...rest,
  hint: hint.replace(/assay work checkout \S+ --worktree/, `assay campaign focus ${id} --worktree`),
});

const start = (campaign: Campaign, feature: Feature, worktree: boolean): Program<Campaign> =>
  Effect.gen(function* () {
    const { id } = feature.spec;
    yield* refuseIf(focusIssues(campaign, feature));
    yield* restoreBranch(campaign);
    yield* takeBaseline(campaign);
    const work = yield* workFor(campaign, feature);
    const checkedOut = Effect.mapError(captureWork(work.id, { worktree }), ({ issues }) =>
      errorOf(issues.map((each) => viaFocus(id, each))),
    );
    if (!work.merged) yield* refuseIf((yield* checkedOut).issues);
    const data = { id, by: 'hand', work_id: work.id, passes_before: work.iterations } as const;
    return yield* changeCampaign(campaign.name, { kind: 'start_feature', data });
  });

/** Gathers the evidence for what is in the feature's checkout now, and lands it. */
const finish = (campaign: Campaign, feature: Feature): Program<Campaign> =>
  Effect.gen(function* () {
    const { id, merged, spec } = yield* workFor(campaign, feature);
    if (!merged) {
      yield* captureWork(id);
      yield* refuseIf([...(yield* checkWork(id)).issues, ...completionIssues(campaign, feature)]);
      const codes = assess((yield* readFolded(id)).work).map(({ code }) => code);
      if (codes.includes('no_changes'))
        return yield* failure('no_changes', NOTHING_CHANGED, unchangedHint(feature.spec.id));
      const unreviewed = codes.some((code) => code.startsWith('review_'));
      if (unreviewed) yield* refuseIf((yield* reviewWork(id)).issues);
    }
    // Only the landing finds out whether a review is needed after all.
    return yield* Effect.catchTag(landFeature(campaign.name, feature.spec.id, id), 'Refused', (refusal) =>
      Effect.flatMap(readFolded(id), ({ work }) =>
        spec.review_waived && !work.spec.review_waived ? finish(campaign, feature) : refusal,
      ),
    );
  });

/** Done on the terms of a feature that a plan marks so. A work that was begun for it is given up. */
const finishUnchanged = (campaign: Campaign, feature: Feature): Program<Campaign> =>
  Effect.gen(function* () {
    const { id, commands } = feature.spec;
    const work = yield* workOf(feature);
    if (work?.merged || work?.merging) return yield* finish(campaign, feature);
    const unchecked = commands.length ? [] : [uncheckable(id)];
    yield* refuseIf([...approvalIssues(campaign), ...unchecked, ...completionIssues(campaign, feature)]);
    yield* restoreBranch(campaign);
    const commit = yield* verifyUnchanged(campaign, feature);
    if (work && !isFinished(work)) yield* abandonWork(work.id, { reason: `${campaign.branch} already has ${id}.` });
    return yield* changeCampaign(campaign.name, {
      kind: 'finish_feature',
      data: { id, commit, work_id: null, approved_paths: [] },
    });
  });

const putAside = (
  campaign: Campaign,
  feature: Feature,
  to: Exclude<FeatureStatus, 'in_progress' | 'done'>,
  reason: string,
): Program<Campaign> =>
  Effect.gen(function* () {
    const { id } = feature.spec;
    if (to === 'pending') yield* retry(feature, reason);
    const work = yield* workOf(feature);
    // Not while a run is at work on it.
    if (work) yield* holdWork(work.id, 'the transition');
    if (work?.merged && to === 'skipped') {
      return yield* failure('invalid_input', `${id} has already landed.`, 'Finish it with `assay campaign run`.');
    }
    return yield* changeCampaign(campaign.name, {
      kind: 'move_feature',
      data: { id, to, reason: yield* masked(reason) },
    });
  }).pipe(Effect.scoped);

/** Moves a feature by hand. `in_progress` checks its branch out, and `done` verifies and lands it. */
export const transitionFeature = (request: TransitionRequest): Program<FeatureOutcome> =>
  Effect.gen(function* () {
    const { featureId, to, reason = '', worktree = false, unchanged = false } = request;
    if (unchanged && to !== 'done') return yield* failure('usage', '--unchanged goes with --to done.', 'Leave it out.');
    const found = yield* readCampaign(request.name);
    const [next] = to === 'in_progress' && !featuresOf(found, 'in_progress').length ? readyFeatures(found) : [];
    const feature = yield* orRefuse(featureIn(found, featureId ?? next?.spec.id));
    if (feature.status === to && to !== 'in_progress') return { campaign: found, feature };
    if (to !== 'in_progress' && !unchanged) yield* refuseIf(moveIssues(feature, to));
    // Only these two may happen during a run: the others would do its work, or lower its bar.
    if (to !== 'pending' && to !== 'blocked') yield* holdCampaign(found.name, 'the transition');

    const campaign = yield* to === 'in_progress'
      ? start(found, feature, worktree)
      : to === 'done'
        ? (unchanged ? finishUnchanged : finish)(found, feature)
        : putAside(found, feature, to, reason);
    return { campaign, feature: campaign.features.get(feature.spec.id) ?? feature };
  }).pipe(Effect.scoped);
