import * as Effect from 'effect/Effect';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';
import { note } from '../progress.ts';
import { dossierEdits } from '../repository/dossier.ts';
import { mergeTrees } from '../repository/merge-trees.ts';
import { baseTipOf, pinRef, tipOf, workTip } from '../repository/refs.ts';
import { setCommitAside } from '../repository/set-aside.ts';
import { dossiersAfterMerge, pointAt } from '../repository/trees.ts';
import { endsOf, type Run } from './run.ts';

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
      ...(yield* dossierEdits(history, checkout, [base.commit, tip])),
    ]);
    const message = `Merge ${work.baseBranch} into ${work.branch}`;
    // What was dropped from the base must leave the branch's history too, since the branch may be pushed.
    const isRewritten = !work.spec.campaign && !(yield* git.isAncestor(endsOf(work).base.commit, base.commit));
    if (isRewritten)
      yield* note(
        `${work.baseBranch} was rewritten. The branch starts anew; the old one is ${yield* setCommitAside(work.id, tip)}.`,
      );
    const commit = yield* git.commit({
      tree: whole,
      parents: isRewritten ? [base.commit] : [tip, base.commit],
      message,
    });
    yield* git.setRef(pinRef(work.id, 'candidate'), commit);
    yield* session.record({ type: 'base_merged', data: { base, candidate: { commit, tree }, conflicts } });
  });

/** If the operator merged or rebased onto today's base by hand, the work is measured from there. */
export const followBase = ({ session }: Run): Program<void> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { work } = session;
    const baseTip = yield* tipOf(work.baseBranch);
    if (work.uncaptured || !baseTip || baseTip === endsOf(work).base.commit) return;
    const tip = yield* workTip(work);
    if (!(yield* git.isAncestor(baseTip, tip)) || (yield* git.isAncestor(baseTip, endsOf(work).candidate.commit)))
      return;
    const data = { base: yield* pointAt(work, baseTip), candidate: yield* pointAt(work, tip), conflicts: [] };
    yield* session.record({ type: 'base_merged', data });
  });
