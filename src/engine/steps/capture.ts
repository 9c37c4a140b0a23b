import * as Effect from 'effect/Effect';
import { accountOfCapture } from '../../core/commit/account.ts';
import { exemptionsOf, SECRETS } from '../../core/guards/verdict.ts';
import type { CommitId, TreeId } from '../../core/primitives.ts';
import { hasGuard } from '../../core/spec/work-spec.ts';
import { type Change, foldersOf, pathsOf, relativeTo, revert, withinAny } from '../../core/tree.ts';
import type { DataOf } from '../../core/work/events.ts';
import { hasDossierRef, inAnyDossier, inDossier } from '../../core/work/layout.ts';
import { isAmongSources, type LeftOut, substanceOf, withholdsSecret } from '../../core/work/left-out.ts';
import { endsOf, type Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import { type Item, inventoryOf, itemsAt, nestedKey, noteSeen, privateIn } from '../git/inventory.ts';
import { advanceBranch, pinRef, workTip } from '../git/refs.ts';
import { setStagedAside } from '../git/set-aside.ts';
import { dossiersIn, evidenceTree, otherDossiers, pointAt } from '../git/trees.ts';
import { dropLeakedCommits, leaksAmong } from '../privacy/leaks.ts';
import type { Program } from '../program.ts';
import { moveFiles } from '../repository/checkout.ts';
import { commitDossier, dossierEdits, refreshDossierRef, refreshRunFolder } from '../repository/dossier.ts';
import { keepDossierEdits, renderedOnDisk } from '../repository/loose-dossier.ts';
import { branchMessage, isPublished } from '../repository/wording.ts';
import type { Run } from './check-out.ts';
import { baseTakenInPass } from './merge-base.ts';
import { noticeDrift, restoreOperatorFiles } from './operator-files.ts';
import { reportSideEffects } from './side-effects.ts';

const MOST_NAMED = 20;

/** A work's checkout as it is on disk. */
export interface CheckoutSurvey {
  /** With the dossiers. */
  readonly disk: string;
  /** What would be the candidate. */
  readonly tree: TreeId;
  /** That tree without the changes that hold a secret. */
  readonly committable: string;
  readonly leftOut: ReadonlyArray<LeftOut>;
}

/** A folder that is new as a whole is named as a whole. */
const nameIgnored = (fresh: ReadonlyArray<Item>, old: ReadonlyArray<string>, tree: TreeId): Program<LeftOut[]> =>
  Effect.gen(function* () {
    if (!fresh.length) return [];
    const tracked = pathsOf(yield* Git.files(tree));
    const sources = fresh.filter(({ path, top }) => isAmongSources(path, top, tracked)).slice(0, MOST_NAMED);
    const oldFolders = new Set(old.flatMap(foldersOf));
    const others = fresh.flatMap((item) =>
      sources.includes(item) ? [] : oldFolders.has(item.top) ? item.path : item.top,
    );
    return [
      ...sources.map(({ path }): LeftOut => ({ path, kind: 'source' })),
      ...[...new Set(others)].map((path): LeftOut => ({ path, kind: 'ignored' })),
    ];
  });

const withSecrets = ({ session: { work }, carried }: Run, changes: ReadonlyArray<Change>): Program<Change[]> =>
  Effect.gen(function* () {
    if (!hasGuard(work.spec, SECRETS)) return [];
    const written = changes.flatMap(({ after }) => after ?? []);
    const leaking = new Set(pathsOf(yield* leaksAmong(carried.privacy, endsOf(work).base.commit, written)));
    return changes.filter(({ path }) => leaking.has(path));
  });

/** A file that has lost its encryption stops the run: told only of its secrets, the agent would take them out. */
const requireEncrypted = (base: string, tree: TreeId): Program<void> =>
  Effect.gen(function* () {
    // Git refuses such a commit. One that it does make is in no ref.
    if ((yield* Git.encrypted(base)).length) yield* Git.commit({ tree, parents: [base], message: 'Trial' });
  });

/** Sorts the checkout into what is the work's change and what is left out of it. Nothing private is ever the change. */
const survey = (run: Run): Program<CheckoutSurvey> =>
  Effect.gen(function* () {
    const { checkout, carried } = run;
    const { work } = run.session;
    const inventory = yield* inventoryOf(work.id, checkout);
    const hidden = privateIn(work, inventory);
    const leave = [...(work.checkout?.loose ?? []), ...hidden];
    const { tree: disk, ignored, nested: unlinked } = yield* Git.survey(checkout, leave);
    const [whole, items] = yield* Effect.all([evidenceTree(work, disk), itemsAt(checkout, ignored)], {
      concurrency: 2,
    });
    const changes = yield* Git.changes(endsOf(work).base.tree, whole);
    const links = changes.flatMap(({ after }) => (after?.mode === '160000' ? after : []));
    const nested = links.length ? yield* Git.nested(checkout, links) : unlinked;

    // A snapshot has these only if the agent committed them.
    const isPrivate = withinAny([...hidden, ...pathsOf(carried.files)]);
    const repositories = pathsOf(nested.filter(({ kind }) => kind === 'repository'));
    const barred = changes.filter(({ path, before }) => (!before && isPrivate(path)) || repositories.includes(path));
    const tree = barred.length ? yield* Git.edit(whole, barred.map(revert)) : whole;
    const withheld = yield* withSecrets(
      run,
      changes.filter((change) => !barred.includes(change)),
    );
    const committable = withheld.length ? yield* Git.edit(tree, withheld.map(revert)) : tree;
    if (withheld.length) yield* requireEncrypted(endsOf(work).base.commit, tree);

    yield* noteSeen(work, checkout, inventory, items, nested);
    const wasThere = withinAny(inventory.private);
    const fresh = items.filter(
      ({ path, isCache }) =>
        !isCache && !wasThere(path) && !isPrivate(path) && !inAnyDossier(work.spec.directory, path),
    );
    const leftOut = [
      // Ahead of the rest, since the list is cut short.
      ...withheld.slice(0, MOST_NAMED / 2).map(({ path }): LeftOut => ({ path, kind: 'secret' })),
      ...nested
        .filter((each) => !inventory.nested.includes(nestedKey(each)))
        // A branch that the change does not point at only keeps the worktree from being removed.
        .flatMap(({ path, kind }) => (kind === 'submodule_branch' ? [] : { path, kind })),
      ...barred.flatMap(({ path }): LeftOut[] => (isPrivate(path) ? [{ path, kind: 'private' }] : [])),
      ...(yield* nameIgnored(fresh, inventory.private, tree)),
    ];
    return { disk, tree, committable, leftOut: leftOut.slice(0, MOST_NAMED) };
  });

type Author = DataOf<'tree_captured'>['by'];

const CONFLICT_MARKER = /^(<{7}|>{7})( |\r?$)/m;

const messageFor = (work: Work, by: Author, from: TreeId, to: TreeId): Program<string> =>
  Effect.flatMap(isPublished(work) ? Git.changes(from, to) : Effect.succeed([]), (changes) =>
    branchMessage(work, { ...accountOfCapture(work, by), paths: pathsOf(changes) }),
  );

/** The branch's tip, once the checkout is on it again and has followed a merge of the base. */
const regainBranch = ({ session: { work }, checkout }: Run): Program<string> =>
  Effect.gen(function* () {
    const { candidate } = endsOf(work);
    const tip = yield* workTip(work);
    if (!work.uncaptured) return tip;
    if ((yield* Git.head(checkout)).branch !== work.branch) yield* Git.setHead(checkout, work.branch);
    if (tip === candidate.commit || (yield* Git.isAncestor(candidate.commit, tip))) return tip;
    // Either the base was just merged, or the agent rewound the branch. Its files are kept; history is too.
    if (work.uncaptured === 'base') yield* moveFiles(work, checkout, tip, candidate.commit);
    return yield* Effect.as(advanceBranch(work.branch, tip, candidate.commit), candidate.commit);
  });

/** A rebase by the agent is undone, so the base that it brought in must be joined to the branch again. */
const withAncestor = ({ branch, baseBranch }: Work, tip: CommitId, base: string): Program<string> =>
  Effect.gen(function* () {
    if (yield* Git.isAncestor(base, tip)) return tip;
    const commit = yield* Git.commit({
      tree: tip,
      parents: [tip, base],
      message: `Merge ${baseBranch} into ${branch}`,
    });
    return yield* Effect.as(advanceBranch(branch, tip, commit), commit);
  });

/** A binary file, or one that a side deleted, has no markers. The executor must change it, or declare that it stays. */
const unresolved = (work: Work, tree: TreeId): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    if (work.uncaptured === 'base' || !work.conflicts.length) return work.conflicts;
    const texts = yield* Git.read(tree, work.conflicts);
    const changed = pathsOf(yield* Git.changes(endsOf(work).candidate.tree, tree));
    const { reasonFor } = exemptionsOf([], work.claim ? (work.lastPass?.test_changes ?? []) : []);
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
  tip: CommitId,
  commit: CommitId,
): Program<void> =>
  Effect.gen(function* () {
    const stale = pathsOf((yield* Git.changes(disk, commit)).filter(({ after }) => after));
    const own = hasDossierRef(work.spec) ? [] : yield* renderedOnDisk(work, checkout);
    const paths = [...new Set([...stale, ...own])].filter((path) => inAnyDossier(work.spec.directory, path));
    yield* keepDossierEdits(work, checkout, paths, [tip, commit]);
    yield* Git.restore(checkout, commit, paths, { diskOnly: true });
  });

