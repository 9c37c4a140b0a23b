import * as Effect from 'effect/Effect';
import { handleWith } from '../../../engine/ledger/writer.ts';
import type { Program } from '../../../engine/program.ts';
import { tell } from '../../../engine/progress.ts';
import type { CampaignCommand } from '../model/decide.ts';
import { type CampaignFact, campaignDecider } from '../model/decide.ts';
import type { RecordedCampaignEvent } from '../model/events.ts';
import { CAMPAIGN_STREAMS } from '../model/events.ts';
import type { Campaign } from '../model/state.ts';
import { refreshViews } from './status.ts';
import { isRunAlive, withMergeOnBase } from './store.ts';

declare module '../../../engine/progress.ts' {
  interface FeatureProgress {
    /** An event of a campaign is durable. Its features' works have events of their own. */
    readonly campaign: {
      readonly kind: 'campaign';
      readonly event: RecordedCampaignEvent;
      readonly campaign: Campaign;
      readonly text: string;
    };
  }
}

/** Has the command decided on the campaign as it is at the moment of writing, which is `before`. */
export const handleCampaign = (
  name: string,
  command: CampaignCommand,
): Program<{ readonly before: Campaign | null; readonly campaign: Campaign }> =>
  Effect.gen(function* () {
    let before: Campaign | null = null;
    const { state, added } = yield* handleWith({ kind: CAMPAIGN_STREAMS, decider: campaignDecider }, name, (found) => {
      before = found;
      return Effect.succeed(command);
    }).pipe(Effect.uninterruptible);
    if (!state) return yield* Effect.dieMessage(`${name} has not been created.`);
    const campaign = yield* withMergeOnBase(state);
    if (added.some(({ type }) => !type.startsWith('turn_'))) yield* refreshViews(campaign, yield* isRunAlive(campaign));
    for (const event of added)
      yield* tell({ kind: 'campaign', event, campaign, text: CAMPAIGN_STREAMS.narrate(event) });
    return { before, campaign };
  });

export const changeCampaign = (name: string, command: CampaignCommand): Program<Campaign> =>
  Effect.map(handleCampaign(name, command), ({ campaign }) => campaign);

export const observeCampaign = (name: string, event: CampaignFact): Program<Campaign> =>
  changeCampaign(name, { kind: 'observe', event });
