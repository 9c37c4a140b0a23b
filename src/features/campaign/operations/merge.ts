import * as Effect from 'effect/Effect';
import { messageIssues } from '../../../core/commit/message.ts';
import { failure } from '../../../core/errors.ts';
import { literalGlob } from '../../../core/globs.ts';
import type { CommitId, WorkId } from '../../../core/primitives.ts';
import { assess } from '../../../core/work/gate.ts';
import { landingCommand } from '../../../core/work/status.ts';
import { advanceBranch, baseTipOf, branchRef, tipOf } from '../../../engine/git/refs.ts';
import { pointAt } from '../../../engine/git/trees.ts';
import { findFolded, liveIds } from '../../../engine/ledger/history.ts';
import { abandonWork, archiveWork } from '../../../engine/operations/work/archive.ts';
import { recordCreation } from '../../../engine/operations/work/create.ts';
import { inspectWork, type WorkReport } from '../../../engine/operations/work/inspect.ts';
import { type MergeRequest, mergeWork } from '../../../engine/operations/work/merge.ts';
import { openSession } from '../../../engine/operations/work/open.ts';
import { reviewWork } from '../../../engine/operations/work/run.ts';
import { type Program, refuseIf } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { asOfNow } from '../../../engine/repository/facts.ts';
import { landedElsewhere } from '../../../engine/repository/landed.ts';
import { Git } from '../../../services/git.ts';
import { approvalIssues, moveIssues, unfinishedIssues } from '../model/rules.ts';
import { type Campaign, type CampaignMerge, featuresOf, workPrefix } from '../model/state.ts';
import { distinctChecks, wholeBrief } from '../model/work-inputs.ts';
import { finalReviewIssues } from './autodrive.ts';
import { landFeature, openWorks } from './feature-work.ts';
import { specIn, withReview } from './spec.ts';
import { findCampaign, mergeOnBase, readCampaign, takeCampaign } from './store.ts';
import { chargeWork } from './workers.ts';
import { observeCampaign } from './write.ts';

const TIP_CHARS = 7;

/** One tip has a second work where the base has lost an earlier merge, so that more has to land. */
function wholeId(campaign: Campaign, from: string, tip: CommitId): string {
  const usual = campaign.merges.findLast((merge) => merge.tip !== tip)?.tip ?? campaign.baseCommit;
  const start = from === usual ? '' : `-from-${from.slice(0, TIP_CHARS)}`;
  return `${workPrefix(campaign)}-at-${tip.slice(0, TIP_CHARS)}${start}`;
}

/** The campaign as one work: its change is the campaign's branch, and its checks are those of all the features. */
const createWhole = (campaign: Campaign, id: string): Program<void> =>
  Effect.gen(function* () {
    const done = featuresOf(campaign, 'done');
    const spec = yield* specIn(campaign, {
      brief: wholeBrief(campaign),
      requirement: 'The features that the brief lists are all there, and work together.',
      validations: (ofWorkflow) =>
        distinctChecks(
          done.map((feature) => feature.spec),
          ofWorkflow,
        ),
      mayChange: [...new Set(done.flatMap(({ finished }) => finished?.approved_paths ?? []))].map(literalGlob),
    });
    yield* recordCreation(
      id,
      { ...withReview(spec, true), campaign: { name: campaign.name, feature: null } },
      campaign.baseBranch,
    );
  }).pipe(Effect.scoped);

/** A merge that was tried at an earlier tip would stay open, and could still land a part of the campaign. */
const dropEarlierTries = (campaign: Campaign): Program<void> =>
  Effect.gen(function* () {
    for (const { id, spec } of yield* openWorks(campaign)) {
      if (spec.campaign?.feature === null) yield* abandonWork(id, { reason: `${campaign.branch} has moved on.` });
    }
  });

/**
 * Where the campaign's own change starts. What was merged into its branch from the base is no part of it, or a commit
 * that the base has dropped since would land again.
 */
