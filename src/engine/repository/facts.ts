import * as Effect from 'effect/Effect';
import { dossierPath, inAnyDossier } from '../../core/dossier/paths.ts';
import { evidenceFiles } from '../../core/dossier/review.ts';
import { pathsOf } from '../../core/tree.ts';
import type { GateFacts } from '../../core/work/gate.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';
import { uncommittedIn } from './loose.ts';
import { holderOf, tipOf } from './refs.ts';
import { storedText } from './stored.ts';
import { pointAt } from './trees.ts';

export const editedSinceCommit = (work: Work, tip: string): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const checkout = yield* holderOf(work.branch);
    if (!checkout) return [];
    const git = yield* Git;
    // Only tracked files count here, so `status` is spared the reading of the inventory.
    const apart = [...(work.checkout?.loose ?? []), dossierPath(work.spec.directory, work.id)];
    const changes = yield* git.changes(tip, yield* git.snapshot(checkout, apart));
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