/** Whether someone has committed a dossier that belongs under its ref. */
const hasStrayDossier = ({ id, spec }: Work, tip: CommitId): Program<boolean> =>
  hasDossierRef(spec)
    ? Effect.map(dossiersIn(spec.directory, tip), (all) => all.some(({ path }) => inDossier(spec.directory, id, path)))
    : Effect.succeed(false);

/** Commits the checkout as it is on disk, with the dossier as it should be, and makes that the candidate. A secret stays on disk. */
export const capture = (run: Run, onTree?: (tree: TreeId) => Program<void>): Program<void> =>
  Effect.gen(function* () {
    const { session, checkout } = run;
    const by: Author = session.work.uncaptured ?? (session.work.byHand ? 'hand' : 'operator');
    // A merge of the base follows a capture, and in a worktree of its own a pass stages only what the agent did.
    if (by !== 'base' && (by !== 'executor' || !session.work.worktree)) yield* setStagedAside(session.work, checkout);
    const taken = by === 'executor' ? yield* baseTakenInPass(session.work) : null;
    const tip = yield* regainBranch(run);
    yield* reportSideEffects(run);
    yield* noticeDrift(session, checkout);
    yield* restoreOperatorFiles(session, checkout);
    const { work, history } = session;
    // The executor may have removed what hides the run folder from git.
    yield* refreshRunFolder(history);
    yield* refreshDossierRef(history);
    const { disk, tree, committable, leftOut } = yield* survey(run);
    if (onTree && tree === committable) yield* onTree(tree);

    let commit: CommitId;
    const { base, candidate } = endsOf(work);
    const committed = tip === candidate.commit && !withholdsSecret(work) ? candidate : yield* pointAt(work, tip);
    if (committed.tree === committable && !(yield* hasStrayDossier(work, tip))) {
      commit = hasDossierRef(work.spec) ? tip : yield* commitDossier(history, work.branch, tip, 'active');
      yield* Git.resetIndex(checkout);
    } else {
      const dossiers = yield* Effect.all([otherDossiers(work, tip), dossierEdits(history, checkout, [tip])], {
        concurrency: 2,
      });
      const whole = yield* Git.edit(committable, dossiers.flat());
      const message = yield* messageFor(work, by, committed.tree, committable);
      commit = yield* Git.commit({ tree: whole, parents: [tip], message });
      yield* advanceBranch(work.branch, tip, commit);
      // The index takes as long as the dossiers do.
      yield* Effect.all([restoreDossiers(run, disk, tip, commit), Git.resetIndex(checkout)], { concurrency: 2 });
    }
    commit = yield* dropLeakedCommits(work, run.carried.privacy, commit);
    if (taken) commit = yield* withAncestor(work, commit, taken.commit);
    const [changes] = yield* Effect.all(
      [Git.changes(base.tree, tree), Git.setRef(pinRef(work.id, 'candidate'), commit)],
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
