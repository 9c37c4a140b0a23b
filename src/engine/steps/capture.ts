import * as Effect from 'effect/Effect';
import { inAnyDossier } from '../../core/dossier/paths.ts';
import { excusesOf } from '../../core/guards/excuses.ts';
import { plain } from '../../core/plain.ts';
import { oneLine } from '../../core/text.ts';
import { pathsOf, relativeTo } from '../../core/tree.ts';
import type { DataOf } from '../../core/work/events.ts';
import { withholdsSecret } from '../../core/work/left-out.ts';
import type { Work } from '../../core/work/state.ts';
import { substanceOf } from '../../core/work/substance.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';
import { commitDossier, dossierEdits, refreshRunFolder } from '../repository/dossier.ts';
import { keepDossierEdits, renderedOnDisk } from '../repository/dossier-edits.ts';
import { dropLeakedCommits } from '../repository/leaked-commits.ts';
import { moveFiles } from '../repository/move.ts';
import { advanceBranch, pinRef, workTip } from '../repository/refs.ts';
import { setStagedAside } from '../repository/set-aside.ts';
import { otherDossiers, pointAt } from '../repository/trees.ts';
import { noticeDrift } from './drift.ts';
import { baseTakenInPass } from './merge-base.ts';
import { restoreOperatorFiles } from './operator-files.ts';
import { endsOf, type Run } from './run.ts';
import { settleStrays } from './strays.ts';
import { survey } from './survey.ts';

type Author = DataOf<'tree_captured'>['by'];

const CONFLICT_MARKER = /^(<{7}|>{7})( |\r?$)/m;

function messageFor({ id, spec, claim, lastPass }: Work, by: Author): string {
  if (by === 'hand') return plain(oneLine(spec.title, 72));
  if (by !== 'executor') return `Take in changes to ${id}`;
  if (!claim || !lastPass) return `Keep the unfinished pass of ${id}`;
  return plain(`${oneLine(spec.title, 60)} (pass ${lastPass.pass})\n\n${lastPass.summary}`).trimEnd();
}

/** The branch's tip, once the checkout is on it again and has followed a merge of the base. */
const regainBranch = ({ session: { work }, checkout }: Run): Program<string> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { candidate } = endsOf(work);
    const tip = yield* workTip(work);
    if (!work.uncaptured) return tip;
    if ((yield* git.head(checkout)).branch !== work.branch) yield* git.setHead(checkout, work.branch);
    if (tip === candidate.commit || (yield* git.isAncestor(candidate.commit, tip))) return tip;
    // Either the base was just merged, or the agent rewound the branch. Its files are kept; history is too.
    if (work.uncaptured === 'base') yield* moveFiles(work, checkout, tip, candidate.commit);
    return yield* Effect.as(advanceBranch(work.branch, tip, candidate.commit), candidate.commit);
  });

/** A rebase by the agent is undone, so the base that it brought in must be joined to the branch again. */
const withAncestor = ({ branch, baseBranch }: Work, tip: string, base: string): Program<string> =>
  Effect.gen(function* () {
    const git = yield* Git;
    if (yield* git.isAncestor(base, tip)) return tip;
    const commit = yield* git.commit({
      tree: tip,
      parents: [tip, base],
      message: `Merge ${baseBranch} into ${branch}`,
    });
    return yield* Effect.as(advanceBranch(branch, tip, commit), commit);
  });

/** A binary file, or one that a side deleted, has no markers. The executor must change it, or declare that it stays. */
const unresolved = (work: Work, tree: string): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    if (work.uncaptured === 'base' || !work.conflicts.length) return work.conflicts;
    const git = yield* Git;
    const texts = yield* git.read(tree, work.conflicts);
    const changed = pathsOf(yield* git.changes(endsOf(work).candidate.tree, tree));
    const { reasonFor } = excusesOf([], work.claim ? (work.lastPass?.test_changes ?? []) : []);
    const isPassedOver = (path: string): boolean =>
      work.uncaptured === 'executor' &&
      !changed.includes(path) &&
      !reasonFor(relativeTo(work.spec.directory, path) ?? path);
    return work.conflicts.filter((path, at) => CONFLICT_MARKER.test(texts[at] ?? '') || isPassedOver(path));
  });

