// What has happened on a pull request, brought into the work's ledger.

import * as Effect from 'effect/Effect';
import { type Issue, type IssueCode, issue } from '../../../core/issue.ts';
import type { CommitId } from '../../../core/primitives.ts';
import { ofType } from '../../../core/streams/audit.ts';
import { some } from '../../../core/text.ts';
import { assess, requestsOf } from '../../../core/work/gate.ts';
import { holdsRepair } from '../../../core/work/gated.ts';
import { endsOf, type Work } from '../../../core/work/state.ts';
import { workTip } from '../../../engine/git/refs.ts';
import { mergeTrees, pointAt } from '../../../engine/git/trees.ts';
import type { Session } from '../../../engine/ledger/session.ts';
import { openSession } from '../../../engine/operations/work/open.ts';
import type { Program } from '../../../engine/program.ts';
import { gateFacts } from '../../../engine/repository/facts.ts';
import { mergePushed } from '../../../engine/steps/merge-base.ts';
import { Git } from '../../../services/git.ts';
import { type Delivery, type Feedback, hasOthersCommits } from '../model/delivery.ts';
import {
  approversOf,
  commitsAt,
  type FailedCheck,
  failuresAmong,
  inContext,
  type Remark,
  remarksIn,
  remarksUnder,
} from '../model/feedback.ts';
import type { Pull, PullReview } from '../model/forge.ts';
import { keepHead, type RemoteTips, requireHeld } from './push.ts';
import { raiseFindings, requireOwnCheckout, startRound, trustedRemarks, type Visiting } from './rounds.ts';
import { byWriters, type DeliverySession } from './session.ts';

/** The latest commit of the base that a branch has, if that is newer than the work's. */
const baseIn = (work: Work, head: CommitId, base: CommitId | null): Program<CommitId> =>
  Effect.gen(function* () {
    const own = base ? yield* Git.commitsSince(base, head) : [];
    const isOwn = new Set(own.map(({ id }) => id));
    let latest = endsOf(work).base.commit;
    for (const parent of own.flatMap(({ parents }) => parents)) {
      if (!isOwn.has(parent) && (yield* Git.isAncestor(latest, parent))) latest = parent;
    }
    return latest;
  });

const takeCommits = (
  delivery: DeliverySession,
  session: Session,
  { head: to, base }: RemoteTips,
  visiting: Visiting,
): Program<void> =>
  Effect.gen(function* () {
    const take = (commit: CommitId): Program<void> =>
      Effect.zipRight(keepHead(delivery.id, commit), delivery.decide({ kind: 'take_commits', commit }));
    const { work, history } = session;
    const last = ofType(history.events, 'base_merged').findLast(({ data }) => data.pushed)?.data.pushed;
    // A kill may have come between the merge and its record here.
    if (last?.from === delivery.state.head) yield* take(last.to);
    const { head: from } = delivery.state;
    // The work's branch lacks a killed pass, and also an earlier merge, until a run has captured it.
    if (!from || !to || work.uncaptured) return;
    // The user may have pulled or pushed the commits, and had `gate` judge them.
    if (work.spec.gated && !holdsRepair(work) && work.candidate?.commit === to) return yield* take(to);
    yield* requireHeld(work, delivery.state, to);
    if (from === to) return;
    yield* requireOwnCheckout(work, visiting);
    yield* mergePushed(session, from, to, yield* baseIn(work, to, base));
    yield* take(to);
  });

/** The checks that have failed on the pull request's head. None, once the work has moved on from that tree. */
const failedChecks = (
  { site, state }: DeliverySession,
  work: Work,
  head: CommitId | null,
): Program<ReadonlyArray<FailedCheck>> =>
  Effect.gen(function* () {
    if (!head || (yield* pointAt(work, head)).tree !== work.candidate?.tree) return [];
    return failuresAmong(yield* site.client.checks(head), head, state);
  });

