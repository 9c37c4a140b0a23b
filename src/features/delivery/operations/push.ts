// The branch on the forge only ever moves forward, from the commit that the work is known to hold.

import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import { SECRETS } from '../../../core/guards/verdict.ts';
import type { CommitId } from '../../../core/primitives.ts';
import { hasGuard } from '../../../core/spec/work-spec.ts';
import { plural, shortId } from '../../../core/text.ts';
import { gateCommand } from '../../../core/work/gated.ts';
import { commitsDossier } from '../../../core/work/layout.ts';
import { endsOf, type Work } from '../../../core/work/state.ts';
import { branchRef, pinRef, tipOf } from '../../../engine/git/refs.ts';
import { pointAt } from '../../../engine/git/trees.ts';
import type { History } from '../../../engine/ledger/history.ts';
import { privacyAt, privacyScopeOf } from '../../../engine/privacy/carry.ts';
import { leakedCommits } from '../../../engine/privacy/leaks.ts';
import type { Program } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { cleanCommit } from '../../../engine/repository/clean-commit.ts';
import { evidenceCommit, evidenceRef } from '../../../engine/repository/evidence.ts';
import { Git } from '../../../services/git.ts';
import type { Delivery, Push } from '../model/delivery.ts';
import { summaryOfRound, titleOfRound } from '../model/feedback.ts';
import type { DeliverySession } from './session.ts';

/** Where a work's refs stand on the forge. Their commits have been fetched. */
export interface RemoteTips {
  readonly branch: string;
  readonly head: CommitId | null;
  readonly evidence: CommitId | null;
  readonly base: CommitId | null;
}

const holds = (tip: CommitId | null, commit: CommitId): Program<boolean> =>
  tip ? Git.isAncestor(commit, tip) : Effect.succeed(false);

/** A later merge of what others pushed starts from this commit, even if they have rewritten it away. */
export const keepHead = (id: string, commit: CommitId): Program<void> => Git.setRef(pinRef(id, 'pushed'), commit);

const finishPush = (delivery: DeliverySession, { to, evidence }: Push): Program<void> =>
  Effect.gen(function* () {
    yield* keepHead(delivery.id, to.commit);
    yield* Git.setRef(evidenceRef(delivery.id), evidence.to);
    yield* delivery.decide({ kind: 'settle_push', arrived: true });
  });

/** Fetches, and learns of a push that arrived although its outcome was never recorded. */
export const lookAtRemote = (delivery: DeliverySession, branch: string, baseBranch: string): Program<RemoteTips> =>
  Effect.gen(function* () {
    const { headRemote, baseRemote } = delivery.site;
    const [head = null, evidence = null] = yield* Git.fetch(headRemote, [branchRef(branch), evidenceRef(delivery.id)]);
    const [base = null] = yield* Git.fetch(baseRemote, [branchRef(baseBranch)]);
    const { pushing } = delivery.state;
    if (pushing && (yield* holds(evidence, pushing.evidence.to))) yield* finishPush(delivery, pushing);
    return { branch, head, evidence, base };
  });

/** Pushing it anew would lose what others had added, and might not be in the pull request. */
export const requireBranch = ({ state: { pull } }: DeliverySession, { branch, head }: RemoteTips): Program<void> =>
  pull && !head
    ? failure(
        'branch_mismatch',
        `The branch ${branch} of ${pull.url} is gone.`,
        'Restore it there, or close the pull request.',
      )
    : Effect.void;

/** `gate` judges the user's branch anew, which may lack what the pull request has gained. A push would undo that. */
export const requireHeld = (work: Work, { head, pushes }: Delivery, remote: CommitId): Program<void> =>
  Effect.gen(function* () {
    const { gated } = work.spec;
    if (!gated || !head) return;
    const source = pushes.findLast(({ to }) => to.commit === head)?.source;
    const { commit } = endsOf(work).candidate;
    if (yield* Effect.exists([remote, head, source ?? head], (each) => Git.isAncestor(each, commit))) return;
    const hint = `Pull them or, if you mean to replace them, push with --force-with-lease. Then run \`${gateCommand(gated)} --pr\`.`;
    return yield* failure('branch_mismatch', 'The pull request has commits that the judged branch lacks.', hint);
  });

/** The pull request would publish every commit beneath the work's. */
const requirePushedBase = (work: Work, { head, base }: RemoteTips, remote: string): Program<void> =>
  Effect.gen(function* () {
    const { commit } = endsOf(work).base;
    if ((yield* holds(base, commit)) || (yield* holds(head, commit))) return;
    const count = base ? (yield* Git.commitsSince(base, commit)).length : 0;
    return yield* failure(
      'branch_mismatch',
      base
        ? `${work.id} stands on ${plural(count, 'commit')} that ${work.baseBranch} on ${remote} lacks, and its pull request would publish them.`
        : `${remote} has no branch ${work.baseBranch}.`,
      `Push ${work.baseBranch} first, or run the task again with \`assay do --pr\`, which starts from the remote's.`,
    );
  });