const startOfChange = (campaign: Campaign, merged: CampaignMerge | null, tip: CommitId): Program<string> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const from = merged?.tip ?? campaign.baseCommit;
    const fork = yield* git.forkPoint(branchRef(campaign.baseBranch), tip);
    if (!fork || fork === from || !(yield* git.isAncestor(merged?.commit ?? from, fork))) return from;
    const later = campaign.merges.slice(merged ? campaign.merges.indexOf(merged) + 1 : 0);
    const features = [...campaign.features.values()].flatMap(({ finished }) => finished ?? []);
    for (const { commit } of [...later, ...features]) {
      if ((yield* git.isAncestor(commit, fork)) && !(yield* git.isAncestor(commit, from))) return from;
    }
    return fork;
  });

/** Its branch begins at the campaign's tip, and is measured from what the base last had of the campaign. */
const startAt = (id: string, from: string, tip: CommitId): Program<void> =>
  Effect.gen(function* () {
    const session = yield* openSession(id, 'the merge');
    const { work } = session;
    if (work.base) return;
    if ((yield* tipOf(work.branch)) !== tip) yield* advanceBranch(work.branch, null, tip);
    const base = yield* pointAt(work, from);
    yield* session.decide({ kind: 'start_checkout', base, worktree: true });
  }).pipe(Effect.scoped);

/** Archives the work as which the campaign was merged at `tip`, and has the campaign hear of it. */
const recordMerge = (campaign: Campaign, id: WorkId, from: CommitId, tip: CommitId): Program<WorkReport> =>
  Effect.gen(function* () {
    const report = yield* archiveWork(id);
    const data = { tip, work_id: id, commit: report.state.merged?.commit ?? tip, from };
    yield* observeCampaign(campaign.name, { type: 'campaign_merged', data });
    return report;
  });

/** The latest merge that stands. The campaign may not have heard of one at a forge, and may have grown since. */
const latestMerge = (campaign: Campaign, tip: CommitId): Program<CampaignMerge | null> =>
  Effect.gen(function* () {
    const known = yield* mergeOnBase(campaign);
    const from = known?.tip ?? campaign.baseCommit;
    const works = new Set(yield* liveIds);
    for (const { id: at } of (yield* Git.commitsSince(from, tip)).toReversed()) {
      const id = wholeId(campaign, from, at);
      const { work } = works.has(id) ? yield* findFolded(id) : { work: null };
      if (!work || !(yield* asOfNow(work)).merged) continue;
      yield* chargeWork(campaign.name, id);
      yield* recordMerge(campaign, id, from, at);
      return yield* mergeOnBase(yield* readCampaign(campaign.name));
    }
    return known;
  });

/** The work that stands for the campaign at the tip of its branch. */
interface Whole {
  readonly id: WorkId;
  readonly tip: CommitId;
  /** The merge that it goes on from or, at the same tip, that it is. */
  readonly merged: CampaignMerge | null;
}

const findWhole = (campaign: Campaign): Program<Whole> =>
  Effect.gen(function* () {
    yield* refuseIf([...approvalIssues(campaign), ...unfinishedIssues(campaign)]);
    const tip = yield* baseTipOf({ baseBranch: campaign.branch });
    const merged = yield* latestMerge(campaign, tip);
    if (merged?.tip === tip) return { id: merged.work_id, tip, merged };
    if (tip === campaign.baseCommit) {
      return yield* failure('no_changes', `Nothing has landed on ${campaign.branch}.`, 'Run `assay campaign status`.');
    }
    return { id: wholeId(yield* readCampaign(campaign.name), merged?.tip ?? campaign.baseCommit, tip), tip, merged };
  });

