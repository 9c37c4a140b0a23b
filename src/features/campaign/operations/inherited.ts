import * as Effect from 'effect/Effect';
import type { Validation } from '../../../core/spec/contract.ts';
import { validationsOf } from '../../../core/spec/work-spec.ts';
import type { Work } from '../../../core/work/state.ts';
import { findFolded } from '../../../engine/ledger/history.ts';
import type { Program } from '../../../engine/program.ts';
import { tipOf } from '../../../engine/repository/refs.ts';
import { Git } from '../../../services/git.ts';
import { distinctChecks } from '../model/checks.ts';
import { type Feature, featuresOf } from '../model/state.ts';
import { findCampaign } from './store.ts';

/** Its work and git are asked, since the campaign hears of a landing only afterwards, or after a crash not at all. */
const hasLanded = ({ status, started }: Feature): Program<boolean> =>
  Effect.gen(function* () {
    if (status === 'done' || !started) return status === 'done';
    const { work } = yield* findFolded(started.work_id);
    if (!work?.merging) return Boolean(work?.merged);
    return yield* (yield* Git).isAncestor(work.merging.to.commit, (yield* tipOf(work.baseBranch)) ?? '');
  });

/** The checks of the features that have landed before this one. A flaky one must not be blamed on it. */
export const inheritedChecks = ({ spec }: Work): Program<ReadonlyArray<Validation>> =>
  Effect.gen(function* () {
    const campaign = spec.campaign?.feature ? yield* findCampaign(spec.campaign.name) : null;
    const others = campaign ? featuresOf(campaign).filter((other) => other.spec.id !== spec.campaign?.feature) : [];
    const landed = (yield* Effect.filter(others, hasLanded)).map((other) => other.spec);
    return distinctChecks(landed, validationsOf(spec)).map((check) => ({ ...check, retries: 1 }));
  });
