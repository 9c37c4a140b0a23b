import * as Effect from 'effect/Effect';
import { inAnyDossier } from '../../core/dossier/paths.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';
import { evidenceTree } from './trees.ts';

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
