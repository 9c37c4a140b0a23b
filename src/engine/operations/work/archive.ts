import * as Effect from 'effect/Effect';
import { issue } from '../../../core/issue.ts';
import { isWithin } from '../../../core/tree.ts';
import { assess } from '../../../core/work/gate.ts';
import { isFinished, type Work } from '../../../core/work/state.ts';
import { Files } from '../../../services/files.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { openSession } from '../../ledger/open.ts';
import { Session } from '../../ledger/session.ts';
import { type Program, refuseIf } from '../../program.ts';
import { note } from '../../progress.ts';
import { commitDossier } from '../../repository/dossier.ts';
import { gateFacts } from '../../repository/facts.ts';
import { landedElsewhere } from '../../repository/landed.ts';
import { cleanHistory } from '../../repository/leaked-commits.ts';
import { identityIssues, operationIssues } from '../../repository/readiness.ts';
import { baseTipOf, holderOf, refuseDuringRebase, tipOf } from '../../repository/refs.ts';
import { siteOf } from '../../repository/site.ts';
import { planRemoval } from '../../repository/worktree.ts';
import { reportOn, type WorkReport } from './inspect.ts';
import { holdBase } from './merge.ts';

export interface ArchiveRequest {
  /** Someone else will land the branch. */
  readonly handedOff?: boolean;
  /** Judge, and change nothing. */
  readonly dryRun?: boolean;
}

/** A removal that was killed leaves git with the name of a worktree whose folder has gone. */
const finishRemoval = (work: Work): Program<void> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { checkout } = yield* siteOf(work, true);
    const [found] = yield* (yield* Files).inspect([checkout]);
    if (!found) yield* git.removeCheckout(checkout);
  });

/** Whoever merges the branch would bring back what the base has dropped. The next run starts the branch anew. */
const refuseDropped = (session: Session): Program<void> =>
  Effect.gen(function* () {
    const { id, base, branch, baseBranch, spec } = session.work;
    const tip = yield* tipOf(baseBranch);
    if (!base || !tip || spec.campaign || (yield* (yield* Git).isAncestor(base.commit, tip))) return;
    const reason = issue(
      'evidence_stale',
      `${branch} holds commits that ${baseBranch} has dropped.`,
      `Take them out with \`assay work resume ${id}\`.`,
    );
    yield* session.decide({ kind: 'refuse_landing', base_commit: tip, issue: reason });
    yield* refuseIf([reason]);
  });

const recordArchiving = (session: Session, handedOff: boolean): Program<void> =>
  Effect.gen(function* () {
    const { work } = session;
    if (work.archived) return;
    const facts = work.merged ? undefined : yield* gateFacts(work);
    const commit = facts && (yield* landedElsewhere(work));
    if (commit) {
      // Merging a pull request often deletes its branch.
      const tipTree = facts.tipTree ?? work.candidate?.tree ?? null;
      yield* session.decide({ kind: 'acknowledge_merge', commit }, { ...facts, tipTree });
    }
    const branch = session.work.merged ? work.baseBranch : work.branch;
    yield* refuseDuringRebase(branch);
    const checkout = yield* holderOf(branch);
    if (checkout) yield* refuseIf(operationIssues(checkout, yield* (yield* Git).head(checkout)));
    yield* refuseIf(yield* identityIssues);
    if (handedOff && !isFinished(session.work) && !assess(work, facts).length) yield* refuseDropped(session);
    yield* session.decide({ kind: 'archive', handedOff }, facts);
  });

/** The caller holds the base. */
export const archiveSession = (session: Session, handedOff = false): Program<void> =>
  Effect.gen(function* () {
    yield* recordArchiving(session, handedOff);
    const { work, history } = session;
    if (work.merged) yield* commitDossier(history, work.baseBranch, yield* baseTipOf(work), 'completed');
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

/** Moves the dossier to `completed`, with the whole ledger: on the base after a merge, else on the work's branch. */
export const archiveWork = (
  id: string,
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
