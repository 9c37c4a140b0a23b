import * as Effect from 'effect/Effect';
import { joinPath } from '../../../core/tree.ts';
import { finishedIssues } from '../../../core/work/decide.ts';
import { dossierPath } from '../../../core/work/layout.ts';
import { Git } from '../../../services/git.ts';
import { Lock } from '../../../services/lock.ts';
import { Project } from '../../../services/project.ts';
import { readText } from '../../files.ts';
import { baseTipOf, holderOf, identityIssues, operationIssues, pinRef, tipOf, workTip } from '../../git/refs.ts';
import { presentTree } from '../../git/trees.ts';
import type { Session } from '../../ledger/session.ts';
import { readCarried } from '../../privacy/carry.ts';
import { maskFor } from '../../privacy/mask.ts';
import { type Program, refuseIf, type Scoped } from '../../program.ts';
import { makeMove, planMove } from '../../repository/checkout.ts';
import { dossierEdits, publish, removeLooseDossier, snapshotFiles } from '../../repository/dossier.ts';
import { capture } from '../../steps/capture.ts';
import { reportOn, type WorkReport } from './inspect.ts';
import { openSession } from './open.ts';

export const abandonedRef = (id: string): string => pinRef(id, 'abandoned');

/** Commits whatever the work's checkout still holds. */
const keepEverything = (session: Session, checkout: string): Scoped<void> =>
  Effect.gen(function* () {
    const { work } = session;
    yield* (yield* Lock).hold(checkout, `the abandoning of ${work.id}`);
    yield* refuseIf(operationIssues(checkout, yield* (yield* Git).head(checkout)));
    if (!work.checkout || work.abandoned) return;
    if (work.uncaptured || (yield* presentTree(work, checkout)) !== work.candidate?.tree) {
      yield* capture({ session, checkout, carried: yield* readCarried(work) });
    }
  });

const leaveBranch = ({ work, history }: Session, checkout: string | null): Program<void> =>
  Effect.gen(function* () {
    const git = yield* Git;
    yield* publish(history);
    const tip = yield* workTip(work);
    yield* git.setRef(abandonedRef(work.id), tip);
    const baseTip = yield* tipOf(work.baseBranch);
    if (!checkout || work.worktree || !baseTip || (yield* holderOf(work.baseBranch))) return;
    const move = yield* planMove(work, checkout, tip, baseTip);
    if (move.obstructions.length) return;
    yield* makeMove(work, checkout, move);
    yield* git.setHead(checkout, work.baseBranch);
  });

/** A work that never ran has only its loose dossier. It goes under the ref, edits included; added files stay. */
const archiveDossier = ({ work, history }: Session): Program<void> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { checkout } = yield* Project;
    const folder = dossierPath(work.spec.directory, work.id);
    const edits = (yield* dossierEdits(history, checkout)).filter((edit) => 'content' in edit);
    for (const name of Object.keys(yield* snapshotFiles(work))) {
      const content = yield* readText(joinPath(checkout, folder, name));
      if (content !== null) edits.push({ path: joinPath(folder, name), content });
    }
    if (!(yield* git.resolve(abandonedRef(work.id)))) {
      const base = yield* baseTipOf(work);
      const tree = yield* git.edit(base, edits);
      const kept = yield* git.commit({ tree, parents: [base], message: `Abandon ${work.id}` });
      yield* git.setRef(abandonedRef(work.id), kept);
    }
    const { commit } = yield* git.head(checkout);
    if (commit && (yield* git.children(commit, [folder])).length) return;
    yield* removeLooseDossier(work, checkout, [(yield* git.resolve(abandonedRef(work.id))) ?? []].flat());
  });

/** Gives a work up. Its branch stays, and a ref of Assay's own keeps all of it, uncommitted changes included. */
export const abandonWork = (
  id: string,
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
