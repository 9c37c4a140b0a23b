import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { failure } from '../../../core/errors.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import type { CommitId, WorkId } from '../../../core/primitives.ts';
import { ofType } from '../../../core/streams/audit.ts';
import { oneLine, plural, some } from '../../../core/text.ts';
import { assess, ciOf, requestsOf } from '../../../core/work/gate.ts';
import { commitsDossier } from '../../../core/work/layout.ts';
import { endsOf, isFinished, type Work } from '../../../core/work/state.ts';
import { workTip } from '../../../engine/git/refs.ts';
import { mergeTrees, pointAt } from '../../../engine/git/trees.ts';
import { readFolded } from '../../../engine/ledger/history.ts';
import type { Session } from '../../../engine/ledger/session.ts';
import { archiveWork } from '../../../engine/operations/work/archive.ts';
import { openSession } from '../../../engine/operations/work/open.ts';
import { recordCiIn } from '../../../engine/operations/work/record-ci.ts';
import type { Program } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { gateFacts } from '../../../engine/repository/facts.ts';
import { landedElsewhere } from '../../../engine/repository/landed.ts';
import { mergePushed } from '../../../engine/steps/merge-base.ts';
import { Git } from '../../../services/git.ts';
import type { Feedback } from '../model/delivery.ts';
import { approversOf, remarksIn, remarksUnder, summaryOfRound } from '../model/feedback.ts';
import type { Pull, PullReview, RemoteCheck } from '../model/forge.ts';
import { answerText, STATUS_NAME } from '../model/posts.ts';
import { type ForgeSite, withForge } from './locate.ts';
import { announce, findOpened, type PullReport, remoteBranchOf, reportPull, requirePublishable } from './open.ts';
import { keepHead, lookAtRemote, pushWork, type RemoteTips } from './push.ts';
import { type RoundLimits, raiseRemarks, runIfDue, startRound, tellOfStop, trustedRemarks } from './rounds.ts';
import { byWriters, type DeliverySession, openDelivery } from './session.ts';

export interface PullOutcome extends PullReport {
  /** Why the pull request is not up to date with its feedback. */
  readonly issues: ReadonlyArray<Issue>;
}

/** A merge ends the work, whoever made it and whatever they added. */
const endWork = ({ id }: DeliverySession, commit: CommitId, pull?: string): Program<void> =>
  Effect.gen(function* () {
    const work = yield* Effect.scoped(
      Effect.gen(function* () {
        const session = yield* openSession(id, 'the merge');
        if (!isFinished(session.work))
          yield* session.decide({ kind: 'acknowledge_merge', commit, ...(pull && { pull }) });
        return session.work;
      }),
    );
    // A committed dossier is archived by a commit on the local base, which is the operator's to make.
    if (!work.merged || commitsDossier(work.spec) || work.spec.campaign) return;
    yield* Effect.catchAll(archiveWork(id), ({ message }) => note(`${id} is not archived yet: ${message}`));
  });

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

const takeCommits = (delivery: DeliverySession, session: Session, { head: to, base }: RemoteTips): Program<void> =>
  Effect.gen(function* () {
    const take = (commit: CommitId): Program<void> =>
      Effect.zipRight(keepHead(delivery.id, commit), delivery.decide({ kind: 'take_commits', commit }));
    const last = ofType(session.history.events, 'base_merged').findLast(({ data }) => data.pushed)?.data.pushed;
    // A kill may have come between the merge and its record here.
    if (last?.from === delivery.state.head) yield* take(last.to);
    const { head: from } = delivery.state;
    // The work's branch lacks a killed pass, and also an earlier merge, until a run has captured it.
    if (!from || !to || from === to || session.work.uncaptured) return;
    yield* mergePushed(session, from, to, yield* baseIn(session.work, to, base));
    yield* take(to);
  });

const failureId = (commit: CommitId, { name }: RemoteCheck): string => `ci-${commit}-${oneLine(name)}`;

