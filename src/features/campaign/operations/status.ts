import * as Effect from 'effect/Effect';
import type { Issue } from '../../../core/issue.ts';
import { joinPath } from '../../../core/tree.ts';
import { datedFolder } from '../../../engine/files.ts';
import type { Program } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { Files } from '../../../services/files.ts';
import { Project } from '../../../services/project.ts';
import { CAMPAIGN_STREAMS } from '../model/events.ts';
import { type CampaignEntry, campaignEntry, type SessionSummary, summaryOf } from '../model/overview.ts';
import { readyFeatures, unfinishedIssues } from '../model/rules.ts';
import { type Campaign, type Feature, featuresOf } from '../model/state.ts';
import { holdsEdits, VIEWS } from '../model/views.ts';
import { type CampaignChoice, isRunAlive, openCampaigns, readCampaign } from './store.ts';

const LARGEST_BYTES = 256 * 1024 * 1024;

export const viewsFolder = (name: string): Program<string> =>
  Effect.map(Project, ({ store }) => joinPath(store, CAMPAIGN_STREAMS.folder, name));

const differs = (path: string, text: string | null): Program<boolean> =>
  Effect.gen(function* () {
    const wanted = Buffer.from(text ?? '');
    const found = yield* (yield* Files).read(path, wanted.length);
    return found ? text === null || !wanted.equals(found) : text !== null;
  }).pipe(Effect.orElseSucceed(() => true));

/** People take `features.json` for the plan, and write in it. */
const keepEdits = (campaign: Campaign, name: string, path: string): Program<void> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const old = name === 'features.json' ? yield* files.read(path, LARGEST_BYTES) : null;
    if (!old?.length || !holdsEdits(new TextDecoder().decode(old), campaign)) return;
    const copy = joinPath(yield* datedFolder('backups'), name);
    yield* files.write(copy, old);
    yield* note(
      `Edits to ${name} have no effect, and are kept in ${copy}. Use \`assay campaign add\` or \`contract\`.`,
    );
  });

/**
 * Writes the views that differ from the ledger, and names them. A `quick` look trusts the long ones, if they are there.
 * Nothing reads a view, so a failure is only told.
 */
export const refreshViews = (campaign: Campaign, held: boolean, quick = false): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const folder = yield* viewsFolder(campaign.name);
    const stale: string[] = [];
    for (const { name, grows, render } of VIEWS) {
      const path = joinPath(folder, name);
      const [isTrusted] = quick && grows ? yield* Effect.orElseSucceed(files.inspect([path]), () => []) : [];
      if (isTrusted) continue;
      const text = campaign.archived ? null : render(campaign, held);
      if (!(yield* differs(path, text))) continue;
      stale.push(name);
      yield* keepEdits(campaign, name, path).pipe(
        Effect.zipRight(text === null ? files.remove([path]) : files.write(path, text)),
        Effect.catchAll(({ message }) => note(`${name} could not be brought up to date. ${message}`)),
      );
    }
    return stale;
  });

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
