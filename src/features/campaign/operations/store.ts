import * as Effect from 'effect/Effect';
import { parseWorkId } from '../../../core/documents/work-id.ts';
import { failure } from '../../../core/errors.ts';
import { some } from '../../../core/text.ts';
import { findFolded } from '../../../engine/ledger/history.ts';
import { appendTo } from '../../../engine/ledger/small-stream.ts';
import { eventsIn } from '../../../engine/ledger/writer.ts';
import { orRefuse, type Program, type Scoped } from '../../../engine/program.ts';
import { tell } from '../../../engine/progress.ts';
import { asOfNow } from '../../../engine/repository/landed.ts';
import { branchRef } from '../../../engine/repository/refs.ts';
import { Git } from '../../../services/git.ts';
import { Ledger } from '../../../services/ledger.ts';
import { Lock } from '../../../services/lock.ts';
import { CAMPAIGN_STREAMS, type CampaignEvent, narrateCampaign, type RecordedCampaignEvent } from '../model/events.ts';
import { campaignStatusOf } from '../model/overview.ts';
import { type Campaign, type CampaignMerge, foldCampaign } from '../model/state.ts';
import { refreshViews } from './status.ts';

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

/** Every operation on a campaign may name it. */
export interface CampaignChoice {
  /** The default is the one that is open. */
  readonly name?: string;
}

const BEGIN = 'Begin one with `assay campaign init "GOAL"`, or with --from FILE.';

const runLock = (name: string): string => `${CAMPAIGN_STREAMS.folder}/${name}/run`;

/** Held for as long as a command starts, lands or retires features. */
export const holdCampaign = (name: string, purpose: string): Scoped<void> =>
  Effect.flatMap(Lock, (lock) => lock.hold(runLock(name), `${purpose} of the campaign ${name}`));

export const isCampaignHeld = (name: string): Program<boolean> =>
  Effect.flatMap(Lock, (lock) => lock.holder(runLock(name))).pipe(Effect.map((holder) => holder !== null));

export const isRunAlive = ({ name, running }: Campaign): Program<boolean> =>
  running ? isCampaignHeld(name) : Effect.succeed(false);

/** Archived ones too. */
export const findCampaign = (name: string): Program<Campaign | null> =>
  Effect.gen(function* () {
    yield* orRefuse(parseWorkId(name));
    const campaign = foldCampaign(yield* eventsIn(CAMPAIGN_STREAMS, name));
    return campaign && (yield* withStandingMerge(campaign));
  });

const open = (name: string, campaign: Campaign | null): Program<Campaign> =>
  campaign && !campaign.archived
    ? Effect.succeed(campaign)
    : Effect.fail(failure('not_found', `There is no open campaign named ${name}.`, BEGIN));

export const openCampaigns: Program<ReadonlyArray<Campaign>> = Effect.gen(function* () {
  const { folder } = CAMPAIGN_STREAMS;
  const streams = yield* (yield* Ledger).list(folder);
  const all = yield* Effect.forEach(streams, ({ stream }) => findCampaign(stream.slice(folder.length + 1)));
  return all.flatMap((campaign) => (campaign && !campaign.archived ? [campaign] : []));
});

/** Takes no lock. Without a name, one that has yet to be merged comes before those that have been. */
export const readCampaign = (name?: string): Program<Campaign> =>
  Effect.gen(function* () {
    if (name !== undefined) return yield* open(name, yield* findCampaign(name.normalize('NFC')));
    const all = yield* openCampaigns;
    const unmerged = all.filter((each) => campaignStatusOf(each, false) !== 'merged');
    const [only, ...others] = unmerged.length ? unmerged : all;
    if (!only) return yield* failure('not_found', 'There is no open campaign.', BEGIN);
    if (!others.length) return only;
    return yield* failure(
      'usage',
      `Several campaigns are open: ${some(all.map((each) => each.name))}.`,
      'Name one with --name.',
    );
  });

/** Appends to a stream that may hold no campaign yet, and tells of what was added. */
export const writeCampaign = (
  name: string,
  decide: (campaign: Campaign | null) => Program<ReadonlyArray<CampaignEvent>>,
): Program<Campaign> =>
  Effect.gen(function* () {
    let known = 0;
    const events: ReadonlyArray<RecordedCampaignEvent> = yield* appendTo(CAMPAIGN_STREAMS, name, (before) => {
      known = before.length;
      return decide(foldCampaign(before));
    }).pipe(Effect.uninterruptible);
    const folded = foldCampaign(events);
    if (!folded) return yield* Effect.dieMessage(`${name} has not been created.`);
    const campaign = yield* withStandingMerge(folded);
    const added = events.slice(known);
    if (added.some(({ type }) => !type.startsWith('turn_'))) yield* refreshViews(campaign, yield* isRunAlive(campaign));
    for (const event of added) yield* tell({ kind: 'campaign', event, campaign, text: narrateCampaign(event) });
    return campaign;
  });

/** Decides on the campaign as it is at the moment of writing. */
export const changeCampaign = (
  name: string,
  decide: (campaign: Campaign) => Program<ReadonlyArray<CampaignEvent>>,
): Program<Campaign> => writeCampaign(name, (campaign) => Effect.flatMap(open(name, campaign), decide));

export const recordIn = (name: string, ...events: ReadonlyArray<CampaignEvent>): Program<Campaign> =>
  changeCampaign(name, () => Effect.succeed(events));
