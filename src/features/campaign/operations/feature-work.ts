import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as Effect from 'effect/Effect';
import { renderContract } from '../../../core/dossier/pages.ts';
import { failure } from '../../../core/errors.ts';
import { unwitnessedReasons } from '../../../core/guards/proof.ts';
import type { WorkId } from '../../../core/primitives.ts';
import { verdictsOf } from '../../../core/work/gate.ts';
import { isFinished, type Work } from '../../../core/work/state.ts';
import { statusOf, type WorkStatus } from '../../../core/work/status.ts';
import { tipOf } from '../../../engine/git/refs.ts';
import { surveyChange } from '../../../engine/guards/change.ts';
import { findFolded, liveIds } from '../../../engine/ledger/history.ts';
import type { Session } from '../../../engine/ledger/session.ts';
import { reopenWork } from '../../../engine/operations/work/amend.ts';
import { archiveSession, removeSpareWorktree } from '../../../engine/operations/work/archive.ts';
import { recordCreation } from '../../../engine/operations/work/create.ts';
import { mergeSession } from '../../../engine/operations/work/merge.ts';
import { openSession } from '../../../engine/operations/work/open.ts';
import { orRefuse, type Program, refuseIf } from '../../../engine/program.ts';
import { publish } from '../../../engine/repository/dossier.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Git } from '../../../services/git.ts';
import type { FeatureSpec } from '../model/plan/schema.ts';
import { completionIssues, featureIn } from '../model/rules.ts';
import { type Campaign, type Feature, featuresOf, workPrefix } from '../model/state.ts';
import { withChecksOf } from '../model/work-inputs.ts';
import { featureSpec } from './spec.ts';
import { readCampaign } from './store.ts';
import { changeCampaign } from './write.ts';

/** The campaign's works that can still change. The store is asked, since a work is made before its feature starts. */
export const openWorks = (campaign: Campaign): Program<ReadonlyArray<Work>> =>
  Effect.gen(function* () {
    const landed = new Set(featuresOf(campaign, 'done').map(({ finished }) => finished?.work_id));
    const ids = (yield* liveIds).filter((id) => id.startsWith(`${workPrefix(campaign)}-`) && !landed.has(id));
    const found = yield* Effect.forEach(ids, (id) => findFolded(id));
    return found.flatMap(({ work }) => (work?.spec.campaign?.name === campaign.name && !isFinished(work) ? work : []));
  });

export const hasChecksOf = (feature: FeatureSpec, { spec }: Work): boolean =>
  isDeepStrictEqual(withChecksOf(feature, spec), spec.contract.validations);

/** Gives an open work its feature's commands, and leaves the rest of its spec alone. Safe to repeat. */
export const alignChecks = (feature: FeatureSpec, workId: WorkId): Program<Work> =>
  Effect.gen(function* () {
    const session = yield* openSession(workId, 'the amendment');
    const { spec, base } = session.work;
    if (!hasChecksOf(feature, session.work)) {
      const contract = { ...spec.contract, validations: withChecksOf(feature, spec) };
      const texts = { ...spec.texts, contract: yield* (yield* Artifacts).put(renderContract(contract)) };
      yield* session.decide({
        kind: 'amend',
        spec: { ...spec, contract, texts },
        reason: `the commands of ${feature.id}`,
      });
    }
    if (base) yield* publish(session.history);
    return session.work;
  }).pipe(Effect.scoped);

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

/** What was declared or objected to, and someone accepted. The campaign as a whole is not asked about it again. */
const approvedPaths = (work: Work): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const objected = verdictsOf(work).flatMap(({ concerns }) => concerns.flatMap(({ paths }) => paths));
    const code = work.unwitnessed.length ? (yield* surveyChange(work)).code : [];
    const reasonFor = unwitnessedReasons(work.unwitnessed);
    const declared = code
      .map(({ path }) => posix.relative(`/${work.spec.directory}`, `/${path}`))
      .filter((path) => reasonFor(path) !== null);
    return [...new Set([...objected, ...declared])];
  });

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
export const landFeature = (name: string, id: string, workId: WorkId): Program<Campaign> =>
  Effect.gen(function* () {
    const campaign = yield* readCampaign(name);
    yield* refuseIf(completionIssues(campaign, yield* orRefuse(featureIn(campaign, id))));
    const session = yield* openSession(workId, 'the landing');
    const commit = yield* mergeAndArchive(session, campaign, id);
    yield* removeSpareWorktree(session.work);
    const data = { id, commit, work_id: workId, approved_paths: yield* approvedPaths(session.work) };
    return yield* changeCampaign(name, { kind: 'finish_feature', data });
  }).pipe(Effect.scoped);

/** A run blocks a feature when its work has stopped. In any of these states, someone has answered it since. */
const ANSWERED: ReadonlyArray<WorkStatus> = ['ready', 'candidate', 'awaiting_approval', 'reopened'];

export const workOf = ({ started }: Feature): Program<Work | null> =>
  started ? Effect.map(findFolded(started.work_id), ({ work }) => work) : Effect.succeed(null);

/** Reopening gives the work a new budget, and the agent the operator's lead. */
export const retry = (feature: Feature, lead: string): Program<void> =>
  Effect.gen(function* () {
    const work = feature.status === 'in_progress' ? null : yield* workOf(feature);
    if (!work?.iterations || isFinished(work) || (!lead.trim() && ANSWERED.includes(statusOf(work)))) return;
    yield* reopenWork(work.id, { summary: lead.trim() || 'The operator asks for another try.' });
  });

const hasMovedOn = (feature: Feature): Program<boolean> =>
  Effect.map(
    workOf(feature),
    (work) => work !== null && (work.merged !== null || (feature.blockedByRun && ANSWERED.includes(statusOf(work)))),
  );

/** Unblocks the features whose works the operator has answered, repaired or merged. */
export const unblockAnswered = (campaign: Campaign): Program<Campaign> =>
  Effect.gen(function* () {
    const ids = (yield* Effect.filter(featuresOf(campaign, 'blocked'), hasMovedOn)).map(({ spec }) => spec.id);
    return ids.length ? yield* changeCampaign(campaign.name, { kind: 'unblock', ids }) : campaign;
  });
