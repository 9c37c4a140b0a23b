import * as Effect from 'effect/Effect';
import type { CommitId, TreeId, Treeish } from '../../core/primitives.ts';
import { baseName, type Change, pathsOf, type TreeEntry } from '../../core/tree.ts';
import {
  DOSSIER_STATES,
  dossierFolder,
  dossierPath,
  inAnyDossier,
  inDossier,
  isDocument,
} from '../../core/work/layout.ts';
import type { Point } from '../../core/work/records.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';
import { notTheWorks } from './inventory.ts';
import { holderOf, presentTip } from './refs.ts';

export const dossiersIn = (directory: string, tree: Treeish): Program<ReadonlyArray<TreeEntry>> =>
  Git.children(
    tree,
    DOSSIER_STATES.map((state) => dossierFolder(directory, state)),
  ).pipe(Effect.map((entries) => entries.filter(({ mode }) => mode === '040000')));

/** The text of each of these files, by its path. Empty where there is none. */
export const textsIn = (tree: Treeish, paths: ReadonlyArray<string>): Program<Record<string, string>> =>
  Effect.map(paths.length ? Git.read(tree, paths) : Effect.succeed([]), (texts) =>
    Object.fromEntries(paths.map((path, at) => [path, texts[at] ?? ''])),
  );

export const withoutDossiers = (directory: string, tree: TreeId): Program<string> =>
  Effect.gen(function* () {
    const dossiers = yield* dossiersIn(directory, tree);
    if (!dossiers.length) return tree;
    return yield* Git.edit(
      tree,
      dossiers.map(({ path }) => ({ path, remove: true })),
    );
  });

/** The paths that differ within dossiers, which evidence leaves out, and those of them that are no documents. */
export const dossierChanges = (
  directory: string,
  from: Treeish,
  to: Treeish,
): Program<Record<'paths' | 'strays', ReadonlyArray<string>>> =>
  Effect.map(Git.changes(from, to), (all) => {
    const changes = all.filter(({ path }) => inAnyDossier(directory, path));
    // Archiving moves whatever a dossier has.
    const moved = new Set(changes.flatMap(({ before, after }) => (after ? [] : (before?.id ?? []))));
    const strays = changes.filter(({ after }) => after && !isDocument(after) && !moved.has(after.id));
    return { paths: pathsOf(changes), strays: pathsOf(strays) };
  });

/** The tree that evidence is about: without any dossier, so that recording a result does not make it stale. */
export const evidenceTree = (work: Work, tree: TreeId): Program<string> => withoutDossiers(work.spec.directory, tree);

export const pointAt = (work: Work, commit: CommitId): Program<Point> =>
  Effect.flatMap(Git.treeOf(commit), (whole) => Effect.map(evidenceTree(work, whole), (tree) => ({ commit, tree })));

/** The dossiers of other works, as they stand in a commit. A work's commits carry them along untouched. */
export const otherDossiers = (work: Work, commit: CommitId): Program<ReadonlyArray<TreeEntry>> =>
  Effect.map(dossiersIn(work.spec.directory, commit), (all) =>
    all.filter(({ path }) => !inDossier(work.spec.directory, work.id, path)),
  );

/** The checkout's files as they are on disk, less those that are not the work's. Its dossier is not read. */
const snapshotBesideDossier = (work: Work, checkout: string): Program<string> =>
  Effect.flatMap(notTheWorks(work, checkout), (apart) =>
    Git.snapshot(checkout, [...apart, dossierPath(work.spec.directory, work.id)]),
  );

export const presentTree = (work: Work, checkout: string): Program<string> =>
  Effect.flatMap(snapshotBesideDossier(work, checkout), (tree) => evidenceTree(work, tree));

/** The same in the middle of a run, when the checkout mostly holds just the commit of a known point. */
export const presentTreeNear = (work: Work, checkout: string, known: Point): Program<string> =>
  Effect.gen(function* () {
    const disk = yield* snapshotBesideDossier(work, checkout);
    return disk === (yield* Git.treeOf(known.commit)) ? known.tree : yield* evidenceTree(work, disk);
  });

