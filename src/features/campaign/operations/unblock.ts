import * as Effect from 'effect/Effect';
import { isFinished, type Work } from '../../../core/work/state.ts';
import { statusOf, type WorkStatus } from '../../../core/work/status.ts';
import { findFolded } from '../../../engine/ledger/history.ts';
import { reopenWork } from '../../../engine/operations/work/reopen.ts';
import type { Program } from '../../../engine/program.ts';
import type { CampaignEvent } from '../model/events.ts';
import { type Campaign, type Feature, featuresOf } from '../model/state.ts';
import { changeCampaign } from './store.ts';

/** A run blocks a feature when its work has stopped. In any of these states, someone has seen to it since. */
const SEEN_TO: ReadonlyArray<WorkStatus> = ['ready', 'candidate', 'awaiting_approval', 'reopened'];

export const workOf = ({ started }: Feature): Program<Work | null> =>
  started ? Effect.map(findFolded(started.work_id), ({ work }) => work) : Effect.succeed(null);

/** Reopening gives the work a new budget, and the agent the operator's lead. */
export const retry = (feature: Feature, lead: string): Program<void> =>
  Effect.gen(function* () {
    const work = feature.status === 'in_progress' ? null : yield* workOf(feature);
    if (!work?.iterations || isFinished(work) || (!lead.trim() && SEEN_TO.includes(statusOf(work)))) return;
    yield* reopenWork(work.id, { summary: lead.trim() || 'The operator asks for another try.' });
  });

const hasMovedOn = (feature: Feature): Program<boolean> =>
  Effect.map(
    workOf(feature),
    (work) => work !== null && (work.merged !== null || (feature.blockedByRun && SEEN_TO.includes(statusOf(work)))),
  );

/** Unblocks the features whose works the operator has answered, repaired or merged. */
export const unblockSeenTo = (campaign: Campaign): Program<Campaign> =>
  Effect.gen(function* () {
    const ids = (yield* Effect.filter(featuresOf(campaign, 'blocked'), hasMovedOn)).map(({ spec }) => spec.id);
    if (!ids.length) return campaign;
    return yield* changeCampaign(campaign.name, ({ features }) =>
      Effect.succeed(
        ids
          .filter((id) => features.get(id)?.status === 'blocked')
          .map((id): CampaignEvent => ({ type: 'feature_moved', data: { id, to: 'pending', reason: '', by: 'run' } })),
      ),
    );
  });
