// Assay removes or overwrites no bytes that it did not make, unless it keeps a copy here and says where.

import * as Effect from 'effect/Effect';
import type { CommitId, TreeId } from '../../core/primitives.ts';
import { some } from '../../core/text.ts';
import { type Change, foldersOf, joinPath, pathsOf, withinAny } from '../../core/tree.ts';
import { inAnyDossier, inDossier } from '../../core/work/layout.ts';
import type { Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import type { Removal } from '../feature.ts';
import { datedFolder } from '../files.ts';
import { collect, type Program } from '../program.ts';
import { note } from '../progress.ts';
import { ignoredItems, inventoryOf, nestedKey, privateIn } from './inventory.ts';
import { branchRef, holderOf, pinRef } from './refs.ts';
import { evidenceTree } from './trees.ts';

/** Moves files and folders out of a checkout, and gives the folder that now has them. */
export const setFilesAside = (checkout: string, paths: ReadonlyArray<string>): Program<string | null> =>
  Effect.gen(function* () {
    if (!paths.length) return null;
    const folder = yield* datedFolder('backups');
    for (const path of paths) yield* Files.move(joinPath(checkout, path), joinPath(folder, path));
    yield* note(`Moved ${some(paths)} from ${checkout} to ${folder}.`);
    return folder;
  });

/** Keeps a commit alive, and gives the ref that does. */
export const setCommitAside = (id: string, commit: CommitId, name: string = commit): Program<string> => {
  const ref = pinRef(id, `set-aside/${name.slice(0, 12)}`);
  return Effect.as(Git.setRef(ref, commit), ref);
};

/** The staged changes that nothing but the index holds: neither the disk nor any of these trees. */
export const onlyStaged = (checkout: string, ...trees: ReadonlyArray<string>): Program<ReadonlyArray<Change>> =>
  Effect.gen(function* () {
    const staged = (yield* Git.staged(checkout)).filter(({ after }) => after && after.mode !== '160000');
    const commit = staged.length > 0 && (yield* Git.head(checkout)).commit;
    if (!commit) return [];
    const versionOf = ({ path, after }: Change): string => `${after?.id} ${path}`;
    const elsewhere = yield* collect([yield* Git.snapshot(checkout, []), ...trees], (tree) =>
      Git.changes(commit, tree),
    );
    const held = new Set(elsewhere.map(versionOf));
    return staged.filter((change) => !held.has(versionOf(change)));
  });

/** To be called before the index is reset or, with `only` some changes, before those entries are replaced. */
export const setStagedAside = ({ id }: Work, checkout: string, only?: ReadonlyArray<Change>): Program<void> =>
  Effect.gen(function* () {
    const staged = only ?? (yield* onlyStaged(checkout));
    const commit = staged.length > 0 && (yield* Git.head(checkout)).commit;
    if (!commit) return;
    const tree = yield* Git.edit(
      commit,
      staged.flatMap(({ after }) => after ?? []),
    );
    const kept = yield* Git.commit({ tree, parents: [commit], message: `Staged in the checkout of ${id}` });
    const ref = yield* setCommitAside(id, kept, tree);
    yield* note(`The staged version of ${some(pathsOf(staged))} is not the one on disk. It is kept as ${ref}.`);
  });

const BORROWED = 'borrowed';

/** Private files stay out of it, even if `.gitignore` is changed meanwhile. */
const snapshotOf = (work: Work, checkout: string): Program<string> =>
  Effect.flatMap(inventoryOf(work.id, checkout), (inventory) => Git.snapshot(checkout, privateIn(work, inventory)));

/**
 * Undoes what changed in a checkout since the commit `found`, and gives those paths. Nothing is lost. What is as in
 * `later`, a commit that the operator has made since, stays.
 */
const putBack = (work: Work, checkout: string, found: string, later = found): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { directory } = work.spec;
    const disk = yield* snapshotOf(work, checkout);
    // The operator may create other works in this checkout at any time.
    const uncommitted = later === found ? null : new Set(pathsOf(yield* Git.changes(later, disk)));
    const changed = pathsOf(yield* Git.changes(found, disk))
      .filter((path) => !inAnyDossier(directory, path) || inDossier(directory, work.id, path))
      .filter((path) => uncommitted?.has(path) ?? true);
    if (changed.length) {
      const aside = yield* Git.commit({ tree: disk, parents: [found], message: `Set aside from ${work.id}` });
      const kept = yield* setCommitAside(work.id, aside, disk);
      yield* note(`Put back ${some(changed)}; what was there is kept as ${kept}.`);
      yield* setStagedAside(work, checkout);
      yield* Git.restore(checkout, later, changed);
      yield* Git.resetIndex(checkout);
    }
    return changed;
  });

