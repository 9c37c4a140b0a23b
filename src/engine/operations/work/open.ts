import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import type { WorkId } from '../../../core/primitives.ts';
import { plural } from '../../../core/text.ts';
import { substanceOf, withholdsSecret } from '../../../core/work/left-out.ts';
import { isFinished } from '../../../core/work/state.ts';
import { Git } from '../../../services/git.ts';
import { Ledger } from '../../../services/ledger.ts';
import { Lock } from '../../../services/lock.ts';
import { cutShortBy } from '../../../services/race.ts';
import { Runner } from '../../../services/runner.ts';
import { giveBack } from '../../git/set-aside.ts';
import { pointAt } from '../../git/trees.ts';
import { checkCopies } from '../../ledger/copies.ts';
import { liveText, readHistory, streamOf } from '../../ledger/history.ts';
import { Session } from '../../ledger/session.ts';
import { restoreStream } from '../../ledger/writer.ts';
import { type Program, refuseIf, type Scoped } from '../../program.ts';
import { note } from '../../progress.ts';
import { refreshDossierRef } from '../../repository/dossier.ts';
import { isStillMerged } from '../../repository/facts.ts';
import { putAway } from '../../repository/put-away.ts';
import { settleMerge } from '../../steps/landing.ts';

export const holdWork = (id: WorkId, purpose: string, waitMs = 0): Scoped<void> =>
  Lock.hold(streamOf(id), `${purpose} of ${id}`, waitMs);

/** Lets `work stop` end something that a session does, with all the care of an interruption. */
export const unlessStopped = <A>({ id }: Session, program: Program<A>): Program<A> => {
  const stopped = failure('interrupted', `${id} was stopped on request.`, `Go on with \`assay work resume ${id}\`.`);
  return cutShortBy(program, Effect.andThen(Lock.releaseAsked(streamOf(id)), stopped));
};

/** No ref keeps a tree with a secret, so `git gc` may take it. Its files are still on disk, for the next capture. */
const fallBackToCommit = (session: Session): Program<void> =>
  Effect.gen(function* () {
    const { work } = session;
    if (!withholdsSecret(work) || !work.base || !work.candidate || work.uncaptured || isFinished(work)) return;
    if (yield* Effect.isSuccess(Git.treeOf(work.candidate.tree))) return;
    const candidate = yield* pointAt(work, work.candidate.commit);
    const changes = yield* Git.changes((yield* pointAt(work, work.base.commit)).tree, candidate.tree);
    const [files, substance] = [changes.length, substanceOf(changes)];
    yield* session.decide({ kind: 'capture', candidate, by: 'operator', files, substance, conflicts: work.conflicts });
  });

/** Closes whatever a killed process left open, and learns of a merge that the base has lost. */
const recover = (session: Session): Program<void> =>
  Effect.gen(function* () {
    const ended = yield* Runner.reap(session.id);
    if (ended) yield* note(`Ended ${plural(ended, 'process', 'processes')} that a killed run left behind.`);
    if (session.history.torn) yield* session.rewrite('torn_line');
    yield* session.decide({ kind: 'end_run', ending: 'killed', issues: [] });
    yield* giveBack(session.work);
    yield* fallBackToCommit(session);
    yield* putAway(session.work);
    yield* settleMerge(session);
    if (!(yield* isStillMerged(session.work))) yield* session.decide({ kind: 'undo_merge' });
  });

/** Takes a work's lock and gives its writer. Every operation that changes a work starts here. */
export const openSession = (id: WorkId, purpose: string, waitMs = 0): Scoped<Session> =>
  Effect.gen(function* () {
    // Read first as well, so that a mistyped name leaves no lock file behind.
    const glimpsed = yield* readHistory(id);
    yield* holdWork(id, purpose, waitMs);
    const ledger = yield* Ledger;
    let history = glimpsed.live && glimpsed.text === (yield* liveText(id)) ? glimpsed : yield* readHistory(id);
    yield* refuseIf(yield* checkCopies(history));
    if (!history.live) {
      yield* restoreStream(streamOf(id), history.text);
      history = { ...history, live: true, torn: false, file: ledger.locate(streamOf(id)) };
    }
    const session = new Session(id, history);
    // Whatever a command records, and however it ends. What fails here, the next command does again.
    yield* Effect.addFinalizer(() => Effect.ignore(refreshDossierRef(session.history, { keepEdits: true })));
    yield* recover(session);
    return session;
  });
