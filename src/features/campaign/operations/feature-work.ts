import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import { verdictsOf } from '../../../core/work/guarding.ts';
import type { Work } from '../../../core/work/state.ts';
import { findFolded } from '../../../engine/ledger/history.ts';
import { openSession } from '../../../engine/ledger/open.ts';
import type { Session } from '../../../engine/ledger/session.ts';
import { archiveSession, removeSpareWorktree } from '../../../engine/operations/work/archive.ts';
import { recordCreation } from '../../../engine/operations/work/create.ts';
import { mergeSession } from '../../../engine/operations/work/merge.ts';
import { orRefuse, type Program, refuseIf } from '../../../engine/program.ts';
import { tipOf } from '../../../engine/repository/refs.ts';
import { Git } from '../../../services/git.ts';
import { completionIssues, featureIn } from '../model/rules.ts';
import { type Campaign, type Feature, workPrefix } from '../model/state.ts';
import { alignChecks, hasChecksOf } from './open-works.ts';
import { featureSpec } from './spec.ts';
import { changeCampaign, readCampaign } from './store.ts';

const hasEnded = (work: Work | null): boolean => Boolean(work && !work.merged && (work.abandoned || work.archived));

/** The feature's work, made if need be. One that was given up is followed by another. Safe to repeat. */
export const workFor = (campaign: Campaign, feature: Feature, attempt = 1): Program<Work> =>
  Effect.gen(function* () {
    const id = `${workPrefix(campaign)}-${feature.spec.id}${attempt > 1 ? `.${attempt}` : ''}`;
    const { work } = yield* findFolded(id);
    const isOurs = work?.spec.campaign?.name === campaign.name && work.spec.campaign.feature === feature.spec.id;
    if (work && (!isOurs || hasEnded(work))) return yield* workFor(campaign, feature, attempt + 1);
    // An amendment may have been cut short between the plan and the work.
    if (work)
      return work.merged || work.merging || hasChecksOf(feature.spec, work)
        ? work
        : yield* alignChecks(feature.spec, id);
    const created = Effect.flatMap(featureSpec(campaign, feature), (spec) => recordCreation(id, spec, campaign.branch));
    return (yield* Effect.scoped(created)).work;
  });

/** What guards objected to, and someone accepted. The campaign as a whole is not asked about it again. */
const approvedPaths = (work: Work): ReadonlyArray<string> => [
  ...new Set(verdictsOf(work).flatMap(({ concerns }) => concerns.flatMap(({ paths }) => paths))),
];

/** In one turn of the queue: a job that queued again to archive would keep its slot idle. Gives the commit. */
const mergeAndArchive = (session: Session, { branch }: Campaign, id: string): Program<string> =>
  Effect.gen(function* () {
    yield* mergeSession(session);
    const commit = session.work.merged?.commit ?? '';
    if (!(yield* (yield* Git).isAncestor(commit, (yield* tipOf(branch)) ?? ''))) {
      const hint = `Put it back with \`git merge ${commit}\` on that branch.`;
      return yield* failure('branch_mismatch', `${id} landed, but ${branch} no longer holds it.`, hint);
    }
    yield* archiveSession(session);
    return commit;
  }).pipe(Effect.scoped);

/** Lands a feature's work on the campaign's branch, through the gate, and so makes it done. Safe to repeat. */
export const landFeature = (name: string, id: string, workId: string): Program<Campaign> =>
  Effect.gen(function* () {
    const campaign = yield* readCampaign(name);
    yield* refuseIf(completionIssues(campaign, yield* orRefuse(featureIn(campaign, id))));
    const session = yield* openSession(workId, 'the landing');
    const commit = yield* mergeAndArchive(session, campaign, id);
    yield* removeSpareWorktree(session.work);
    const data = { id, commit, work_id: workId, approved_paths: approvedPaths(session.work) };
    return yield* changeCampaign(name, ({ features }) =>
      Effect.succeed(features.get(id)?.status === 'done' ? [] : [{ type: 'feature_finished', data }]),
    );
  }).pipe(Effect.scoped);
