// Reading campaigns. `assay status` loads this, so the rules and the plan's parsers stay out: they are in write.ts.

import * as Effect from 'effect/Effect';
import { parseWorkId } from '../../../core/documents/work-id.ts';
import { failure } from '../../../core/errors.ts';
import { some } from '../../../core/text.ts';
import { findFolded } from '../../../engine/ledger/history.ts';
import { eventsIn } from '../../../engine/ledger/writer.ts';
import { orRefuse, type Program, type Scoped } from '../../../engine/program.ts';
import { asOfNow } from '../../../engine/repository/facts.ts';
import { Ledger } from '../../../services/ledger.ts';
import { Lock } from '../../../services/lock.ts';
import { CAMPAIGN_STREAMS } from '../model/events.ts';
import { campaignStatusOf } from '../model/overview.ts';
import { BEGIN_HINT } from '../model/rules.ts';
import { type Campaign, type CampaignMerge, foldCampaign } from '../model/state.ts';

/** Every operation on a campaign may name it. */
export interface CampaignChoice {
  /** The default is the one that is open. */
  readonly name?: string;
}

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
    return campaign && (yield* withMergeOnBase(campaign));
  });

export const openCampaigns: Program<ReadonlyArray<Campaign>> = Effect.gen(function* () {
  const { folder } = CAMPAIGN_STREAMS;
  const streams = yield* (yield* Ledger).list(folder);
  const all = yield* Effect.forEach(streams, ({ stream }) => findCampaign(stream.slice(folder.length + 1)));
  return all.flatMap((campaign) => (campaign && !campaign.archived ? [campaign] : []));
});

/** Takes no lock. Without a name, one that has yet to be merged comes before those that have been. */
export const readCampaign = (name?: string): Program<Campaign> =>
  Effect.gen(function* () {
    if (name !== undefined) {
      const named = yield* findCampaign(name.normalize('NFC'));
      if (named && !named.archived) return named;
      return yield* failure('not_found', `There is no open campaign named ${name}.`, BEGIN_HINT);
    }
    const all = yield* openCampaigns;
    const unmerged = all.filter((each) => campaignStatusOf(each, false) !== 'merged');
    const [only, ...others] = unmerged.length ? unmerged : all;
    if (!only) return yield* failure('not_found', 'There is no open campaign.', BEGIN_HINT);
    if (!others.length) return only;
    return yield* failure(
      'usage',
      `Several campaigns are open: ${some(all.map((each) => each.name))}.`,
      'Name one with --name.',
    );
  });

/** Holds the campaign, and gives it as it is from then on. */
export const takeCampaign = (name: string | undefined, purpose: string): Scoped<Campaign> =>
  Effect.flatMap(readCampaign(name), (found) =>
    Effect.zipRight(holdCampaign(found.name, purpose), readCampaign(found.name)),
  );

const isHeldByBase = ({ work_id }: CampaignMerge): Program<boolean> =>
  Effect.gen(function* () {
    const { work } = yield* findFolded(work_id);
    return !work || (yield* asOfNow(work)).merged !== null;
  });

/** The latest merge that the base still holds, together with each earlier one that it builds on. */
export const mergeOnBase = ({ merges, baseCommit }: Campaign): Program<CampaignMerge | null> =>
  Effect.gen(function* () {
    const held: CampaignMerge[] = [];
    for (const merge of merges) {
      const isFounded = merge.from === baseCommit || held.some(({ tip }) => tip === merge.from);
      if (isFounded && (yield* isHeldByBase(merge))) held.push(merge);
    }
    return held.at(-1) ?? null;
  });

/** A ledger cannot know that the base has lost a merge. Git is asked only about a campaign that would be called merged. */
export const withMergeOnBase = (campaign: Campaign): Program<Campaign> =>
  !campaign.merged || campaign.aheadOfBase || campaign.archived
    ? Effect.succeed(campaign)
    : Effect.map(mergeOnBase(campaign), (merged) => ({
        ...campaign,
        merged,
        aheadOfBase: merged?.tip !== campaign.merged?.tip,
      }));
