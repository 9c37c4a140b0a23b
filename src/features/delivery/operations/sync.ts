import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { failure } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import type { CommitId, WorkId } from '../../../core/primitives.ts';
import { shortId } from '../../../core/text.ts';
import { assess } from '../../../core/work/gate.ts';
import { commitsDossier } from '../../../core/work/layout.ts';
import { isFinished, type Work } from '../../../core/work/state.ts';
import { readFolded } from '../../../engine/ledger/history.ts';
import type { Session } from '../../../engine/ledger/session.ts';
import { archiveWork } from '../../../engine/operations/work/archive.ts';
import { openSession } from '../../../engine/operations/work/open.ts';
import type { Program } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { landedElsewhere } from '../../../engine/repository/landed.ts';
import { hasOthersCommits } from '../model/delivery.ts';
import { summaryOfRound } from '../model/feedback.ts';
import type { Pull } from '../model/forge.ts';
import { answerText, repairText } from '../model/posts.ts';
import { failsWithTheirs, takeFeedback } from './inbound.ts';
import { type ForgeSite, withForge } from './locate.ts';
import { announce, findOpened, type PullReport, remoteBranchOf, reportPull, requirePublishable } from './open.ts';
import { lookAtRemote, pushWork, type RemoteTips, requireBranch } from './push.ts';
import { type RoundLimits, runIfDue, tellOfStop, type Visiting } from './rounds.ts';
import { type DeliverySession, openDelivery } from './session.ts';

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
        if (!isFinished(session.work)) {
          yield* session.decide({ kind: 'acknowledge_merge', commit, ...(pull && { pull }) });
          yield* note(`${id} is merged into ${session.work.baseBranch} as ${shortId(commit)}.`);
        }
        return session.work;
      }),
    );
    // A committed dossier is archived by a commit on the local base, which is the operator's to make.
    if (!work.merged || commitsDossier(work.spec) || work.spec.campaign) return;
    yield* Effect.catchAll(archiveWork(id), ({ message }) => note(`${id} is not archived yet: ${message}`));
  });

/** One reply to each thread, and one comment for the rest. */
const answerRound = (delivery: DeliverySession, { history }: Session, number: number): Program<void> =>
  Effect.gen(function* () {
    const { client } = delivery.site;
    const { round, pushes } = delivery.state;
    const push = pushes.at(-1);
    if (!round || !push) return;
    const isChanged = push.to.tree !== round.tree;
    const summary = summaryOfRound(round, history.events);
    const text = answerText(isChanged ? push.to.commit : null, summary);
    const theirs = isChanged && round.feedback.find(({ kind }) => kind === 'commits');
    if (theirs) yield* delivery.comment(number, `answer-${theirs.id}`, repairText(push.to.commit, summary));
    // For a check or a conflict, the commit is answer enough.
    const asked = round.feedback.filter(({ kind }) => kind === 'comment' || !isChanged);
    const latest = new Map(asked.map(({ thread, id }) => [thread, id]));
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
      if (delivery.state.round || hasOthersCommits(delivery.state)) yield* tellOfStop(delivery, pull.number);
      return ready.left.issues;
    }
    if (!(yield* pushWork(delivery, session.history, tips, { ready: ready.right }))) return null;
    yield* announce(delivery, session);
    yield* answerRound(delivery, session, pull.number);
    return [];
  }).pipe(Effect.scoped);

const MOST_ATTEMPTS = 5;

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

/** Ends the work if someone has put its change on the base without the forge's button. */
const endIfLanded = (delivery: DeliverySession, work: Work, pull: Pull, base: CommitId | null): Program<boolean> =>
  Effect.gen(function* () {
    const there = base && (yield* landedElsewhere(work, { on: base }));
    const commit = there || (!assess(work).length && (yield* landedElsewhere(work)));
    if (!commit) return false;
    yield* endWork(delivery, commit, there ? pull.url : undefined);
    if (pull.state === 'open') yield* note(`${pull.base} holds the change already. ${pull.url} is yours to close.`);
    return true;
  });

const syncIn = (delivery: DeliverySession, visiting: Visiting): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { id } = delivery;
    yield* findOpened(delivery);
    const { number, url } = (yield* reportPull(delivery)).pull;
    for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
      let pull = yield* openPullOf(delivery, number, url);
      if (!pull) return [];
      const { work, head: before } = yield* readFolded(id);
      const branch = pull.state === 'open' ? pull.branch : remoteBranchOf(work, delivery.state);
      let tips = yield* lookAtRemote(delivery, branch, pull.base);
      if ((yield* endIfLanded(delivery, work, pull, tips.base)) || pull.state === 'closed') return [];
      yield* requireBranch(delivery, tips);

      const unmended = yield* takeFeedback(delivery, pull, tips, visiting);
      yield* runIfDue(delivery, visiting);
      const after = yield* readFolded(id);
      // A run can take hours, and a push after the merge would be in no pull request.
      if (after.head.seq !== before.seq) {
        if (!unmended.length && failsWithTheirs(delivery.state, after.work)) continue;
        pull = yield* openPullOf(delivery, number, url);
        if (pull?.state !== 'open') return [];
        tips = yield* lookAtRemote(delivery, pull.branch, pull.base);
      }
      const issues = yield* pushRound(delivery, pull, tips);
      if (issues) return [...unmended, ...issues];
      yield* note(`Someone else has pushed to ${pull.branch} meanwhile.`);
    }
    return yield* failure(
      'checkout_busy',
      `The branch of ${url} kept moving during the sync.`,
      'Run the command again.',
    );
  });

export const syncAt = (site: ForgeSite, id: WorkId, visiting: Visiting): Program<PullOutcome> =>
  Effect.gen(function* () {
    const delivery = yield* openDelivery(id, site);
    const issues = yield* syncIn(delivery, visiting);
    return { ...(yield* reportPull(delivery)), issues };
  }).pipe(Effect.scoped);

/** One round: takes in what has happened on a work's pull request, has it repaired and proven, pushes and answers. */
export const syncPull = (id: WorkId, limits: RoundLimits = {}): Program<PullOutcome> =>
  Effect.zipRight(
    readFolded(id),
    withForge((site) => syncAt(site, id, limits)),
  );
