import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import { issue } from '../../../core/issue.ts';
import type { WorkId } from '../../../core/primitives.ts';
import { isWithin, joinPath } from '../../../core/tree.ts';
import { finishedIssues } from '../../../core/work/decide.ts';
import { assess, ciAwaited, ciFailures } from '../../../core/work/gate.ts';
import { dossierPath, hasDossierRef } from '../../../core/work/layout.ts';
import { isFinished, type Work } from '../../../core/work/state.ts';
import { Files } from '../../../services/files.ts';
import { Git } from '../../../services/git.ts';
import { Lock } from '../../../services/lock.ts';
import { Project } from '../../../services/project.ts';
import { readText } from '../../files.ts';
import {
  baseTipOf,
  dossierRef,
  holderOf,
  identityIssues,
  operationIssues,
  pinRef,
  refuseDuringRebase,
  tipOf,
  workTip,
} from '../../git/refs.ts';
import { planRemoval } from '../../git/set-aside.ts';
import { presentTree } from '../../git/trees.ts';
import { readFolded } from '../../ledger/history.ts';
import { Session } from '../../ledger/session.ts';
import { readCarried } from '../../privacy/carry.ts';
import { cleanHistory } from '../../privacy/leaks.ts';
import { maskFor } from '../../privacy/mask.ts';
import { type Program, refuseIf, type Scoped } from '../../program.ts';
import { note } from '../../progress.ts';
import { makeMove, planMove, siteOf } from '../../repository/checkout.ts';
import { commitDossier, dossierEdits, publish, refreshDossierRef, snapshotFiles } from '../../repository/dossier.ts';
import { gateFacts } from '../../repository/facts.ts';
import { landedElsewhere } from '../../repository/landed.ts';
import { removeLooseDossier } from '../../repository/loose-dossier.ts';
import { capture } from '../../steps/capture.ts';
import { reportOn, type WorkReport } from './inspect.ts';
import { holdBase } from './merge.ts';
import { openSession } from './open.ts';

export interface ArchiveRequest {
  /** Someone else will land the branch. */
  readonly handedOff?: boolean;
  /** Judge, and change nothing. */
  readonly dryRun?: boolean;
}

/** A removal that was killed leaves git with the name of a worktree whose folder has gone. */
const finishRemoval = (work: Work): Program<void> =>
  Effect.gen(function* () {
    const { checkout } = yield* siteOf(work, true);
    const [found] = yield* Files.inspect([checkout]);
    if (!found) yield* Git.removeCheckout(checkout);
  });

/** Whoever merges the branch would bring back what the base has dropped. The next run starts the branch anew. */
const refuseDropped = (session: Session): Program<void> =>
  Effect.gen(function* () {
    const { id, base, branch, baseBranch, spec } = session.work;
    const tip = yield* tipOf(baseBranch);
    // A pull request goes by the forge's base, which the local one may lag behind.
    if (spec.wants_pull || session.work.pull) return;
    if (!base || !tip || spec.campaign || (yield* Git.isAncestor(base.commit, tip))) return;
    const reason = issue(
      'evidence_stale',
      `${branch} holds commits that ${baseBranch} has dropped.`,
      `Take them out with \`assay work resume ${id}\`.`,
    );
    yield* session.decide({ kind: 'refuse_landing', base_commit: tip, issue: reason });
    yield* refuseIf([reason]);
  });

/** A committed dossier is archived on the local base, which must first have what the forge merged. */
const requirePulled = ({ merged, spec, baseBranch }: Work): Program<void> =>
  Effect.gen(function* () {
    if (
      !merged?.pull ||
      hasDossierRef(spec) ||
      (yield* Git.isAncestor(merged.commit, yield* baseTipOf({ baseBranch })))
    )
      return;
    const message = `${merged.pull} is merged, but your ${baseBranch} does not have that yet.`;
    return yield* failure('not_merged', message, `Run \`git pull\` on ${baseBranch}, and try again.`);
  });

