import * as Effect from 'effect/Effect';
import { messageIssues } from '../../../core/commit/message.ts';
import { failure } from '../../../core/errors.ts';
import type { CommitId, WorkId } from '../../../core/primitives.ts';
import { ofType } from '../../../core/streams/audit.ts';
import { finishedIssues, unlandableIssues } from '../../../core/work/decide.ts';
import type { DataOf } from '../../../core/work/events.ts';
import { assess, type GateFacts } from '../../../core/work/gate.ts';
import type { Point } from '../../../core/work/records.ts';
import type { Work } from '../../../core/work/state.ts';
import { Git } from '../../../services/git.ts';
import { Lock } from '../../../services/lock.ts';
import { fromFeatures } from '../../feature.ts';
import {
  baseTipOf,
  branchRef,
  holderOf,
  identityIssues,
  operationIssues,
  pinRef,
  refuseDuringRebase,
  workTip,
} from '../../git/refs.ts';
import { pointAt } from '../../git/trees.ts';
import type { Session } from '../../ledger/session.ts';
import { cleanHistory } from '../../privacy/leaks.ts';
import { collect, type Program, refuseIf, type Scoped } from '../../program.ts';
import { obstructionIssues, planMove } from '../../repository/checkout.ts';
import { type CleanCommit, cleanCommit, withDossiers } from '../../repository/clean-commit.ts';
import { publish } from '../../repository/dossier.ts';
import { evidenceCommit, evidenceRef } from '../../repository/evidence.ts';
import { branchStanding, gateFacts } from '../../repository/facts.ts';
import { landedElsewhere } from '../../repository/landed.ts';
import { provenTree, settleMerge } from '../../steps/landing.ts';
import { reportOn, type WorkReport } from './inspect.ts';
import { openSession, unlessStopped } from './open.ts';

type Strategy = DataOf<'merge_started'>['strategy'];

const QUEUE_WAIT_MS = 60 * 60_000;
const MOST_ATTEMPTS = 5;

/** Landings on one branch take turns, so that none validates against a base that another is about to move. */
export const holdBase = (work: Work): Scoped<void> =>
  Lock.hold(branchRef(work.baseBranch), `the landing of ${work.id}`, QUEUE_WAIT_MS);

/** The branch's history holds every base that the work has had. If today's has dropped one, only one commit may land. */
const strategyFor = ({ work, history }: Session, base: Point): Program<Strategy> =>
  Effect.gen(function* () {
    const { merge } = work.spec.workflow.handoff;
    if (merge === 'squash') return merge;
    const bases = ofType(history.events, 'checkout_started', 'base_merged').map(({ data }) => data.base.commit);
    return (yield* Effect.every(bases, (commit) => Git.isAncestor(commit, base.commit))) ? merge : 'squash';
  });

const landingCommit = (
  { work, history }: Session,
  { base, tree, message }: Omit<CleanCommit, 'parents'>,
  merge: Strategy,
): Program<CommitId> =>
  Effect.gen(function* () {
    const tip = yield* workTip(work);
    const isAhead =
      merge === 'ff' && (message ?? work.spec.message) === undefined && (yield* Git.isAncestor(base, tip));
    if (isAhead && (yield* withDossiers(history, base, tree, 'active')) === (yield* Git.treeOf(tip))) return tip;
    return yield* cleanCommit(history, { parents: merge === 'merge' ? [base, tip] : [base], base, tree, message });
  });

const land = (session: Session, message?: string): Program<void> =>
  Effect.gen(function* () {
    const base = yield* pointAt(session.work, yield* baseTipOf(session.work));
    const checks = yield* collect(yield* fromFeatures('inheritedChecks'), (of) => of(session.work));
    const inherited = checks.length ? checks.map(({ id }) => id) : undefined;
    const tree = yield* unlessStopped(session, provenTree(session, base, checks));
    const { work } = session;
    const strategy = yield* strategyFor(session, base);
    if (strategy !== 'squash') yield* cleanHistory(work);
    // Any other landing commit brings a fresh dossier of its own.
    if (strategy === 'ff') yield* publish(session.history);
    const commit = yield* landingCommit(session, { base: base.commit, tree, message }, strategy);
    yield* refuseDuringRebase(work.baseBranch);
    const checkout = yield* holderOf(work.baseBranch);
    if (checkout && (yield* baseTipOf(work)) === base.commit) {
      const move = yield* planMove(work, checkout, base.commit, commit);
      yield* refuseIf([...operationIssues(checkout, yield* Git.head(checkout)), ...obstructionIssues(checkout, move)]);
    }
    const earlier = yield* Git.resolve(evidenceRef(work.id));
    const evidence = yield* evidenceCommit(session.history, { commit, tree }, earlier, base.commit);
    yield* Git.setRef(pinRef(work.id, 'landing'), commit);
    const facts = yield* gateFacts(work);
    yield* Effect.gen(function* () {
      yield* session.decide(
        { kind: 'merge', from: base.commit, to: { commit, tree }, strategy, inherited, baseTree: base.tree },
        facts,
      );
      // First, so that no kill leaves a landing without its evidence.
      yield* Git.setRef(evidenceRef(work.id), evidence);
      yield* Git.moveRef(branchRef(work.baseBranch), base.commit, commit);
      yield* settleMerge(session);
    }).pipe(Effect.uninterruptible);
  });

const requireOpenGate = (work: Work): Program<GateFacts> =>
  Effect.gen(function* () {
    const facts = yield* gateFacts(work);
    yield* refuseIf([
      ...finishedIssues(work),
      ...unlandableIssues(work),
      ...(yield* branchStanding(work)).moved,
      ...assess(work, facts),
      ...(yield* identityIssues),
    ]);
    return facts;
  });

/** Merges, unless that is done. Either way the base stays held for as long as the scope lasts. */
export const mergeSession = (session: Session, message?: string): Scoped<void> =>
  Effect.gen(function* () {
    const { work } = session;
    if (!work.merged) {
      yield* refuseDuringRebase(work.baseBranch);
      // Pruning removes the branch of a work that has landed.
      if (session.history.events.some(({ type }) => type === 'merge_undone') && !work.abandoned) yield* workTip(work);
      const facts = yield* requireOpenGate(work);
      const commit = yield* landedElsewhere(work);
      if (commit) yield* session.decide({ kind: 'acknowledge_merge', commit }, facts);
    }
    yield* holdBase(work);
    for (let attempt = 1; !session.work.merged; attempt++) {
      if (attempt > MOST_ATTEMPTS) {
        return yield* failure(
          'checkout_busy',
          `${work.baseBranch} kept moving during the merge.`,
          'Run the command again.',
        );
      }
      yield* land(session, message);
    }
  });

export interface MergeRequest {
  /** Refuse unless this is the work's branch. */
  readonly branch?: string;
  /** The message of the commit that lands. Trailers are added to it. */
  readonly message?: string;
}

/** Lands a work on its base, if the gate is open and the very tree that would land has passed. */
export const mergeWork = (id: WorkId, { branch, message }: MergeRequest = {}): Program<WorkReport> =>
  Effect.gen(function* () {
    yield* refuseIf(messageIssues(message));
    const session = yield* openSession(id, 'the merge');
    const { work } = session;
    if (branch !== undefined && branch !== work.branch) {
      return yield* failure(
        'branch_mismatch',
        `The branch of ${id} is ${work.branch}, not ${branch}.`,
        'Leave --branch out.',
      );
    }
    if (!work.merged) yield* mergeSession(session, message);
    return yield* reportOn(session.history);
  }).pipe(Effect.scoped);