const conflictWith = (work: Work, pull: Pull, base: CommitId | null): Program<Issue | null> =>
  Effect.gen(function* () {
    if (!base || work.uncaptured || work.conflicts.length || work.refusedLanding?.base_commit === base) return null;
    const own = endsOf(work).base.commit;
    if (yield* Git.isAncestor(base, own)) return null;
    const { conflicts } = yield* mergeTrees(work, base, yield* workTip(work));
    if (!conflicts.length) return null;
    const message = `The pull request conflicts with ${pull.base} in ${some(conflicts)}.`;
    if (yield* Git.isAncestor(own, base)) {
      return issue('merge_conflict', message, `Have the agent resolve it with \`assay pr sync ${work.id}\`.`);
    }
    // Taking such a base in drops commits from the files, and a branch that only moves forward would then revert them.
    const hint = `${pull.base} lacks the commit that the work stands on, so rebase ${pull.branch} by hand, and push it.`;
    return issue('branch_mismatch', message, hint);
  });

const REPAIRABLE: ReadonlyArray<IssueCode> = ['validation_failed', 'guard_failed', 'review_failed', 'merge_conflict'];

/** Whether what others pushed has been judged, and fails. One who takes the whole change back means it. */
export function failsWithTheirs(delivery: Delivery, work: Work): boolean {
  const codes = assess(work).map(({ code }) => code);
  const isRepairable = !codes.includes('no_changes') && codes.some((code) => REPAIRABLE.includes(code));
  return isRepairable && hasOthersCommits(delivery) && !delivery.round;
}

/** An approving review grants what the draft that its author saw was waiting for. */
const grantApprovals = (
  delivery: DeliverySession,
  session: Session,
  pull: Pull,
  reviews: ReadonlyArray<PullReview>,
): Program<void> =>
  Effect.gen(function* () {
    const push = delivery.state.pushes.at(-1);
    const requests = requestsOf(session.work);
    if (!push || push.ready || push.to.tree !== session.work.candidate?.tree || !requests.length) return;
    const approvers = approversOf(reviews, push.to.commit).map((author) => ({ author }));
    const names = (yield* byWriters(delivery.site, approvers)).map(({ author }) => author);
    const reason = `An approving review by ${some(names)} in ${pull.url}`;
    for (const { guard } of names.length ? requests : []) {
      yield* session.decide({ kind: 'approve', guard, reason }, yield* gateFacts(session.work));
    }
  });

const remarksOn = (
  delivery: DeliverySession,
  number: number,
  reviews: ReadonlyArray<PullReview>,
): Program<ReadonlyArray<Remark>> =>
  Effect.gen(function* () {
    const { site, state } = delivery;
    const lines = yield* site.client.lineComments(number);
    const remarks = yield* trustedRemarks(delivery, [
      ...remarksIn(reviews, lines),
      ...remarksUnder(yield* site.client.comments(number), 'pull request'),
    ]);
    const threads = remarks.flatMap(({ id, thread }) => (state.handled.has(id) ? [] : (thread ?? [])));
    const context = yield* byWriters(
      site,
      lines.filter(({ thread }) => threads.includes(thread)),
    );
    return remarks.map((each) => inContext(each, context));
  });

/** Gives what no repair will mend: spent rounds, or a conflict that takes a person. */
export const takeFeedback = (
  delivery: DeliverySession,
  pull: Pull,
  tips: RemoteTips,
  visiting: Visiting,
): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { id, site } = delivery;
    const { number } = pull;
    const reviews = yield* site.client.reviews(number);
    const remarks = yield* remarksOn(delivery, number, reviews);
    const session = yield* openSession(id, 'the sync');
    yield* takeCommits(delivery, session, tips, visiting);
    yield* grantApprovals(delivery, session, pull, reviews);

    const { work } = session;
    const told = [...remarks, ...(yield* failedChecks(delivery, work, tips.head))];
    const theirs = commitsAt(delivery.state.head ?? '');
    const conflict = yield* conflictWith(work, pull, tips.base);
    const merge: Feedback = { id: `conflict-${tips.base}`, kind: 'conflict' };
    const found = [
      ...(conflict?.code === 'merge_conflict' ? [merge] : []),
      ...(failsWithTheirs(delivery.state, work) ? [theirs] : []),
      ...told,
    ];
    const limit = visiting.max_rounds;
    const spent = yield* startRound(delivery, session, found, { number, limit, command: `assay pr sync ${id}` });
    yield* raiseFindings(delivery, session, [theirs, ...told]);
    if (conflict?.code === 'branch_mismatch') return [conflict, ...spent];
    if (conflict && tips.base && delivery.state.handled.has(merge.id)) {
      yield* session.decide({ kind: 'refuse_landing', base_commit: tips.base, issue: conflict, remote: true });
    }
    return spent;
  }).pipe(Effect.scoped);