/** What the work's branch has come to, with what is uncommitted in its checkout. `null` if there is no such branch. */
export const latestTree = (work: Work): Program<string | null> =>
  Effect.gen(function* () {
    const tip = yield* presentTip(work);
    if (!tip) return null;
    const checkout = yield* holderOf(work.branch);
    return checkout ? yield* presentTree(work, checkout) : (yield* pointAt(work, tip)).tree;
  });

/** The other dossiers that belong in a merge of a work with a base. A campaign brings those of its features along. */
export const dossiersAfterMerge = (work: Work, base: string, tip: CommitId): Program<ReadonlyArray<TreeEntry>> =>
  Effect.gen(function* () {
    const onBase = yield* otherDossiers(work, base);
    if (work.spec.campaign?.feature !== null) return onBase;
    const known = new Set(
      pathsOf([...onBase, ...(yield* otherDossiers(work, work.base?.commit ?? base))]).map(baseName),
    );
    return [...onBase, ...(yield* otherDossiers(work, tip)).filter(({ path }) => !known.has(baseName(path)))];
  });

export interface Merged {
  /** An evidence tree. */
  readonly tree: TreeId;
  /** Dossiers are rendered, so they never conflict. */
  readonly conflicts: ReadonlyArray<string>;
}

const merge = (work: Work, ours: string, theirs: string): Program<Merged> =>
  Effect.gen(function* () {
    const { tree, conflicts } = yield* Git.merge(ours, theirs);
    return {
      tree: yield* evidenceTree(work, tree),
      conflicts: conflicts.filter((path) => !inAnyDossier(work.spec.directory, path)),
    };
  });

/** Merges how two trees differ from the commit `start`, whatever history says. */
export const mergeFrom = (work: Work, start: string, ours: string, theirs: string): Program<Merged> =>
  Effect.gen(function* () {
    const side = (tree: TreeId, message: string): Program<string> => Git.commit({ tree, parents: [start], message });
    return yield* merge(work, yield* side(ours, 'Ours'), yield* side(theirs, 'Theirs'));
  });

/**
 * Merges the work's branch and its base, in either order. Only the judged change may come of it, and git would measure
 * that from elsewhere once the base has been rewritten, or has had the work and reverted it.
 */
export const mergeTrees = (work: Work, ours: string, theirs: string): Program<Merged> =>
  Effect.gen(function* () {
    const { base, candidate } = work;
    if (!base || !candidate) return yield* merge(work, ours, theirs);
    const bothHave = (commit: CommitId): Program<boolean> =>
      Effect.every([ours, theirs], (side) => Git.isAncestor(commit, side));
    const isPlain = (yield* bothHave(base.commit)) && !(yield* bothHave(candidate.commit));
    return yield* isPlain ? merge(work, ours, theirs) : mergeFrom(work, base.commit, ours, theirs);
  });

const versionOf = ({ path, after }: Change): string => `${after?.mode} ${after?.id} ${path}`;

/** The changes that no such edit accounts for: all but those files that are just as one of them left them. */
const besides = (edits: Work['operatorEdits'], changes: ReadonlyArray<Change>): Program<ReadonlyArray<Change>> =>
  Effect.gen(function* () {
    const edited = yield* Effect.allSuccesses(edits.map(({ from, to }) => Git.changes(from, to)));
    const versions = new Set(edited.flat().map(versionOf));
    return changes.filter((change) => !versions.has(versionOf(change)));
  });

/** The changes that an agent may have made, whether Assay started it or the operator did. */
export const byExecutor = (work: Work, changes: ReadonlyArray<Change>): Program<ReadonlyArray<Change>> =>
  besides(
    work.operatorEdits.filter(({ byHand }) => !byHand),
    changes,
  );

/** The changes that were made in a pass, whose answer could declare them. */
export const inPasses = (work: Work, changes: ReadonlyArray<Change>): Program<ReadonlyArray<Change>> =>
  besides(work.operatorEdits, changes);