/** Commits that `gate` judged are the user's, and go as they are. Any other work starts at its base. */
const ownCommits = (work: Work): Program<CommitId> =>
  Effect.gen(function* () {
    const { base, candidate } = endsOf(work);
    const { gated } = work.spec;
    if (!gated) return base.commit;
    const tip = gated.branch && (yield* tipOf(gated.branch));
    const own =
      tip && (yield* Git.isAncestor(tip, candidate.commit)) && (yield* Git.isAncestor(gated.commit, tip))
        ? tip
        : gated.commit;
    const [leaked] = yield* leakedCommits(work, yield* privacyAt(yield* privacyScopeOf(work)), own);
    if (!leaked || !hasGuard(work.spec, SECRETS)) return own;
    const message = `The commit ${shortId(leaked[0])} holds a secret or a private file.`;
    return yield* failure('guard_failed', message, `Take it out of the history, and run \`${gateCommand(gated)}\`.`);
  });

/** What the next push builds on. `null` if others have added to the branch since the last. */
const parentFor = (work: Work, delivery: Delivery, { branch, head }: RemoteTips): Program<CommitId | null> =>
  Effect.gen(function* () {
    const own = yield* ownCommits(work);
    if (!head || (yield* Git.isAncestor(head, own))) return own;
    yield* requireHeld(work, delivery, head);
    if (delivery.head) return head === delivery.head ? head : null;
    // The operator may have pushed the work's branch by hand.
    const { candidate } = endsOf(work);
    const isThisWork =
      (yield* Git.isAncestor(head, candidate.commit)) || (yield* pointAt(work, head)).tree === candidate.tree;
    if (isThisWork && !work.spec.gated) return head;
    return yield* failure(
      'branch_mismatch',
      `The forge has a branch ${branch} already, with commits that ${work.id} lacks.`,
      `Push under another name with \`assay pr open ${work.id} --branch NAME\`.`,
    );
  });

const nextCommit = ({ round }: Delivery, history: History, parent: CommitId, message?: string): Program<CommitId> =>
  Effect.gen(function* () {
    const { work, events } = history;
    const { base, candidate } = endsOf(work);
    const hasBase = yield* Git.isAncestor(base.commit, parent);
    // A committed dossier is the evidence, so it needs a commit even where no other file does.
    if (hasBase && !commitsDossier(work.spec) && (yield* pointAt(work, parent)).tree === candidate.tree) return parent;
    const why = round ? summaryOfRound(round, events) : (work.lastPass?.summary ?? '');
    return yield* cleanCommit(history, {
      parents: hasBase ? [parent] : [parent, base.commit],
      base: base.commit,
      tree: candidate.tree,
      message,
      ...(parent !== base.commit && { followUp: { title: titleOfRound(round), why } }),
    });
  });

export interface PushRequest {
  readonly ready: boolean;
  readonly message?: string;
}

/** False, with nothing changed, if someone else has moved the branch. The caller holds the work, and has asked the gate. */
export const pushWork = (
  delivery: DeliverySession,
  history: History,
  tips: RemoteTips,
  { ready, message }: PushRequest,
): Program<boolean> =>
  Effect.gen(function* () {
    const { work } = history;
    const { headRemote, baseRemote } = delivery.site;
    const { pushes, pushing } = delivery.state;
    const { tree, commit: source } = endsOf(work).candidate;
    yield* requireBranch(delivery, tips);
    const parent = yield* parentFor(work, delivery.state, tips);
    if (!parent) return false;
    const isWanted = (push: Push): boolean =>
      push.to.tree === tree && push.ready === ready && push.branch === tips.branch;
    const last = pushes.at(-1);
    if (last && isWanted(last) && last.to.commit === tips.head && parent === tips.head) {
      if (message) yield* note(`${shortId(parent)} has been pushed, and so keeps its message.`);
      return true;
    }
    yield* requirePushedBase(work, tips, baseRemote.name);

    // The git of a killed Assay may still be pushing, so the very same push is repeated.
    const isRepeated =
      pushing && isWanted(pushing) && pushing.from === tips.head && pushing.evidence.from === tips.evidence;
    let push =
      isRepeated && (yield* Git.resolveAll([pushing.to.commit, pushing.evidence.to])).every(Boolean) && pushing;
    if (!push) {
      const to = { commit: yield* nextCommit(delivery.state, history, parent, message), tree };
      const evidence = { from: tips.evidence, to: yield* evidenceCommit(history, to, tips.evidence) };
      push = { branch: tips.branch, from: tips.head, to, source, evidence, ready };
      yield* delivery.decide({ kind: 'start_push', push });
    }
    const arrived = yield* Git.push(headRemote, [
      { ref: branchRef(push.branch), from: push.from, to: push.to.commit },
      { ref: evidenceRef(work.id), ...push.evidence },
    ]);
    if (!arrived) return yield* Effect.as(delivery.decide({ kind: 'settle_push', arrived }), false);
    yield* finishPush(delivery, push);
    const what = push.from === push.to.commit ? 'the evidence for ' : '';
    yield* note(`Pushed ${what}${shortId(push.to.commit)} to ${push.branch} on ${headRemote.name}.`);
    return true;
  });
