import * as Effect from 'effect/Effect';
import type { CommitId } from '../../core/primitives.ts';
import { joinPath, pathsOf } from '../../core/tree.ts';
import { dossierPath, inAnyDossier } from '../../core/work/layout.ts';
import { endsOf } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { runSetup, setupError } from '../checks/clean-room.ts';
import { placeIn, takePorts } from '../checks/confine.ts';
import { takeInventory, updateInventory } from '../git/inventory.ts';
import { baseTipOf, workTip } from '../git/refs.ts';
import { pointAt } from '../git/trees.ts';
import type { Session } from '../ledger/session.ts';
import { type Carried, carryInto, readCarried } from '../privacy/carry.ts';
import type { Program } from '../program.ts';
import { note } from '../progress.ts';
import { moveFiles, type Site } from '../repository/checkout.ts';
import { planOf, publish } from '../repository/dossier.ts';
import { uncommittedIn } from '../repository/facts.ts';
import { removeLooseDossier } from '../repository/loose-dossier.ts';
import { noticeDrift, restoreOperatorFiles } from './operator-files.ts';
import { contextOf } from './validate.ts';

/** What every step of a run works with. */
export interface Run {
  readonly session: Session;
  /** The top of the checkout that holds the work's branch. */
  readonly checkout: string;
  readonly carried: Carried;
}

/** A worktree is its work's only root, so the dossier that `work create` left loose moves there. */
const takeDossierAlong = ({ work }: Session, worktree: string): Program<void> =>
  Effect.gen(function* () {
    const { checkout } = yield* Project;
    const folder = dossierPath(work.spec.directory, work.id);
    const [found] = yield* Files.inspect([joinPath(checkout, folder)]);
    if (!found || checkout === worktree) return;
    const { commit } = yield* Git.head(checkout);
    if (commit && (yield* Git.children(commit, [folder])).length) return;
    const [planned] = yield* Files.inspect([joinPath(checkout, folder, 'Plan.md')]);
    const plan = yield* planOf(work, checkout);
    // A folder without one holds only what the operator added, and an earlier try has moved the rest.
    if (planned) yield* Files.write(joinPath(worktree, folder, 'Plan.md'), plan);
    yield* removeLooseDossier(work, checkout, [], [plan]);
  });

/** Gives the paths that Carry and Setup made and git does not ignore. `retry` is the command to run if Setup fails. */
export const setUpWorktree = (
  session: Session,
  { path, branch, tip }: { readonly path: string; readonly branch: string; readonly tip: CommitId },
  retry?: string,
): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { work } = session;
    yield* Git.addCheckout(path, branch);
    yield* note(`Working in ${path}`);
    const carried = yield* readCarried(work);
    yield* carryInto(path, carried.files);
    const context = contextOf(session, carried);
    // Judged commits may have broken Setup, which the clean room reports. Only an agent needs it here.
    const isOptional = work.spec.gated !== undefined && work.spec.workflow.execution.clean_room;
    const isUnused = isOptional && work.run?.options.goal !== 'complete' && !work.spec.agents;
    const setup = isUnused ? [] : work.spec.workflow.setup;
    const failed = yield* Effect.gen(function* () {
      if (setup.length) yield* takePorts(context);
      return yield* runSetup(context, yield* placeIn(path), work.base?.commit ?? tip, setup);
    }).pipe(Effect.scoped);
    if (failed && !isOptional) return yield* setupError(work.id, failed, retry);
    const made = (yield* Git.changes(tip, yield* Git.snapshot(path, []))).filter(
      (change) => !inAnyDossier(work.spec.directory, change.path),
    );
    // Tracked files stay the work's to change, so what Setup did to them is undone.
    yield* Git.restore(path, tip, pathsOf(made.filter(({ before }) => before)));
    const loose = pathsOf(made.filter(({ before }) => !before));
    yield* takeInventory(work.id, path, loose);
    return loose;
  });

const makeWorktree = (session: Session, path: string, tip: CommitId): Program<ReadonlyArray<string>> =>
  Effect.tap(setUpWorktree(session, { path, branch: session.work.branch, tip }), () => takeDossierAlong(session, path));

const switchHere = ({ work }: Session, checkout: string, tip: CommitId): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    yield* takeInventory(work.id, checkout);
    yield* moveFiles(work, checkout, (yield* Git.head(checkout)).commit ?? tip, tip);
    yield* Git.setHead(checkout, work.branch);
    return (yield* uncommittedIn(work, checkout, tip)).loose;
  }).pipe(Effect.uninterruptible);

/** Between runs the operator may have edited the settings, or handed files to another work. */
const noteLooseFiles = (session: Session, checkout: string): Program<void> =>
  Effect.gen(function* () {
    const { work } = session;
    const tip = yield* workTip(work);
    if (!work.checkout || work.uncaptured) return;
    const edited = (yield* uncommittedIn(work, checkout, tip)).loose;
    // What the work has changed stays the work's, or nobody could undo that change any more.
    const { base, candidate } = endsOf(work);
    const changed = edited.length ? pathsOf(yield* Git.changes(base.tree, candidate.tree)) : [];
    yield* session.decide({ kind: 'leave_out', paths: edited.filter((path) => !changed.includes(path)) });
  });

/** Puts the work's branch, with its dossier, in the site's checkout. Safe to repeat after a crash at any point. */
export const checkOut = (session: Session, { checkout, entry }: Site): Program<Run> =>
  Effect.gen(function* () {
    if (entry === 'stay') {
      yield* restoreOperatorFiles(session, checkout);
      yield* updateInventory(session.work, checkout, yield* workTip(session.work));
      yield* noteLooseFiles(session, checkout);
      yield* noticeDrift(session, checkout);
    } else {
      const worktree = entry === 'worktree';
      if (!session.work.base) yield* noticeDrift(session, (yield* Project).checkout);
      const base = session.work.base ?? (yield* pointAt(session.work, yield* baseTipOf(session.work)));
      yield* session.decide({ kind: 'start_checkout', base, worktree });
      const tip = yield* workTip(session.work);
      const loose = yield* (worktree ? makeWorktree : switchHere)(session, checkout, tip);
      yield* session.observe({ type: 'checkout_prepared', data: { worktree, loose } });
    }
    if (!session.work.uncaptured) yield* publish(session.history);
    return { session, checkout, carried: yield* readCarried(session.work) };
  });
