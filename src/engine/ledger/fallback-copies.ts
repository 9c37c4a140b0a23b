// The copies that stand in for a work's live ledger where there is none, as in a clone.
import * as Effect from 'effect/Effect';
import { dossierPaths, LEDGER_COPY } from '../../core/dossier/paths.ts';
import { withLineFeeds } from '../../core/ledger/chain.ts';
import { joinPath } from '../../core/tree.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { readText } from '../inputs/read.ts';
import type { Program } from '../program.ts';
import { pinRef } from '../repository/refs.ts';

export interface LedgerCopy {
  /** A path, or one in a commit, such as `codex/fix:docs/exec-plans/active/fix/events.jsonl`. */
  readonly file: string;
  readonly text: string;
}

/** The copy in the dossier of the checkout in which Assay was started. */
export const dossierCopy = (id: string): Program<LedgerCopy | null> =>
  Effect.gen(function* () {
    const { checkout, directory } = yield* Project;
    for (const path of dossierPaths(directory, id, LEDGER_COPY).toReversed()) {
      const file = joinPath(checkout, path);
      const text = yield* readText(file);
      if (text) return { file, text: withLineFeeds(text) };
    }
    return null;
  });

/** The copy under a ref of Assay's own, which outlasts both the live ledger and the work's branch. */
export const pinnedCopy = (id: string): Program<LedgerCopy | null> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const paths = dossierPaths((yield* Project).directory, id, LEDGER_COPY);
    for (const pin of [pinRef(id, 'abandoned'), pinRef(id, 'candidate')]) {
      const commit = yield* git.resolve(pin);
      for (const [at, text] of (commit ? yield* git.read(commit, paths) : []).entries()) {
        if (text) return { file: `${pin}:${paths[at]}`, text: withLineFeeds(text) };
      }
    }
    return null;
  });
