import * as Effect from 'effect/Effect';
import { inAnyDossier, inDossier } from '../../core/dossier/paths.ts';
import { some } from '../../core/text.ts';
import { pathsOf } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';
import { note } from '../progress.ts';
import { inventoryOf, privateIn } from './inventory.ts';
import { branchRef, holderOf, pinRef } from './refs.ts';
import { setCommitAside, setStagedAside } from './set-aside.ts';

const BORROWED = 'borrowed';

/** Private files stay out of it, even if `.gitignore` is changed meanwhile. */
const snapshotOf = (work: Work, checkout: string): Program<string> =>
  Effect.gen(function* () {
    return yield* (yield* Git).snapshot(checkout, privateIn(work, yield* inventoryOf(work.id, checkout)));
  });

/**
 * Undoes what changed in a checkout since the commit `found`, and gives those paths. Nothing is lost. What is as in
 * `later`, a commit that the operator has made since, stays.
 */
const putBack = (work: Work, checkout: string, found: string, later = found): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { directory } = work.spec;
    const disk = yield* snapshotOf(work, checkout);
    // The operator may create other works in this checkout at any time.
    const uncommitted = later === found ? null : new Set(pathsOf(yield* git.changes(later, disk)));
    const changed = pathsOf(yield* git.changes(found, disk))
      .filter((path) => !inAnyDossier(directory, path) || inDossier(directory, work.id, path))
      .filter((path) => uncommitted?.has(path) ?? true);
    if (changed.length) {
      const aside = yield* git.commit({ tree: disk, parents: [found], message: `Set aside from ${work.id}` });
      const kept = yield* setCommitAside(work.id, aside, disk);
      yield* note(`Put back ${some(changed)}; what was there is kept as ${kept}.`);
      yield* setStagedAside(work, checkout);
      yield* git.restore(checkout, later, changed);
      yield* git.resetIndex(checkout);
    }
    return changed;
  });

/** Ends a loan that a killed process left open. */
export const giveBack = (work: Work): Program<void> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const found = yield* git.resolve(pinRef(work.id, BORROWED));
    if (!found) return;
    const checkout = yield* holderOf(work.branch);
    if (checkout) {
      const head = (yield* git.head(checkout)).commit ?? found;
      yield* putBack(work, checkout, found, (yield* git.isAncestor(head, found)) ? found : head);
    }
    yield* git.setRef(pinRef(work.id, BORROWED), null);
  });

/** Lends a checkout to something that must leave it as it was, and says what it changed. That is then undone. */
export const borrow = <A>(
  work: Work,
  checkout: string,
  use: (tree: string) => Program<A>,
): Program<{ readonly value: A; readonly changed: ReadonlyArray<string> }> =>
  Effect.uninterruptibleMask((interruptible) =>
    Effect.gen(function* () {
      const git = yield* Git;
      const before = yield* git.head(checkout);
      const tree = yield* snapshotOf(work, checkout);
      const parents = before.commit ? [before.commit] : [];
      const found = yield* git.commit({ tree, parents, message: `The checkout, as ${work.id} found it` });
      yield* git.setRef(pinRef(work.id, BORROWED), found);

      const exit = yield* Effect.exit(interruptible(use(tree)));

      const after = yield* git.head(checkout);
      const moved = after.branch !== before.branch || after.commit !== before.commit;
      if (moved && before.branch) {
        if (after.commit)
          yield* note(`Put back HEAD; its commit is kept as ${yield* setCommitAside(work.id, after.commit)}.`);
        yield* git.setRef(branchRef(before.branch), before.commit);
        yield* git.setHead(checkout, before.branch);
        yield* git.resetIndex(checkout);
      }
      const changed = yield* putBack(work, checkout, found);
      yield* git.setRef(pinRef(work.id, BORROWED), null);
      return { value: yield* exit, changed: moved ? ['HEAD', ...changed] : changed };
    }),
  );
