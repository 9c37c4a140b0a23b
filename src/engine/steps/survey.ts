import * as Effect from 'effect/Effect';
import * as Fiber from 'effect/Fiber';
import { SECRETS } from '../../core/guards/secrets.ts';
import { type Change, foldersOf, pathsOf, revert, withinAny } from '../../core/tree.ts';
import { isAmongSources, type LeftOut } from '../../core/work/left-out.ts';
import { Git } from '../../services/git.ts';
import { leaksAmong } from '../guards/leaks.ts';
import type { Program } from '../program.ts';
import { type Item, ignoredItems, inventoryOf, nestedKey, noteSeen, privateIn } from '../repository/inventory.ts';
import { evidenceTree } from '../repository/trees.ts';
import { endsOf, type Run } from './run.ts';

const MOST_NAMED = 20;

/** A work's checkout as it is on disk. */
export interface Survey {
  /** With the dossiers. */
  readonly disk: string;
  /** What would be the candidate. */
  readonly tree: string;
  /** That tree without the changes that hold a secret. */
  readonly committable: string;
  readonly leftOut: ReadonlyArray<LeftOut>;
}

/** A folder that is new as a whole is named as a whole. */
const nameIgnored = (fresh: ReadonlyArray<Item>, old: ReadonlyArray<string>, tree: string): Program<LeftOut[]> =>
  Effect.gen(function* () {
    if (!fresh.length) return [];
    const tracked = pathsOf(yield* (yield* Git).files(tree));
    const sources = fresh.filter(({ path, top }) => isAmongSources(path, top, tracked)).slice(0, MOST_NAMED);
    const oldFolders = new Set(old.flatMap(foldersOf));
    const others = fresh.flatMap((item) =>
      sources.includes(item) ? [] : oldFolders.has(item.top) ? item.path : item.top,
    );
    return [
      ...sources.map(({ path }): LeftOut => ({ path, kind: 'source' })),
      ...[...new Set(others)].map((path): LeftOut => ({ path, kind: 'ignored' })),
    ];
  });

const withSecrets = ({ session: { work }, carried }: Run, changes: ReadonlyArray<Change>): Program<Change[]> =>
  Effect.gen(function* () {
    if (!work.spec.workflow.guards.some(({ name }) => name === SECRETS)) return [];
    const written = changes.flatMap(({ after }) => after ?? []);
    const leaking = new Set(pathsOf(yield* leaksAmong(carried.privacy, endsOf(work).base.commit, written)));
    return changes.filter(({ path }) => leaking.has(path));
  });

/** A file that has lost its encryption stops the run: told only of its secrets, the agent would take them out. */
const requireEncrypted = (base: string, tree: string): Program<void> =>
  Effect.gen(function* () {
    const git = yield* Git;
    // Git refuses such a commit. One that it does make is in no ref.
    if (git.encrypted && (yield* git.encrypted(base)).length)
      yield* git.commit({ tree, parents: [base], message: 'Trial' });
  });

/** Sorts the checkout into what is the work's change and what is left out of it. Nothing private is ever the change. */
export const survey = (run: Run): Program<Survey> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { checkout, carried } = run;
    const { work } = run.session;
    const inventory = yield* inventoryOf(work.id, checkout);
    const hidden = privateIn(work, inventory);
    // Each walks the checkout. They use the core that the writing of trees leaves idle.
    const listing = yield* Effect.fork(Effect.all([ignoredItems(checkout), git.nested(checkout, [])]));
    const disk = yield* git.snapshot(checkout, [...(work.checkout?.loose ?? []), ...hidden]);
    const whole = yield* evidenceTree(work, disk);
    const changes = yield* git.changes(endsOf(work).base.tree, whole);
    const links = changes.flatMap(({ after }) => (after?.mode === '160000' ? after : []));
    const [items, unlinked] = yield* Fiber.join(listing);
    const nested = links.length ? yield* git.nested(checkout, links) : unlinked;

    // A snapshot has these only if the agent committed them.
    const isPrivate = withinAny([...hidden, ...pathsOf(carried.files)]);
    const repositories = pathsOf(nested.filter(({ kind }) => kind === 'repository'));
    const barred = changes.filter(({ path, before }) => (!before && isPrivate(path)) || repositories.includes(path));
    const tree = barred.length ? yield* git.edit(whole, barred.map(revert)) : whole;
    const withheld = yield* withSecrets(
      run,
      changes.filter((change) => !barred.includes(change)),
    );
    const committable = withheld.length ? yield* git.edit(tree, withheld.map(revert)) : tree;
    if (withheld.length) yield* requireEncrypted(endsOf(work).base.commit, tree);

    yield* noteSeen(work, checkout, inventory, items, nested);
    const wasThere = withinAny(inventory.private);
    const fresh = items.filter(({ path, isCache }) => !isCache && !wasThere(path) && !isPrivate(path));
    const leftOut = [
      // Ahead of the rest, since the list is cut short.
      ...withheld.slice(0, MOST_NAMED / 2).map(({ path }): LeftOut => ({ path, kind: 'secret' })),
      ...nested
        .filter((each) => !inventory.nested.includes(nestedKey(each)))
        // A branch that the change does not point at only keeps the worktree from being removed.
        .flatMap(({ path, kind }) => (kind === 'submodule_branch' ? [] : { path, kind })),
      ...barred.flatMap(({ path }): LeftOut[] => (isPrivate(path) ? [{ path, kind: 'private' }] : [])),
      ...(yield* nameIgnored(fresh, inventory.private, tree)),
    ];
    return { disk, tree, committable, leftOut: leftOut.slice(0, MOST_NAMED) };
  });
