import * as Effect from 'effect/Effect';
import { inAnyDossier } from '../../core/dossier/paths.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';
import { evidenceTree } from './trees.ts';

export interface Merged {
  /** An evidence tree. */
  readonly tree: string;
  /** Dossiers are rendered, so they never conflict. */
  readonly conflicts: ReadonlyArray<string>;
}

const merge = (work: Work, ours: string, theirs: string): Program<Merged> =>
  Effect.gen(function* () {
    const { tree, conflicts } = yield* (yield* Git).merge(ours, theirs);
    return {
      tree: yield* evidenceTree(work, tree),
      conflicts: conflicts.filter((path) => !inAnyDossier(work.spec.directory, path)),
    };
  });

/** Merges how two trees differ from the commit `start`, whatever history says. */
export const mergeFrom = (work: Work, start: string, ours: string, theirs: string): Program<Merged> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const side = (tree: string, message: string): Program<string> => git.commit({ tree, parents: [start], message });
    return yield* merge(work, yield* side(ours, 'Ours'), yield* side(theirs, 'Theirs'));
  });

/**
 * Merges the work's branch and its base, in either order. Only the judged change may come of it, and git would measure
 * that from elsewhere once the base has been rewritten, or has had the work and reverted it.
 */
export const mergeTrees = (work: Work, ours: string, theirs: string): Program<Merged> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { base, candidate } = work;
    if (!base || !candidate) return yield* merge(work, ours, theirs);
    const bothHave = (commit: string): Program<boolean> =>
      Effect.every([ours, theirs], (side) => git.isAncestor(commit, side));
    const isPlain = (yield* bothHave(base.commit)) && !(yield* bothHave(candidate.commit));
    return yield* isPlain ? merge(work, ours, theirs) : mergeFrom(work, base.commit, ours, theirs);
  });