const recordArchiving = (session: Session, handedOff: boolean): Program<void> =>
  Effect.gen(function* () {
    const { work } = session;
    if (work.archived) return;
    yield* requirePulled(work);
    const facts = work.merged ? undefined : yield* gateFacts(work);
    const commit = facts && (yield* landedElsewhere(work, { isClaimed: true }));
    if (commit) {
      // Merging a pull request often deletes its branch.
      const tipTree = facts.tipTree ?? work.candidate?.tree ?? null;
      yield* session.decide({ kind: 'acknowledge_merge', commit }, { ...facts, tipTree });
    }
    const branch = session.work.merged ? work.baseBranch : work.branch;
    yield* refuseDuringRebase(branch);
    const checkout = yield* holderOf(branch);
    if (checkout) yield* refuseIf(operationIssues(checkout, yield* Git.head(checkout)));
    yield* refuseIf(yield* identityIssues);
    if (handedOff && !isFinished(session.work) && !assess(work, facts).length) yield* refuseDropped(session);
    yield* session.decide({ kind: 'archive', handedOff }, facts);
  });

/** A campaign's own dossier needs no commit, unless its branch was merged as it is. */
const arrivedArchived = (work: Work): Program<boolean> =>
  Effect.gen(function* () {
    const { id, spec, merged } = work;
    if (!merged || spec.campaign?.feature !== null || hasDossierRef(spec)) return false;
    return !(yield* Git.children(yield* baseTipOf(work), [dossierPath(spec.directory, id)])).length;
  });

/** The caller holds the base. */
export const archiveSession = (session: Session, handedOff = false): Program<void> =>
  Effect.gen(function* () {
    yield* recordArchiving(session, handedOff);
    const { work, history } = session;
    if (yield* arrivedArchived(work)) return;
    if (hasDossierRef(work.spec)) {
      if (!work.merged) yield* cleanHistory(work);
      yield* refreshDossierRef(history);
    } else if (work.merged) yield* commitDossier(history, work.baseBranch, yield* baseTipOf(work), 'completed');
    else yield* commitDossier(history, work.branch, yield* cleanHistory(work), 'completed');
  });

/** Removes the worktree that Assay made for a merged work, unless something would be lost. */
export const removeSpareWorktree = (work: Work): Program<void> =>
  Effect.gen(function* () {
    if (!work.worktree || !work.merged) return;
    const worktree = yield* holderOf(work.branch);
    if (!worktree) return yield* Effect.ignore(finishRemoval(work));
    if (!isWithin(worktree, (yield* Project).workspace)) return;
    const removal = yield* planRemoval(work, worktree, work.checkout?.loose ?? []);
    if ('because' in removal) return yield* note(`Kept the worktree ${worktree}, because ${removal.because}.`);
    yield* removal.remove;
    yield* note(`Removed the worktree ${worktree}`);
  });

/** Closes a work. A committed dossier moves to `completed`: on the base after a merge, else on the work's branch. */
export const archiveWork = (
  id: WorkId,
  { handedOff = false, dryRun = false }: ArchiveRequest = {},
): Program<WorkReport> =>
  Effect.gen(function* () {
    const opened = yield* openSession(id, 'the archiving');
    const session = dryRun ? new Session(id, opened.history, false) : opened;
    yield* holdBase(session.work);
    if (dryRun) return yield* Effect.zipRight(recordArchiving(session, handedOff), reportOn(opened.history));
    yield* archiveSession(session, handedOff);
    yield* removeSpareWorktree(session.work);
    return yield* reportOn(session.history);
  }).pipe(Effect.scoped);

export interface CloseoutRequest {
  /** The project has no remote CI to wait for. */
  readonly withoutCi?: boolean;
  readonly dryRun?: boolean;
}

/** Archives a work once remote CI has passed too: as merged if it has landed, and otherwise as handed off. */
export const closeOutWork = (id: WorkId, { withoutCi, dryRun }: CloseoutRequest = {}): Program<WorkReport> =>
  Effect.gen(function* () {
    const { work } = yield* readFolded(id);
    const awaited = withoutCi || work.archived ? [] : ciAwaited(work);
    const remote = [...(work.merged && !work.archived ? ciFailures(work) : []), ...awaited];
    if (remote.length) yield* refuseIf([...(work.merged ? [] : assess(work)), ...remote]);
    return yield* archiveWork(id, { handedOff: true, dryRun });
  });

