import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import { relativeTo } from '../../../core/tree.ts';
import { finishedIssues } from '../../../core/work/decide.ts';
import { evidenceIssues } from '../../../core/work/gate.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Git } from '../../../services/git.ts';
import { type Document, readDocument } from '../../inputs/read.ts';
import { openSession } from '../../ledger/open.ts';
import type { Session } from '../../ledger/session.ts';
import { type Program, refuseIf } from '../../program.ts';
import { publish } from '../../repository/dossier.ts';
import { holderOf, workTip } from '../../repository/refs.ts';
import { presentTree } from '../../repository/trees.ts';
import { maskFor } from '../../room/carry.ts';
import { reportOn } from './inspect.ts';
import { type RunOutcome, runSession } from './run.ts';

/**
 * Puts the work's branch in a checkout, if it is in none, and commits what has changed there. No agent is started.
 * Until the next pass, changes are judged as an agent's would be, since one may have made them.
 */
export const captureWork = (
  id: string,
  { worktree = false }: { readonly worktree?: boolean } = {},
): Program<RunOutcome> =>
  Effect.gen(function* () {
    const session = yield* openSession(id, 'the capture');
    const { work } = session;
    yield* refuseIf(finishedIssues(work));
    const checkout = work.byHand && work.checkout && !work.uncaptured && (yield* holderOf(work.branch));
    if (!checkout || (yield* presentTree(work, checkout)) !== work.candidate?.tree) {
      return yield* runSession(session, { goal: 'capture' }, worktree);
    }
    yield* publish(session.history);
    return { ...(yield* reportOn(session.history)), issues: [] };
  }).pipe(Effect.scoped);

/** A review that was saved in the work's checkout would otherwise become part of the tree that it judges. */
const leaveOut = (session: Session, file: string): Program<void> =>
  Effect.gen(function* () {
    const { checkout: prepared, branch } = session.work;
    const checkout = yield* holderOf(branch);
    const path = checkout && relativeTo(checkout, file);
    if (!path || !prepared || prepared.loose.includes(path)) return;
    const [committed] = yield* (yield* Git).read(yield* workTip(session.work), [path]);
    if (committed !== null) {
      const hint = 'Move it out of the checkout, and import it from there.';
      return yield* failure('invalid_input', `${path} is committed on ${branch}, so it would review itself.`, hint);
    }
    yield* session.decide({ kind: 'leave_out', paths: [path] });
  });

/** Has the present tree checked, and takes a reviewer's answer from a file. It is held to the same rules as any. */
export const importReview = (id: string, review: Document): Program<RunOutcome> =>
  Effect.gen(function* () {
    const { text } = yield* readDocument(review);
    const session = yield* openSession(id, 'the review');
    const { work } = session;
    yield* refuseIf([...finishedIssues(work), ...(work.base ? [] : evidenceIssues(work))]);
    if ('path' in review) yield* leaveOut(session, review.path);
    const imported_review = yield* (yield* Artifacts).put((yield* maskFor(work))(text));
    return yield* runSession(session, { goal: 'review', imported_review }, false);
  }).pipe(Effect.scoped);
