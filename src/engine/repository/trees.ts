import * as Effect from 'effect/Effect';
import { dossierFolder, dossierPath, inDossier, SHELVES } from '../../core/dossier/paths.ts';
import type { TreeEntry } from '../../core/tree.ts';
import type { Point } from '../../core/work/records.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';
import { notTheWorks } from './inventory.ts';
import { holderOf, tipOf } from './refs.ts';

export const dossiersIn = (directory: string, tree: string): Program<ReadonlyArray<TreeEntry>> =>
  Effect.flatMap(Git, (git) =>
    git.children(
      tree,
      SHELVES.map((shelf) => dossierFolder(directory, shelf)),
    ),
  ).pipe(Effect.map((entries) => entries.filter(({ mode }) => mode === '040000')));

export const withoutDossiers = (directory: string, tree: string): Program<string> =>
  Effect.gen(function* () {
    const dossiers = yield* dossiersIn(directory, tree);
    if (!dossiers.length) return tree;
    return yield* (yield* Git).edit(
      tree,
      dossiers.map(({ path }) => ({ path, remove: true })),
    );
  });

/** The tree that evidence is about: without any dossier, so that recording a result does not make it stale. */
export const evidenceTree = (work: Work, tree: string): Program<string> => withoutDossiers(work.spec.directory, tree);

export const pointAt = (work: Work, commit: string): Program<Point> =>
  Effect.gen(function* () {
    return { commit, tree: yield* evidenceTree(work, yield* (yield* Git).treeOf(commit)) };
  });

/** The dossiers of other works, as they stand in a commit. A work's commits carry them along untouched. */
export const otherDossiers = (work: Work, commit: string): Program<ReadonlyArray<TreeEntry>> =>
  Effect.map(dossiersIn(work.spec.directory, commit), (all) =>
    all.filter(({ path }) => !inDossier(work.spec.directory, work.id, path)),
  );

/** The checkout's files as they are on disk, less those that are not the work's. Its dossier is not read. */
const snapshotBesideDossier = (work: Work, checkout: string): Program<string> =>
  Effect.gen(function* () {
    const apart = [...(yield* notTheWorks(work, checkout)), dossierPath(work.spec.directory, work.id)];
    return yield* (yield* Git).snapshot(checkout, apart);
  });

export const presentTree = (work: Work, checkout: string): Program<string> =>
  Effect.flatMap(snapshotBesideDossier(work, checkout), (tree) => evidenceTree(work, tree));

/** The same in the middle of a run, when the checkout mostly holds just the commit of a known point. */
export const presentTreeNear = (work: Work, checkout: string, known: Point): Program<string> =>
  Effect.gen(function* () {
    const disk = yield* snapshotBesideDossier(work, checkout);
    return disk === (yield* (yield* Git).treeOf(known.commit)) ? known.tree : yield* evidenceTree(work, disk);
  });

/** What the work's branch has come to, with what is uncommitted in its checkout. `null` if there is no such branch. */
export const latestTree = (work: Work): Program<string | null> =>
  Effect.gen(function* () {
    const tip = work.base && (yield* tipOf(work.branch));
    if (!tip) return null;
    const checkout = yield* holderOf(work.branch);
    return checkout ? yield* presentTree(work, checkout) : (yield* pointAt(work, tip)).tree;
  });

/** The other dossiers that belong in a merge of a work with a base. A campaign brings those of its features along. */
export const dossiersAfterMerge = (work: Work, base: string, tip: string): Program<ReadonlyArray<TreeEntry>> =>
  Effect.gen(function* () {
    const onBase = yield* otherDossiers(work, base);
    if (work.spec.campaign?.feature !== null) return onBase;
    const nameOf = ({ path }: TreeEntry): string => path.slice(path.lastIndexOf('/'));
    const known = new Set([...onBase, ...(yield* otherDossiers(work, work.base?.commit ?? base))].map(nameOf));
    return [...onBase, ...(yield* otherDossiers(work, tip)).filter((entry) => !known.has(nameOf(entry)))];
  });
