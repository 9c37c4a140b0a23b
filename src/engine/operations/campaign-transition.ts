import * as Effect from 'effect/Effect';
import type { CampaignEvent } from '../../core/campaign/events.ts';
import type { FeatureStatus } from '../../core/campaign/plan.ts';
import { completionIssues, featureIn, focusIssues, moveIssues } from '../../core/campaign/rules.ts';
import { readyFeatures } from '../../core/campaign/schedule.ts';
import { type Campaign, type Feature, featuresOf } from '../../core/campaign/state.ts';
import { failure } from '../../core/errors.ts';
import { assess } from '../../core/work/gate.ts';
import { isFinished, type Work } from '../../core/work/state.ts';
import { landFeature, workFor } from '../campaign/feature-work.ts';
import { type CampaignChoice, changeCampaign, holdCampaign, readCampaign } from '../campaign/store.ts';
import { takeStock } from '../campaign/trial.ts';
import { findHistory, readHistory } from '../ledger/history.ts';
import { holdWork } from '../ledger/open.ts';
import { orRefuse, type Program, refuseIf } from '../program.ts';
import { masked } from '../secrets.ts';
import { captureWork } from './by-hand.ts';
import { restoreBranch } from './campaign-init.ts';
import { checkWork } from './check.ts';
import { reopenWork } from './reopen.ts';
import { reviewWork } from './run.ts';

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
}

export interface FeatureOutcome {
  readonly campaign: Campaign;
  readonly feature: Feature;
}

const workOf = ({ started }: Feature): Program<Work | null> =>
  started ? Effect.map(findHistory(started.work_id), ({ work }) => work) : Effect.succeed(null);

/** Reopening gives the work a new budget, and the agent the operator's lead. */
const giveAnotherGo = (feature: Feature, reason: string): Program<void> =>
  Effect.gen(function* () {
    const work = feature.status === 'blocked' ? yield* workOf(feature) : null;
    if (!work?.iterations || isFinished(work)) return;
    yield* reopenWork(work.id, { summary: reason.trim() || 'The operator asks for another try.' });
  });

const start = (campaign: Campaign, feature: Feature, worktree: boolean): Program<Campaign> =>
  Effect.gen(function* () {
    const { id } = feature.spec;
    yield* refuseIf(focusIssues(campaign, feature));
    yield* restoreBranch(campaign);
    yield* takeStock(campaign);
    const work = yield* workFor(campaign, feature);
    if (!work.merged) yield* refuseIf((yield* captureWork(work.id, { worktree })).issues);
    const started: CampaignEvent = {
      type: 'feature_started',
      data: { id, by: 'hand', work_id: work.id, passes_before: work.iterations },
    };
    return yield* changeCampaign(campaign.name, (now) =>
      Effect.flatMap(orRefuse(featureIn(now, id)), (same) =>
        Effect.as(
          refuseIf(focusIssues(now, same)),
          same.started?.work_id === work.id && same.status === 'in_progress' ? [] : [started],
        ),
      ),
    );
  });

/** Gathers the evidence for what is in the feature's checkout now, and lands it. */
const finish = (campaign: Campaign, feature: Feature): Program<Campaign> =>
  Effect.gen(function* () {
    const { id, merged } = yield* workFor(campaign, feature);
    if (!merged) {
      yield* captureWork(id);
      yield* refuseIf([...(yield* checkWork(id)).issues, ...completionIssues(campaign, feature)]);
      const unreviewed = assess((yield* readHistory(id)).work).some(({ code }) => code.startsWith('review_'));
      if (unreviewed) yield* refuseIf((yield* reviewWork(id)).issues);
    }
    return yield* landFeature(campaign.name, feature.spec.id, id);
  });

const putAside = (
  campaign: Campaign,
  feature: Feature,
  to: Exclude<FeatureStatus, 'in_progress' | 'done'>,
  reason: string,
): Program<Campaign> =>
  Effect.gen(function* () {
    const { id } = feature.spec;
    if (to === 'pending') yield* giveAnotherGo(feature, reason);
    const work = yield* workOf(feature);
    // Not while a run is at work on it.
    if (work) yield* holdWork(work.id, 'the transition');
    if (work?.merged && to === 'skipped') {
      return yield* failure('invalid_input', `${id} has already landed.`, 'Finish it with `assay campaign run`.');
    }
    const moved: CampaignEvent = { type: 'feature_moved', data: { id, to, reason: yield* masked(reason) } };
    return yield* changeCampaign(campaign.name, (now) =>
      Effect.flatMap(orRefuse(featureIn(now, id)), (same) => Effect.as(refuseIf(moveIssues(same, to)), [moved])),
    );
  }).pipe(Effect.scoped);

/** Moves a feature by hand. `in_progress` checks its branch out, and `done` verifies and lands it. */
export const transitionFeature = (request: TransitionRequest): Program<FeatureOutcome> =>
  Effect.gen(function* () {
    const { featureId, to, reason = '', worktree = false } = request;
    const found = yield* readCampaign(request.name);
    const [next] = to === 'in_progress' && !featuresOf(found, 'in_progress').length ? readyFeatures(found) : [];
    const feature = yield* orRefuse(featureIn(found, featureId ?? next?.spec.id));
    if (feature.status === to && to !== 'in_progress') return { campaign: found, feature };
    if (to !== 'in_progress') yield* refuseIf(moveIssues(feature, to));
    if (to === 'in_progress' || to === 'done') yield* holdCampaign(found.name, 'the transition');

    const campaign = yield* to === 'in_progress'
      ? start(found, feature, worktree)
      : to === 'done'
        ? finish(found, feature)
        : putAside(found, feature, to, reason);
    return { campaign, feature: campaign.features.get(feature.spec.id) ?? feature };
  }).pipe(Effect.scoped);
