import * as Effect from 'effect/Effect';
import { parseWorkId } from '../../../core/documents/work-id.ts';
import { failure } from '../../../core/errors.ts';
import { some } from '../../../core/text.ts';
import { appendTo } from '../../../engine/ledger/small-stream.ts';
import { eventsIn } from '../../../engine/ledger/writer.ts';
import { orRefuse, type Program, type Scoped } from '../../../engine/program.ts';
import { tell } from '../../../engine/progress.ts';
import { Ledger } from '../../../services/ledger.ts';
import { Lock } from '../../../services/lock.ts';
import type { CampaignEvent, RecordedCampaignEvent } from '../model/events.ts';
import { foldCampaign } from '../model/fold.ts';
import { campaignStatusOf } from '../model/overview.ts';
import type { Campaign } from '../model/state.ts';
import { CAMPAIGN_STREAMS, narrateCampaign } from '../model/stream.ts';
import { withStandingMerge } from './merges.ts';
import { refreshViews } from './views.ts';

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