const judge = (name: string, { id, tip, merged }: Whole): Program<void> =>
  Effect.gen(function* () {
    const campaign = yield* readCampaign(name);
    yield* refuseIf(yield* finalReviewIssues(campaign, tip));
    const { work } = yield* findFolded(id);
    if (!work) yield* Effect.zipRight(dropEarlierTries(campaign), createWhole(campaign, id));
    yield* note(`The campaign lands as the work ${id}.`);
    yield* startAt(id, yield* startOfChange(campaign, merged, tip), tip);
    const isJudged =
      work?.review &&
      work.review.result !== 'INVALID' &&
      !assess(work).some(({ code }) => /^(evidence_stale|review_missing)/.test(code));
    const isDue = !work?.merged && !work?.merging && !isJudged;
    const charge = chargeWork(campaign.name, id);
    const issues = isDue ? (yield* Effect.onError(reviewWork(id), () => Effect.ignore(charge))).issues : [];
    yield* Effect.zipRight(charge, refuseIf(issues));
  });

/** Has a complete campaign checked, guarded and reviewed as one work, which is then ready to land. Safe to repeat. */
export const readyCampaign = (name: string): Program<WorkId> =>
  Effect.gen(function* () {
    const campaign = yield* takeCampaign(name, 'the merge');
    const whole = yield* findWhole(campaign);
    if (whole.merged?.tip !== whole.tip) yield* judge(campaign.name, whole);
    return whole.id;
  }).pipe(Effect.scoped);

/** What is new builds on the merge before it, which a base that lags behind the forge's does not have. */
const requireMergeHere = ({ baseBranch }: Campaign, { work_id }: CampaignMerge): Program<void> =>
  Effect.gen(function* () {
    const { work } = yield* findFolded(work_id);
    if (!work?.merged?.pull || (yield* Git.isAncestor(work.merged.commit, yield* baseTipOf({ baseBranch })))) return;
    if (yield* landedElsewhere(work)) return;
    const message = `${baseBranch} lacks the campaign's earlier features, which were merged in ${work.merged.pull}.`;
    return yield* failure('branch_mismatch', message, `Pull ${baseBranch}, and merge again.`);
  });

/** Lands a complete campaign on its base, with a commit for each feature or one with `message`. Safe to repeat. */
export const mergeCampaign = (name: string, { message }: Pick<MergeRequest, 'message'> = {}): Program<WorkReport> =>
  Effect.gen(function* () {
    yield* refuseIf(messageIssues(message));
    const campaign = yield* takeCampaign(name, 'the merge');
    const whole = yield* findWhole(campaign);
    const { id, tip, merged } = whole;
    if (merged?.tip === tip) return yield* inspectWork(id);
    if (merged) yield* requireMergeHere(campaign, merged);
    yield* judge(campaign.name, whole);
    yield* mergeWork(id, { message });
    return yield* recordMerge(campaign, id, merged?.tip ?? campaign.baseCommit, tip);
  }).pipe(Effect.scoped);

/** Lands any work. One that is part of a campaign lands through it, so that its rules hold and it hears of it. */
export const landWork = (id: string, options: MergeRequest = {}): Program<WorkReport> =>
  Effect.gen(function* () {
    const { work } = yield* findFolded(id);
    const part = work?.spec.campaign;
    const isNamedRightly = (options.branch ?? work?.branch) === work?.branch;
    const campaign = part && isNamedRightly && !work.abandoned ? yield* findCampaign(part.name) : null;
    if (!work || !part || !campaign || campaign.archived) return yield* mergeWork(id, options);
    if (part.feature === null) {
      const from = (yield* mergeOnBase(campaign))?.tip ?? campaign.baseCommit;
      const isCurrent = id === wholeId(campaign, from, (yield* tipOf(campaign.branch)) ?? '');
      if (isCurrent) return yield* mergeCampaign(campaign.name, options);
      if ((yield* asOfNow(work)).merged) return yield* mergeWork(id);
      const hint = `Run \`${landingCommand(id, part)}\`.`;
      return yield* failure('evidence_stale', `${campaign.branch} has moved on since ${id}.`, hint);
    }
    const feature = campaign.features.get(part.feature);
    if (feature?.started?.work_id !== id && work.merged) return yield* mergeWork(id);
    yield* refuseIf(feature ? moveIssues(feature, 'done') : []);
    yield* landFeature(campaign.name, part.feature, id);
    return yield* inspectWork(id);
  });
