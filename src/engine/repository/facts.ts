import * as Effect from 'effect/Effect';
import { dossierPath, inAnyDossier } from '../../core/dossier/paths.ts';
import { evidenceFiles } from '../../core/dossier/review.ts';
import { pathsOf } from '../../core/tree.ts';
import type { GateFacts } from '../../core/work/gate.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import { copiesOn } from '../ledger/copies.ts';
import type { Program } from '../program.ts';
import { uncommittedIn } from './loose.ts';
import { mergeTrees } from './merge-trees.ts';
import { holderOf, tipOf } from './refs.ts';
import { storedText } from './stored.ts';
import { pointAt, snapshotBesideDossier } from './trees.ts';

const MOST_LANDINGS_TRIED = 20;

export const editedSinceCommit = (work: Work, tip: string): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const checkout = yield* holderOf(work.branch);
    if (!checkout) return [];
    const changes = yield* (yield* Git).changes(tip, yield* snapshotBesideDossier(work, checkout));
    const edited = pathsOf(changes.filter(({ path, before }) => before && !inAnyDossier(work.spec.directory, path)));
    const { loose } = edited.length ? yield* uncommittedIn(work, checkout, tip) : { loose: edited };
    return edited.filter((path) => !loose.includes(path));
  });

export const gateFacts = (work: Work): Program<GateFacts> =>
  Effect.gen(function* () {
    const tip = work.base && (yield* tipOf(work.branch));
    const missing = yield* Effect.filter(evidenceFiles(work), ({ name, hash }) =>
      Effect.map(storedText(work, name, hash), (text) => text === null),
    );
    const [tipTree, uncommitted] = tip
      ? yield* Effect.all([Effect.map(pointAt(work, tip), ({ tree }) => tree), editedSinceCommit(work, tip)], {
          concurrency: 2,
        })
      : [null, []];
    return { tipTree, uncommitted, missingArtifacts: missing.map(({ name }) => name) };
  });

/** The commit through which someone else brought the candidate to the base: by a merge, a squash or a rebase. */
export const landedElsewhere = (work: Work): Program<string | null> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { base, candidate } = work;
    const baseTip = yield* tipOf(work.baseBranch);
    if (!baseTip || !base || !candidate || candidate.tree === base.tree || baseTip === base.commit) return null;
    const withDossier = yield* git.history(baseTip, dossierPath(work.spec.directory, work.id));
    if (yield* git.isAncestor(candidate.commit, baseTip)) return withDossier[0] ?? baseTip;
    if (!(yield* git.resolve(candidate.commit))) {
      // A clone made after the squash never had the branch. The dossier that came with it must then do.
      const copies = yield* copiesOn(work, work.baseBranch);
      return copies.some(({ text }) => text.includes(candidate.tree)) ? (withDossier[0] ?? null) : null;
    }
    for (const commit of [...withDossier.slice(0, MOST_LANDINGS_TRIED), baseTip]) {
      const { tree, conflicts } = yield* mergeTrees(work, commit, candidate.commit);
      if (!conflicts.length && tree === (yield* pointAt(work, commit)).tree) return commit;
    }
    return null;
  });