/** The verdicts on the pull request's head that the work lacks. None, once the work has moved on from that tree. */
const newVerdicts = ({ client }: ForgeSite, work: Work, head: CommitId): Program<ReadonlyArray<RemoteCheck>> =>
  Effect.gen(function* () {
    if ((yield* pointAt(work, head)).tree !== work.candidate?.tree) return [];
    const checks = (yield* client.checks(head)).filter(({ name }) => name !== STATUS_NAME);
    // Jobs of several workflows can share a name, and one failure among them counts.
    const worst = checks.filter(
      (check) =>
        check ===
        (checks.find(({ name, status }) => name === check.name && status === 'failed') ??
          checks.find(({ name }) => name === check.name)),
    );
    const isKnown = (check: RemoteCheck): boolean =>
      ciOf(work).some(({ name, status }) => name === oneLine(check.name) && status === check.status);
    return worst.filter((check) => check.status !== 'pending' && !isKnown(check));
  });

const conflictsWith = (work: Work, base: CommitId | null): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    if (!base || work.uncaptured || work.conflicts.length || work.refusedLanding?.base_commit === base) return [];
    if (yield* Git.isAncestor(base, endsOf(work).base.commit)) return [];
    return (yield* mergeTrees(work, base, yield* workTip(work))).conflicts;
  });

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

/** Brings all that has happened on the forge into the work's ledger. Gives an issue if the rounds are spent. */
const takeFeedback = (
  delivery: DeliverySession,
  pull: Pull,
  tips: RemoteTips,
  limit?: number,
): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { id, site } = delivery;
    const { number } = pull;
    const reviews = yield* site.client.reviews(number);
    const remarks = yield* trustedRemarks(delivery, [
      ...remarksIn(reviews, yield* site.client.lineComments(number)),
      ...remarksUnder(yield* site.client.comments(number), 'pull request'),
    ]);
    const session = yield* openSession(id, 'the sync');
    yield* takeCommits(delivery, session, tips);
    yield* grantApprovals(delivery, session, pull, reviews);
    const head = tips.head ?? pull.headCommit;
    const verdicts = tips.head ? yield* newVerdicts(site, session.work, head) : [];
    const conflicts = yield* conflictsWith(session.work, tips.base);
    const conflict: Feedback = { id: `conflict-${tips.base}`, kind: 'conflict' };
    const found = [
      ...(conflicts.length ? [conflict] : []),
      ...remarks,
      ...verdicts.flatMap((check): Feedback[] =>
        check.status === 'failed' ? [{ id: failureId(head, check), kind: 'ci' }] : [],
      ),
    ];
    const spent = yield* startRound(delivery, session, found, { number, limit, command: `assay pr sync ${id}` });

    const { handled } = delivery.state;
    yield* raiseRemarks(delivery, session, remarks);
    for (const check of verdicts.filter((each) => each.status === 'passed' || handled.has(failureId(head, each)))) {
      const text = check.status === 'failed' ? yield* site.client.logOf(check) : null;
      const { name, status, description: detail, url } = check;
      yield* recordCiIn(session, {
        name,
        status,
        detail,
        commit: head,
        url: url ?? undefined,
        log: text ? { file: name, text } : undefined,
      });
    }
    if (tips.base && conflicts.length && handled.has(conflict.id)) {
      const message = `The pull request conflicts with ${pull.base} in ${some(conflicts)}.`;
      const reason = issue('merge_conflict', message, `Have the agent resolve it with \`assay pr sync ${id}\`.`);
      yield* session.decide({ kind: 'refuse_landing', base_commit: tips.base, issue: reason, remote: true });
    }
    return spent;
  }).pipe(Effect.scoped);

/** One reply to each thread, and one comment for the rest. */
const answerRound = (delivery: DeliverySession, { history }: Session, number: number): Program<void> =>
  Effect.gen(function* () {
    const { client } = delivery.site;
    const { round, pushes } = delivery.state;
    const push = pushes.at(-1);
    if (!round || !push) return;
    const text = answerText(push.to.tree === round.tree ? null : push.to.commit, summaryOfRound(round, history.events));
    const latest = new Map(
      round.feedback.filter(({ kind }) => kind === 'comment').map(({ thread, id }) => [thread, id]),
    );
    const lines = [...latest.keys()].some(Boolean) ? yield* client.lineComments(number) : [];
    for (const [thread, id] of latest) {
      const to = lines.find((each) => each.thread === thread);
      if (!thread) yield* delivery.comment(number, `answer-${id}`, text);
      else if (to)
        yield* delivery.say(`answer-${id}`, text, client.lineComments(number), (body) =>
          client.reply(number, to, body),
        );
    }
    yield* delivery.decide({ kind: 'finish_round' });
  });

