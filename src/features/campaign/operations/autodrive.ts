import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import type { Program } from '../../../engine/program.ts';
import { tipOf } from '../../../engine/repository/refs.ts';
import { masked } from '../../../engine/secrets.ts';
import type { CampaignEvent } from '../model/events.ts';
import type { Campaign } from '../model/state.ts';
import { type FinalReview, restoreReview } from './final-review.ts';
import { type CampaignChoice, changeCampaign, readCampaign } from './store.ts';

const REASON_CHARS = 2000;

export interface AutodriveRequest extends CampaignChoice {
  readonly on: boolean;
  /** How many features it may start in all. It stays until it is given again, and begins at 20. */
  readonly max_iterations?: number;
}

export interface AutodriveStatus {
  readonly campaign: Campaign;
  /** `null` unless the campaign's branch has been reviewed as it now is. */
  readonly review: FinalReview | null;
}

const statusOf = (campaign: Campaign): Program<AutodriveStatus> =>
  Effect.gen(function* () {
    return { campaign, review: campaign.review && (yield* restoreReview(campaign, yield* tipOf(campaign.branch))) };
  });

/** Does not wait for a run, which heeds the change before it starts another feature. */
const steer = ({ name }: CampaignChoice, event: (campaign: Campaign) => CampaignEvent): Program<AutodriveStatus> =>
  readCampaign(name).pipe(
    Effect.flatMap((found) => changeCampaign(found.name, (now) => Effect.succeed([event(now)]))),
    Effect.flatMap(statusOf),
  );

export const autodriveStatus = ({ name }: CampaignChoice = {}): Program<AutodriveStatus> =>
  Effect.flatMap(readCampaign(name), statusOf);

/** Sets the mode that `runCampaign` obeys. It starts nothing itself. */
export const setAutodrive = ({ on, max_iterations: cap, ...choice }: AutodriveRequest): Program<AutodriveStatus> =>
  cap !== undefined && !(Number.isSafeInteger(cap) && cap > 0)
    ? Effect.fail(failure('usage', "Autodrive's cap must be a whole number, 1 or more.", 'Try --max-iterations 20.'))
    : steer(choice, ({ autodrive }) => ({
        type: 'autodrive_set',
        data: { on, max_iterations: cap ?? autodrive.maxIterations },
      }));

/** Sets the fail marker. While it stands, autodrive starts nothing. */
export const failAutodrive = (request: CampaignChoice & { readonly reason: string }): Program<AutodriveStatus> =>
  Effect.gen(function* () {
    const reason = oneLine(yield* masked(request.reason), REASON_CHARS);
    if (!reason) return yield* failure('usage', 'The fail marker needs a reason.', 'Give one with --reason TEXT.');
    return yield* steer(request, () => ({ type: 'autodrive_failed', data: { reason } }));
  });

/** Turns it off, and forgets its cap, its count and its fail marker. */
export const resetAutodrive = (choice: CampaignChoice = {}): Program<AutodriveStatus> =>
  steer(choice, () => ({ type: 'autodrive_reset', data: {} }));
