import * as Effect from 'effect/Effect';
import { inAnyDossier } from '../../core/dossier/paths.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';
import { dossierEdits } from '../repository/dossier.ts';
import { baseTipOf, pinRef, workTip } from '../repository/refs.ts';
import { dossiersAfterMerge, evidenceTree, pointAt } from '../repository/trees.ts';
import { endsOf, type Run } from './run.ts';

/** A squash hides from git that the base has had a campaign's earlier features, so it would merge them in again. */
const withAncestry = ({ spec, base }: Work, commit: string): Program<string> =>
  Effect.gen(function* () {
    const git = yield* Git;
    if (spec.campaign?.feature !== null || !base || (yield* git.isAncestor(base.commit, commit))) return commit;
    const tree = yield* git.treeOf(commit);
    return yield* git.commit({ tree, parents: [commit, base.commit], message: 'Recall an earlier merge' });
  });

/** The evidence tree of a merge of two commits. Dossiers are rendered, so they never conflict. */
export const mergeTrees = (
  work: Work,
  ours: string,
  theirs: string,
): Program<{ readonly tree: string; readonly conflicts: ReadonlyArray<string> }> =>
  Effect.gen(function* () {
    const { tree, conflicts } = yield* (yield* Git).merge(
      yield* withAncestry(work, ours),
      yield* withAncestry(work, theirs),
    );
    return {
      tree: yield* evidenceTree(work, tree),
      conflicts: conflicts.filter((path) => !inAnyDossier(work.spec.directory, path)),
    };
  });

/** Takes today's base into the work, conflict markers and all. The next capture brings the checkout along. */
export const mergeBase = ({ session, checkout }: Run): Program<void> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { work, history } = session;
    const tip = yield* workTip(work);
    const base = yield* pointAt(work, yield* baseTipOf(work));
    const { tree, conflicts } = yield* mergeTrees(work, tip, base.commit);
    const whole = yield* git.edit(tree, [
      ...(yield* dossiersAfterMerge(work, base.commit, tip)),
      ...(yield* dossierEdits(history, checkout)),
    ]);
    const message = `Merge ${work.baseBranch} into ${work.branch}`;
    const commit = yield* git.commit({ tree: whole, parents: [tip, base.commit], message });
    yield* git.setRef(pinRef(work.id, 'candidate'), commit);
    yield* session.record({ type: 'base_merged', data: { base, candidate: { commit, tree }, conflicts } });
  });

/** If the operator merged or rebased onto today's base by hand, the work is measured from there. */
export const followBase = ({ session }: Run): Program<void> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { work } = session;
    const baseTip = yield* git.resolve(`refs/heads/${work.baseBranch}`);
    if (work.uncaptured || !baseTip || baseTip === endsOf(work).base.commit) return;
    const tip = yield* workTip(work);
    if (!(yield* git.isAncestor(baseTip, tip)) || (yield* git.isAncestor(baseTip, endsOf(work).candidate.commit)))
      return;
    const data = { base: yield* pointAt(work, baseTip), candidate: yield* pointAt(work, tip), conflicts: [] };
    yield* session.record({ type: 'base_merged', data });
  });
