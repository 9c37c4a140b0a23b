import * as Effect from 'effect/Effect';
import { streamKind } from '../../core/ledger/format.ts';
import type { FeaturePorts } from '../../engine/feature.ts';
import { CAMPAIGN_STREAMS } from './model/events.ts';
import { VIEW_SCHEMAS } from './model/views.ts';
import { featuresToLand, inheritedChecks, requireReviewOfTests } from './operations/landing.ts';
import { withCampaignSettings } from './operations/spec.ts';
import { isCampaignHeld } from './operations/store.ts';

export const campaign: FeaturePorts = {
  streams: [streamKind(CAMPAIGN_STREAMS)],
  schemas: Object.entries(VIEW_SCHEMAS).map(([name, schema]) => ({
    path: `campaign/${name}`,
    title: `A campaign's ${name}`,
    schema,
  })),
  amend: withCampaignSettings,
  inheritedChecks,
  partsOf: featuresToLand,
  beforeLanding: requireReviewOfTests,
  // A campaign that is at work speaks for its own works.
  notifiesFor: ({ spec }) => (spec.campaign ? isCampaignHeld(spec.campaign.name) : Effect.succeed(false)),
};

export { summaryText } from './commands/render.ts';
export { CAMPAIGN_STREAMS } from './model/events.ts';
export { campaignEntry, campaignView, type SessionSummary, summaryOf } from './model/overview.ts';
export { readyCampaign } from './operations/merge.ts';
export { inspectCampaign, listCampaigns } from './operations/status.ts';
export { isRunAlive, openCampaigns } from './operations/store.ts';
