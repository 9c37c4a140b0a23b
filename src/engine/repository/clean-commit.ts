// A work's branch keeps its passes. What lands or is pushed is a commit made here, with the same files.

import * as Effect from 'effect/Effect';
import { inert } from '../../core/dossier/inert.ts';
import type { CommitId, TreeId } from '../../core/primitives.ts';
import { oneLine, plain } from '../../core/text.ts';
import { Git } from '../../services/git.ts';
import { holderOf, workTip } from '../git/refs.ts';
import { dossiersAfterMerge } from '../git/trees.ts';
import type { History } from '../ledger/history.ts';
import { maskTyped, secretFinder } from '../privacy/mask.ts';
import type { Program } from '../program.ts';
import { dossierEdits } from './dossier.ts';

export interface CleanCommit {
  /** The first is the one that it goes on top of. */
  readonly parents: ReadonlyArray<CommitId>;
  /** The base that `tree` stands on. It gives the style, and other works' dossiers. */
  readonly base: CommitId;
  /** An evidence tree. */
  readonly tree: TreeId;
  /** The operator's, which beats the spec's. Trailers are added all the same. */
  readonly message?: string;
  /** For a further commit on a pull request. */
  readonly followUp?: { readonly title: string; readonly why: string };
}

/** An evidence tree with the dossiers that belong beside it. */
export const withDossiers = (history: History, base: CommitId, tree: TreeId): Program<TreeId> =>
  Effect.gen(function* () {
    const { work } = history;
    const tip = yield* workTip(work);
    return yield* Git.edit(tree, [
      ...(yield* dossiersAfterMerge(work, base, tip)),
      ...(yield* dossierEdits(history, yield* holderOf(work.branch), [base, tip])),
    ]);
  });

/** Moves no ref. The commit is signed if git is set to sign. */
export const cleanCommit = (history: History, request: CleanCommit): Program<CommitId> =>
  Effect.gen(function* () {
    const { work, head } = history;
    const { parents, base, tree, followUp } = request;
    const typed = request.message ?? (followUp ? undefined : work.spec.message);
    const worded = followUp ? `${oneLine(followUp.title, 72)}\n\n${followUp.why}` : oneLine(work.spec.title, 72);
    const text = yield* maskTyped(plain(typed ?? inert(worded)).trim(), secretFinder(work));
    return yield* Git.commit({
      tree: yield* withDossiers(history, base, tree),
      parents,
      message: `${text}\n\nAssay-Work: ${work.id}\nAssay-Evidence: sha256:${head.hash}`,
      maySign: true,
    });
  });
