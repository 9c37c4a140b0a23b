import * as Effect from 'effect/Effect';
import { TEST_INTEGRITY } from '../../../core/guards/verdict.ts';
import type { WorkId } from '../../../core/primitives.ts';
import { type Validation, validationsOf } from '../../../core/spec/work-spec.ts';
import { isCode } from '../../../core/test-side/table.ts';
import { isMereAddition, type TestSideChange } from '../../../core/test-side/test-side.ts';
import { some } from '../../../core/text.ts';
import { pathsOf } from '../../../core/tree.ts';
import { assess } from '../../../core/work/gate.ts';
import { currentReview, type Work } from '../../../core/work/state.ts';
import type { Landing } from '../../../engine/feature.ts';
import { tipOf } from '../../../engine/git/refs.ts';
import { testSideOf } from '../../../engine/guards/test-side.ts';
import { findFolded } from '../../../engine/ledger/history.ts';
import type { Session } from '../../../engine/ledger/session.ts';
import { type Program, refuseIf } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { publish } from '../../../engine/repository/dossier.ts';
import { unrevertedSince } from '../../../engine/repository/landed.ts';
import { Git } from '../../../services/git.ts';
import { type Feature, featuresOf } from '../model/state.ts';
import { distinctChecks } from '../model/work-inputs.ts';
import { withReview } from './spec.ts';
import { findCampaign, mergeOnBase } from './store.ts';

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

/** For the work that lands a campaign: the works of the features that the base lacks, in the order of their landing. */
export const featuresToLand = ({ spec }: Work): Program<ReadonlyArray<WorkId>> =>
  Effect.gen(function* () {
    const campaign = spec.campaign?.feature === null ? yield* findCampaign(spec.campaign.name) : null;
    const tip = campaign && (yield* tipOf(campaign.branch));
    if (!campaign || !tip) return [];
    const from = (yield* mergeOnBase(campaign))?.tip ?? campaign.baseCommit;
    const landed = featuresOf(campaign, 'done').flatMap(({ finished }) => finished ?? []);
    return [...(yield* unrevertedSince(from, tip))].flatMap(
      (commit) => landed.find((each) => each.commit === commit && each.work_id)?.work_id ?? [],
    );
  });

/** A new helper may be loaded unasked, or be found before an old one. */
const bearsOnOldTests = (change: TestSideChange): boolean =>
  !isMereAddition(change) || (change.kind === 'support' && isCode(change.path));

/** The changed files on which a check rests that was there before. */
const changedUnderChecks = ({ spec }: Work, { inherited, ...trees }: Landing): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { directory, workflow } = spec;
    const setup = workflow.setup.map(({ command }) => command);
    const globs = workflow.guards.find(({ name }) => name === TEST_INTEGRITY)?.paths ?? [];
    // Asked apart, since a new file that the feature's own check names would be taken for part of that check.
    const groups = [validationsOf(spec), [...workflow.validations, ...inherited]].filter(({ length }) => length);
    const sides = yield* Effect.forEach(groups, (validations) =>
      testSideOf({ directory, validations, setup, globs, ...trees }),
    );
    const paths = sides.flatMap(({ changes, inline }) => pathsOf([...changes.filter(bearsOnOldTests), ...inline]));
    return [...new Set(paths)];
  });

/**
 * No run can tell a repaired test from a hollowed one, or a true declaration from a false one. So a feature that
 * touches an old test, or declares that no test shows its change, loses its waiver of review.
 */
export const requireReviewOfTests = (session: Session, landing: Landing): Program<void> =>
  Effect.gen(function* () {
    const { work } = session;
    if (!work.spec.review_waived || currentReview(work)?.result === 'PASS') return;
    const paths = yield* changedUnderChecks(work, landing);
    if (!paths.length && !work.unwitnessed.length) return;
    const { review_waived: _waived, ...spec } = work.spec;
    const reason = paths.length
      ? `It changes what existing checks rest on, and so needs a review: ${some(paths)}.`
      : 'It declares that no test shows its change, and so needs a review.';
    yield* session.decide({ kind: 'amend', spec: withReview(spec, true), reason });
    yield* note(reason);
    yield* publish(session.history);
    yield* refuseIf(assess(session.work));
  });
