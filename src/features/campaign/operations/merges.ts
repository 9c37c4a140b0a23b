import * as Effect from 'effect/Effect';
import { findFolded } from '../../../engine/ledger/history.ts';
import type { Program } from '../../../engine/program.ts';
import { asOfNow } from '../../../engine/repository/landed.ts';
import { branchRef } from '../../../engine/repository/refs.ts';
import { Git } from '../../../services/git.ts';
import type { Campaign, CampaignMerge } from '../model/state.ts';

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

/**
 * Where the campaign's own change starts. What was merged into its branch from the base is no part of it, or a commit
 * that the base has dropped since would land again.
 */
export const startOfChange = (campaign: Campaign, standing: CampaignMerge | null, tip: string): Program<string> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const from = standing?.tip ?? campaign.baseCommit;
    const fork = git.forkPoint && (yield* git.forkPoint(branchRef(campaign.baseBranch), tip));
    if (!fork || fork === from || !(yield* git.isAncestor(standing?.commit ?? from, fork))) return from;
    const later = campaign.merges.slice(standing ? campaign.merges.indexOf(standing) + 1 : 0);
    const features = [...campaign.features.values()].flatMap(({ finished }) => finished ?? []);
    for (const { commit } of [...later, ...features]) {
      if ((yield* git.isAncestor(commit, fork)) && !(yield* git.isAncestor(commit, from))) return from;
    }
    return fork;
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
