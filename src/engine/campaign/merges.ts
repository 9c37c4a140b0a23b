import * as Effect from 'effect/Effect';
import type { Campaign, CampaignMerge } from '../../core/campaign/state.ts';
import { findFolded } from '../ledger/history.ts';
import type { Program } from '../program.ts';
import { asOfNow } from '../repository/landed.ts';

const isHeldByBase = ({ work_id }: CampaignMerge): Program<boolean> =>
  Effect.gen(function* () {
    const { work } = yield* findFolded(work_id);
    return !work || (yield* asOfNow(work)).merged !== null;
  });

/** The latest merge that the base still holds, together with each earlier one that it builds on. */
export const standingMerge = ({ merges, baseCommit }: Campaign): Program<CampaignMerge | null> =>
  Effect.gen(function* () {
    const standing: CampaignMerge[] = [];
    for (const merge of merges) {
      const isFounded = merge.from === baseCommit || standing.some(({ tip }) => tip === merge.from);
      if (isFounded && (yield* isHeldByBase(merge))) standing.push(merge);
    }
    return standing.at(-1) ?? null;
  });

/** A ledger cannot know that the base has lost a merge. Git is asked only about a campaign that would be called merged. */
export const withStandingMerge = (campaign: Campaign): Program<Campaign> =>
  !campaign.merged || campaign.aheadOfBase || campaign.archived
    ? Effect.succeed(campaign)
    : Effect.map(standingMerge(campaign), (merged) => ({
        ...campaign,
        merged,
        aheadOfBase: merged?.tip !== campaign.merged?.tip,
      }));
