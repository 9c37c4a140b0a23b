import * as Effect from 'effect/Effect';
import type { Issue } from '../../../core/issue.ts';
import type { Program } from '../../../engine/program.ts';
import { type CampaignEntry, campaignEntry } from '../model/overview.ts';
import { readyFeatures, unfinishedIssues } from '../model/schedule.ts';
import { type Campaign, type Feature, featuresOf } from '../model/state.ts';
import { type SessionSummary, summaryOf } from '../model/views/summary.ts';
import { type CampaignChoice, isRunAlive, openCampaigns, readCampaign } from './store.ts';
import { refreshViews, viewsFolder } from './views.ts';

export interface CampaignReport {
  readonly campaign: Campaign;
  /** Whether a run of it is alive. */
  readonly held: boolean;
  /** The folder of its views. */
  readonly views: string;
}

/** Reads the campaign's own ledger, and neither git nor the ledger of any work. */
export const inspectCampaign = ({ name }: CampaignChoice = {}): Program<CampaignReport> =>
  Effect.gen(function* () {
    const campaign = yield* readCampaign(name);
    const held = yield* isRunAlive(campaign);
    yield* refreshViews(campaign, held, true);
    return { campaign, held, views: yield* viewsFolder(campaign.name) };
  });

/** The open campaigns, or why they cannot be read. */
export const listCampaigns: Program<{
  readonly campaigns: ReadonlyArray<CampaignEntry>;
  readonly warnings: ReadonlyArray<Issue>;
}> = openCampaigns.pipe(
  Effect.flatMap((all) =>
    Effect.forEach(all, (each) => Effect.map(isRunAlive(each), (held) => campaignEntry(each, held))),
  ),
  Effect.match({
    onSuccess: (campaigns) => ({ campaigns, warnings: [] }),
    onFailure: ({ issues }) => ({ campaigns: [], warnings: issues }),
  }),
);

/** The hand-over for a fresh agent. */
export const summarizeCampaign = (choice: CampaignChoice = {}): Program<SessionSummary> =>
  Effect.map(inspectCampaign(choice), ({ campaign, held }) => summaryOf(campaign, held));

export interface NextFeature {
  readonly campaign: Campaign;
  /** The first that is ready to start. */
  readonly feature: Feature | null;
  readonly inProgress: ReadonlyArray<Feature>;
  /** If none is ready or in progress: why the campaign is nevertheless not complete. */
  readonly issues: ReadonlyArray<Issue>;
}

export const nextFeature = ({ name }: CampaignChoice = {}): Program<NextFeature> =>
  Effect.map(readCampaign(name), (campaign) => {
    const [feature = null] = readyFeatures(campaign);
    const inProgress = featuresOf(campaign, 'in_progress');
    return { campaign, feature, inProgress, issues: feature || inProgress.length ? [] : unfinishedIssues(campaign) };
  });