/** Ends a loan that a killed process left open. */
export const giveBack = (work: Work): Program<void> =>
  Effect.gen(function* () {
    const found = yield* Git.resolve(pinRef(work.id, BORROWED));
    if (!found) return;
    const checkout = yield* holderOf(work.branch);
    if (checkout) {
      const head = (yield* Git.head(checkout)).commit ?? found;
      yield* putBack(work, checkout, found, (yield* Git.isAncestor(head, found)) ? found : head);
    }
    yield* Git.setRef(pinRef(work.id, BORROWED), null);
  });

/** Lends a checkout to something that must leave it as it was, and says what it changed. That is then undone. */
export const borrow = <A>(
  work: Work,
  checkout: string,
  use: (tree: TreeId) => Program<A>,
): Program<{ readonly value: A; readonly changed: ReadonlyArray<string> }> =>
  Effect.uninterruptibleMask((interruptible) =>
    Effect.gen(function* () {
      const before = yield* Git.head(checkout);
      const tree = yield* snapshotOf(work, checkout);
      const parents = before.commit ? [before.commit] : [];
      const found = yield* Git.commit({ tree, parents, message: `The checkout, as ${work.id} found it` });
      yield* Git.setRef(pinRef(work.id, BORROWED), found);

      const exit = yield* Effect.exit(interruptible(use(tree)));

      const after = yield* Git.head(checkout);
      const moved = after.branch !== before.branch || after.commit !== before.commit;
      if (moved && before.branch) {
        if (after.commit)
          yield* note(`Put back HEAD; its commit is kept as ${yield* setCommitAside(work.id, after.commit)}.`);
        yield* Git.setRef(branchRef(before.branch), before.commit);
        yield* Git.setHead(checkout, before.branch);
        yield* Git.resetIndex(checkout);
      }
      const changed = yield* putBack(work, checkout, found);
      yield* Git.setRef(pinRef(work.id, BORROWED), null);
      return { value: yield* exit, changed: moved ? ['HEAD', ...changed] : changed };
    }),
  );

/** Whether a worktree that Assay made can go with nothing lost. `loose` are the paths in it that are not the work's. */
export const planRemoval = (work: Work, checkout: string, loose: ReadonlyArray<string>): Program<Removal> =>
  Effect.gen(function* () {
    if (checkout === (yield* Project).checkout) return { because: 'you are in it' };
    const { commit, operation } = yield* Git.head(checkout);
    if (!commit || operation) return { because: `a git ${operation ?? 'command'} is in progress there` };
    const inventory = yield* inventoryOf(work.id, checkout);
    const apart = [...loose, ...inventory.private];
    const disk = yield* Git.snapshot(checkout, apart);
    const committed = yield* evidenceTree(work, yield* Git.treeOf(commit));
    if ((yield* evidenceTree(work, disk)) !== committed) return { because: 'it holds uncommitted changes' };

    const changed = yield* Git.changes(work.base?.commit ?? commit, commit);
    const links = changed.flatMap(({ after }) => (after?.mode === '160000' ? after : []));
    const nested = (yield* Git.nested(checkout, links)).filter((each) => !inventory.nested.includes(nestedKey(each)));
    if (nested.length) return { because: `it holds work in ${some(pathsOf(nested))} that no commit here does` };

    const inDossiers = pathsOf((yield* Git.changes(commit, disk)).filter(({ after }) => after));
    const items = yield* ignoredItems(checkout, { more: [...apart, ...inDossiers], most: Number.POSITIVE_INFINITY });
    const isSpare = ({ path, stamp, isCache }: (typeof items)[number]): boolean =>
      isCache || inventory.prepared[path] === stamp;
    const mixed = new Set(pathsOf(items.filter(isSpare)).flatMap(foldersOf));
    const named = new Set(items.flatMap((item) => (isSpare(item) ? [] : mixed.has(item.top) ? item.path : item.top)));
    const isNamed = withinAny(named);
    const saved = [...named].filter((path) => !foldersOf(path).some(isNamed));
    const remove = Effect.gen(function* () {
      yield* setStagedAside(work, checkout);
      const folder = yield* setFilesAside(checkout, saved);
      yield* Git.removeCheckout(checkout);
      return folder;
    });
    return { saved, remove: Effect.uninterruptible(remove) };
  });
