import * as Effect from 'effect/Effect';
import type { CommitId } from '../../core/primitives.ts';
import { pathsOf } from '../../core/tree.ts';
import type { DataOf } from '../../core/work/events.ts';
import type { Point } from '../../core/work/records.ts';
import { endsOf, type Work } from '../../core/work/state.ts';
import { Git, type NewCommit } from '../../services/git.ts';
import { baseTipOf, branchRef, holderOf, pinRef, tipOf, workTip } from '../git/refs.ts';
import { setCommitAside } from '../git/set-aside.ts';
import { dossiersAfterMerge, type Merged, mergeFrom, mergeTrees, pointAt } from '../git/trees.ts';
import type { Session } from '../ledger/session.ts';
import type { Program } from '../program.ts';
import { note } from '../progress.ts';
import { dossierEdits } from '../repository/dossier.ts';
import type { Run } from './check-out.ts';
import { baseBeforePass } from './side-effects.ts';

/** Makes a merge the candidate, conflict markers and all. The next capture brings the checkout along. */
const commitMerge = (
  session: Session,
  { tree, conflicts }: Merged,
  {
    parents,
    message,
    ...taken
  }: Pick<DataOf<'base_merged'>, 'base' | 'pushed'> & Pick<NewCommit, 'parents' | 'message'>,
): Program<void> =>
  Effect.gen(function* () {
    const { work, history } = session;
    const tip = yield* workTip(work);
    const sources = [taken.base.commit, ...(taken.pushed ? [taken.pushed.to] : []), tip];
    const whole = yield* Git.edit(tree, [
      ...(yield* dossiersAfterMerge(work, taken.base.commit, tip)),
      ...(yield* dossierEdits(history, yield* holderOf(work.branch), sources)),
    ]);
    const commit = yield* Git.commit({ tree: whole, parents, message });
    yield* Git.setRef(pinRef(work.id, 'candidate'), commit);
    yield* session.decide({ kind: 'merge_base', ...taken, candidate: { commit, tree }, conflicts });
  });

/** Takes today's base into the work. */
export const mergeBase = ({ session }: Run): Program<void> =>
  Effect.gen(function* () {
    const { work } = session;
    const tip = yield* workTip(work);
    const refused = work.refusedLanding;
    const base = yield* pointAt(work, refused?.remote ? refused.base_commit : yield* baseTipOf(work));
    const merged = yield* mergeTrees(work, tip, base.commit);
    // What was dropped from the base must leave the branch's history too, since the branch may be pushed.
    const isRewritten = !work.spec.campaign && !(yield* Git.isAncestor(endsOf(work).base.commit, base.commit));
    if (isRewritten)
      yield* note(
        `${work.baseBranch} was rewritten. The branch starts anew; the old one is ${yield* setCommitAside(work.id, tip)}.`,
      );
    const parents = isRewritten ? [base.commit] : [tip, base.commit];
    yield* commitMerge(session, merged, { base, parents, message: `Merge ${work.baseBranch} into ${work.branch}` });
  });

/**
 * Takes in how a pull request moved between two commits, as the operator's own edits. `base` is what the later one has
 * of the base branch.
 */
export const mergePushed = (session: Session, from: CommitId, to: CommitId, base: CommitId): Program<void> =>
  Effect.gen(function* () {
    const { work } = session;
    const tip = yield* workTip(work);
    yield* commitMerge(session, yield* mergeFrom(work, from, tip, to), {
      base: yield* pointAt(work, base),
      pushed: { from, to },
      parents: [tip, to],
      message: `Merge the pull request into ${work.branch}`,
    });
  });

const wasMergedIn = (work: Work, commit: CommitId, tip: CommitId): Program<boolean> =>
  Git.commitsSince(endsOf(work).base.commit, tip).pipe(
    Effect.map((commits) => commits.some(({ parents }) => parents[1] === commit)),
  );

/** A base that once held the work itself is no place to measure it from. */
const mayHoldWork = (work: Work, commit: CommitId, tip: CommitId): Program<boolean> =>
  Effect.gen(function* () {
    const { base, candidate } = endsOf(work);
    const changed = pathsOf(yield* Git.changes(base.tree, candidate.tree));
    // Before the first pass, only what a merge brought in is known not to be the work.
    if (!changed.length) return !(yield* wasMergedIn(work, commit, tip)) || !!work.spec.campaign;
    const differing = new Set(pathsOf(yield* Git.changes(commit, candidate.tree)));
    return changed.some((path) => !differing.has(path));
  });

/** What the branch has last taken in of its base, which the base may have dropped since. */
const lastTakenIn = (work: Work, baseTip: string, tip: CommitId): Program<string | null> =>
  Effect.gen(function* () {
    const { base } = endsOf(work);
    const fork = yield* Git.forkPoint(branchRef(work.baseBranch), tip);
    if (fork && fork !== baseTip && fork !== base.commit && !(yield* mayHoldWork(work, fork, tip))) return fork;
    return baseTip !== base.commit && (yield* Git.isAncestor(baseTip, tip)) ? baseTip : null;
  });

/** Whether the branch still has something that was dropped between two bases. It would count as the work's own. */
const keepsDropped = (old: Point, now: Point, branch: Point): Program<boolean> =>
  Effect.gen(function* () {
    if (yield* Git.isAncestor(old.commit, now.commit)) return false;
    const changed = new Set(pathsOf(yield* Git.changes(old.tree, branch.tree)));
    return pathsOf(yield* Git.changes(old.tree, now.tree)).some((path) => !changed.has(path));
  });

/** The newer base that the branch has taken in between its candidate and `tip`. */
const newerBase = (work: Work, tip: CommitId): Program<Point | null> =>
  Effect.gen(function* () {
    const { base, candidate } = endsOf(work);
    const baseTip = tip !== candidate.commit && (yield* tipOf(work.baseBranch));
    const taken = baseTip && (yield* lastTakenIn(work, baseTip, tip));
    if (!taken || (yield* Git.isAncestor(taken, candidate.commit))) return null;
    const newer = yield* pointAt(work, taken);
    return (yield* keepsDropped(base, newer, yield* pointAt(work, tip))) ? null : newer;
  });

/** If the operator merged or rebased onto a newer base by hand, the work is measured from there. */
export const followBase = ({ session }: Run): Program<void> =>
  Effect.gen(function* () {
    const { work } = session;
    if (work.uncaptured) return;
    const tip = yield* workTip(work);
    const base = yield* newerBase(work, tip);
    if (!base) return;
    yield* session.decide({ kind: 'merge_base', base, candidate: yield* pointAt(work, tip), conflicts: [] });
  });

/** The same for a pass, unless the agent may have moved the base to commits of its own, which are still to be judged. */
export const baseTakenInPass = (work: Work): Program<Point | null> =>
  Effect.gen(function* () {
    const tip = yield* workTip(work);
    // Only a branch that the agent has moved can have taken anything in.
    if (tip === endsOf(work).candidate.commit || tip === (yield* Git.resolve(pinRef(work.id, 'candidate'))))
      return null;
    const base = yield* newerBase(work, tip);
    if (!base) return null;
    const before = yield* baseBeforePass(work.id);
    if (before && (yield* Git.isAncestor(base.commit, before))) return base;
    return (yield* wasMergedIn(work, base.commit, tip)) ? base : null;
  });