/** Makes the dossiers on disk what `commit` has. Those that it lacks belong to works that have not started. */
const restoreDossiers = (
  { session: { work }, checkout }: Run,
  disk: string,
  tip: string,
  commit: string,
): Program<void> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const stale = pathsOf((yield* git.changes(disk, commit)).filter(({ after }) => after));
    const paths = [...new Set([...stale, ...(yield* renderedOnDisk(work, checkout))])].filter((path) =>
      inAnyDossier(work.spec.directory, path),
    );
    yield* keepDossierEdits(work, checkout, paths, [tip, commit]);
    yield* git.restore(checkout, commit, paths, { diskOnly: true });
  });

/** Commits the checkout as it is on disk, with the dossier as it should be, and makes that the candidate. A secret stays on disk. */
export const capture = (run: Run): Program<void> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { session, checkout } = run;
    const by: Author = session.work.uncaptured ?? (session.work.byHand ? 'hand' : 'operator');
    // A merge of the base follows a capture, and in a worktree of its own a pass stages only what the agent did.
    if (by !== 'base' && (by !== 'executor' || !session.work.worktree)) yield* setStagedAside(session.work, checkout);
    const taken = by === 'executor' ? yield* baseTakenInPass(session.work) : null;
    const tip = yield* regainBranch(run);
    yield* settleStrays(run);
    yield* noticeDrift(session, checkout);
    yield* restoreOperatorFiles(session, checkout);
    const { work, history } = session;
    // The executor may have removed what hides the run folder from git.
    yield* refreshRunFolder(history);
    const { disk, tree, committable, leftOut } = yield* survey(run);

    let commit: string;
    const { base, candidate } = endsOf(work);
    const committed = tip === candidate.commit && !withholdsSecret(work) ? candidate : yield* pointAt(work, tip);
    if (committed.tree === committable) {
      commit = yield* commitDossier(history, work.branch, tip, 'active');
      yield* git.resetIndex(checkout);
    } else {
      const dossiers = yield* Effect.all([otherDossiers(work, tip), dossierEdits(history, checkout, [tip])], {
        concurrency: 2,
      });
      const whole = yield* git.edit(committable, dossiers.flat());
      commit = yield* git.commit({ tree: whole, parents: [tip], message: messageFor(work, by) });
      yield* advanceBranch(work.branch, tip, commit);
      // The index takes as long as the dossiers do.
      yield* Effect.all([restoreDossiers(run, disk, tip, commit), git.resetIndex(checkout)], { concurrency: 2 });
    }
    commit = yield* dropLeakedCommits(work, run.carried.privacy, commit);
    if (taken) commit = yield* withAncestor(work, commit, taken.commit);
    const [changes] = yield* Effect.all(
      [git.changes(base.tree, tree), git.setRef(pinRef(work.id, 'candidate'), commit)],
      { concurrency: 'unbounded' },
    );
    yield* session.decide({
      kind: 'capture',
      candidate: { commit, tree },
      by,
      files: changes.length,
      substance: substanceOf(changes),
      conflicts: yield* unresolved(work, tree),
      ...(leftOut.length > 0 && { left_out: leftOut }),
      newerBase: taken,
    });
  }).pipe(Effect.uninterruptible);

/** Between runs, what is left out can change while the tree stays as it is. */
export const recaptureLeftOut = (run: Run): Program<void> =>
  Effect.gen(function* () {
    const { work } = run.session;
    if (work.uncaptured || JSON.stringify((yield* survey(run)).leftOut) === JSON.stringify(work.leftOut)) return;
    yield* capture(run);
  });