/** Gives the gate's reasons if the work may not be pushed, and `null` if someone else has pushed meanwhile. */
const pushRound = (delivery: DeliverySession, pull: Pull, tips: RemoteTips): Program<ReadonlyArray<Issue> | null> =>
  Effect.gen(function* () {
    const session = yield* openSession(delivery.id, 'the push');
    const ready = yield* Effect.either(requirePublishable(session.work, delivery.state.allowsDrafts));
    if (Either.isLeft(ready)) {
      const { round, head, pushes } = delivery.state;
      if (round || head !== pushes.at(-1)?.to.commit) yield* tellOfStop(delivery, pull.number);
      return ready.left.issues;
    }
    if (!(yield* pushWork(delivery, session.history, tips, { ready: ready.right }))) return null;
    yield* announce(delivery, session);
    yield* answerRound(delivery, session, pull.number);
    return [];
  }).pipe(Effect.scoped);

const MOST_ATTEMPTS = 3;

/** `null` once the pull request is no longer open, or the work has ended. */
const openPullOf = (delivery: DeliverySession, number: number, url: string): Program<Pull | null> =>
  Effect.gen(function* () {
    const pull = yield* delivery.site.client.pull(number);
    const { work } = yield* readFolded(delivery.id);
    if (pull.url !== url && pull.branch !== remoteBranchOf(work, delivery.state)) {
      const hint = 'Point the remote back at the repository that has it.';
      return yield* failure('forge_unavailable', `${url} is not in ${delivery.site.address.repository}.`, hint);
    }
    if (pull.state === 'merged') yield* endWork(delivery, pull.mergeCommit ?? pull.headCommit, url);
    yield* delivery.decide({ kind: 'see_pull', state: pull.state });
    return pull.state === 'merged' || isFinished(work) ? null : pull;
  });

const syncIn = (delivery: DeliverySession, limits: RoundLimits): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { id } = delivery;
    yield* findOpened(delivery);
    const { number, url } = (yield* reportPull(delivery)).pull;
    for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
      let pull = yield* openPullOf(delivery, number, url);
      if (!pull) return [];
      const { work, head: before } = yield* readFolded(id);
      const branch = remoteBranchOf(work, delivery.state);
      let tips = yield* lookAtRemote(delivery, branch, pull.base);
      const mergedThere = tips.base && (yield* landedElsewhere(work, { on: tips.base }));
      if (mergedThere) return yield* Effect.as(endWork(delivery, mergedThere, url), []);
      const mergedHere = !assess(work).length && (yield* landedElsewhere(work));
      if (mergedHere) return yield* Effect.as(endWork(delivery, mergedHere), []);
      if (pull.state === 'closed') return [];

      const spent = yield* takeFeedback(delivery, pull, tips, limits.max_rounds);
      yield* runIfDue(delivery, limits);
      // A run can take hours, and a push after the merge would be in no pull request.
      if ((yield* readFolded(id)).head.seq !== before.seq) {
        pull = yield* openPullOf(delivery, number, url);
        if (pull?.state !== 'open') return [];
        tips = yield* lookAtRemote(delivery, branch, pull.base);
      }
      const issues = yield* pushRound(delivery, pull, tips);
      if (issues) return [...spent, ...issues];
      yield* note(`Someone else has pushed to ${branch} meanwhile.`);
    }
    return yield* failure(
      'checkout_busy',
      `The branch of ${url} moved ${plural(MOST_ATTEMPTS, 'time')} during the sync.`,
      'Run the command again.',
    );
  });

export const syncAt = (site: ForgeSite, id: WorkId, limits: RoundLimits): Program<PullOutcome> =>
  Effect.gen(function* () {
    const delivery = yield* openDelivery(id, site);
    const issues = yield* syncIn(delivery, limits);
    return { ...(yield* reportPull(delivery)), issues };
  }).pipe(Effect.scoped);

/** One round: takes in what has happened on a work's pull request, has it repaired and proven, pushes and answers. */
export const syncPull = (id: WorkId, limits: RoundLimits = {}): Program<PullOutcome> =>
  Effect.zipRight(
    readFolded(id),
    withForge((site) => syncAt(site, id, limits)),
  );
