import * as Effect from 'effect/Effect';
import { messageIssues } from '../../../core/commit/message.ts';
import { failure } from '../../../core/errors.ts';
import { literalGlob } from '../../../core/globs.ts';
import type { CommitId, WorkId } from '../../../core/primitives.ts';
import { assess } from '../../../core/work/gate.ts';
import { landingCommand } from '../../../core/work/status.ts';
import { advanceBranch, baseTipOf, branchRef, tipOf } from '../../../engine/git/refs.ts';
import { pointAt } from '../../../engine/git/trees.ts';
import { findFolded } from '../../../engine/ledger/history.ts';
import { abandonWork, archiveWork } from '../../../engine/operations/work/archive.ts';
import { recordCreation } from '../../../engine/operations/work/create.ts';
import { inspectWork, type WorkReport } from '../../../engine/operations/work/inspect.ts';
import { type MergeRequest, mergeWork } from '../../../engine/operations/work/merge.ts';
import { openSession } from '../../../engine/operations/work/open.ts';
import { reviewWork } from '../../../engine/operations/work/run.ts';
import { type Program, refuseIf } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { asOfNow } from '../../../engine/repository/facts.ts';
import { Git } from '../../../services/git.ts';
import { approvalIssues, moveIssues, unfinishedIssues } from '../model/rules.ts';
import { type Campaign, type CampaignMerge, featuresOf, workPrefix } from '../model/state.ts';
import { distinctChecks, wholeBrief } from '../model/work-inputs.ts';
import { finalReviewIssues } from './autodrive.ts';
import { landFeature, openWorks } from './feature-work.ts';
import { specIn, withReview } from './spec.ts';
import { findCampaign, mergeOnBase, takeCampaign } from './store.ts';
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

/** The work that stands for the campaign at its tip, and where its change starts: `null` if its merge is on record. */
interface Whole {
  readonly id: WorkId;
  readonly pending: { readonly tip: CommitId; readonly from: CommitId } | null;
}

const readyWhole = (campaign: Campaign): Program<Whole> =>
  Effect.gen(function* () {
    yield* refuseIf([...approvalIssues(campaign), ...unfinishedIssues(campaign)]);
    const tip = yield* baseTipOf({ baseBranch: campaign.branch });
    const merged = yield* mergeOnBase(campaign);
    if (merged?.tip === tip) return { id: merged.work_id, pending: null };
    if (tip === campaign.baseCommit) {
      return yield* failure('no_changes', `Nothing has landed on ${campaign.branch}.`, 'Run `assay campaign status`.');
    }
    yield* refuseIf(yield* finalReviewIssues(campaign, tip));

    const from = merged?.tip ?? campaign.baseCommit;
    const id = wholeId(campaign, from, tip);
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
    return { id, pending: { tip, from } };
  });

/** Has a complete campaign checked, guarded and reviewed as one work, which is then ready to land. Safe to repeat. */
export const readyCampaign = (name: string): Program<WorkId> =>
  Effect.flatMap(takeCampaign(name, 'the merge'), readyWhole).pipe(
    Effect.map(({ id }) => id),
    Effect.scoped,
  );

/** Lands a complete campaign on its base. With a `message` it lands as one commit. Safe to repeat. */
export const mergeCampaign = (name: string, { message }: Pick<MergeRequest, 'message'> = {}): Program<WorkReport> =>
  Effect.gen(function* () {
    yield* refuseIf(messageIssues(message));
    const campaign = yield* takeCampaign(name, 'the merge');
    const { id, pending } = yield* readyWhole(campaign);
    if (!pending) return yield* inspectWork(id);
    const { state } = yield* mergeWork(id, { message });
    const report = yield* archiveWork(id);
    const data = { ...pending, work_id: id, commit: state.merged?.commit ?? pending.tip };
    yield* observeCampaign(campaign.name, { type: 'campaign_merged', data });
    return report;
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