export const abandonedRef = (id: WorkId): string => pinRef(id, 'abandoned');

/** Commits whatever the work's checkout still holds. */
const keepEverything = (session: Session, checkout: string): Scoped<void> =>
  Effect.gen(function* () {
    const { work } = session;
    yield* Lock.hold(checkout, `the abandoning of ${work.id}`);
    yield* refuseIf(operationIssues(checkout, yield* Git.head(checkout)));
    if (!work.checkout || work.abandoned) return;
    if (work.uncaptured || (yield* presentTree(work, checkout)) !== work.candidate?.tree) {
      yield* capture({ session, checkout, carried: yield* readCarried(work) });
    }
  });

const leaveBranch = ({ work, history }: Session, checkout: string | null): Program<void> =>
  Effect.gen(function* () {
    yield* publish(history);
    const tip = yield* workTip(work);
    yield* Git.setRef(abandonedRef(work.id), tip);
    const baseTip = yield* tipOf(work.baseBranch);
    if (!checkout || work.worktree || !baseTip || (yield* holderOf(work.baseBranch))) return;
    const move = yield* planMove(work, checkout, tip, baseTip);
    if (move.obstructions.length) return;
    yield* makeMove(work, checkout, move);
    yield* Git.setHead(checkout, work.baseBranch);
  });

/** A work that never ran has only its loose dossier. It goes under the ref, edits included; added files stay. */
const archiveDossier = ({ work, history }: Session): Program<void> =>
  Effect.gen(function* () {
    if (hasDossierRef(work.spec)) {
      yield* publish(history);
      return yield* Git.setRef(abandonedRef(work.id), yield* Git.resolve(dossierRef(work.id)));
    }
    const { checkout } = yield* Project;
    const folder = dossierPath(work.spec.directory, work.id);
    const edits = (yield* dossierEdits(history, checkout)).filter((edit) => 'content' in edit);
    for (const name of Object.keys(yield* snapshotFiles(work))) {
      const content = yield* readText(joinPath(checkout, folder, name));
      if (content !== null) edits.push({ path: joinPath(folder, name), content });
    }
    if (!(yield* Git.resolve(abandonedRef(work.id)))) {
      const base = yield* baseTipOf(work);
      const tree = yield* Git.edit(base, edits);
      const kept = yield* Git.commit({ tree, parents: [base], message: `Abandon ${work.id}` });
      yield* Git.setRef(abandonedRef(work.id), kept);
    }
    const { commit } = yield* Git.head(checkout);
    if (commit && (yield* Git.children(commit, [folder])).length) return;
    yield* removeLooseDossier(work, checkout, [(yield* Git.resolve(abandonedRef(work.id))) ?? []].flat());
  });

/** Gives a work up. Its branch stays, and a ref of Assay's own keeps all of it, uncommitted changes included. */
export const abandonWork = (
  id: WorkId,
  { reason = '' }: { readonly reason?: string } = {},
): Program<WorkReport & { readonly ref: string }> =>
  Effect.gen(function* () {
    const session = yield* openSession(id, 'the abandoning');
    if (!session.work.abandoned) yield* refuseIf(finishedIssues(session.work));
    yield* refuseIf(yield* identityIssues);
    const checkout = session.work.base && (yield* holderOf(session.work.branch));
    if (checkout) yield* keepEverything(session, checkout);
    const mask = yield* maskFor(session.work);
    yield* Effect.uninterruptible(
      Effect.gen(function* () {
        yield* session.decide({ kind: 'abandon', reason: mask(reason) });
        yield* session.work.base ? leaveBranch(session, checkout) : archiveDossier(session);
      }),
    );
    return { ...(yield* reportOn(session.history)), ref: abandonedRef(id) };
  }).pipe(Effect.scoped);
