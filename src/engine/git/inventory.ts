// Tells the files in a checkout that git does not track apart: those that were there before the agent, and the rest.

import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { digest } from '../../core/digest.ts';
import { matcher } from '../../core/globs.ts';
import { Issue } from '../../core/issue.ts';
import { type CommitId, Strings } from '../../core/primitives.ts';
import { isCache } from '../../core/private-files.ts';
import { joinPath, pathsOf, relativeTo, withinAny } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Git, type Nested } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { decodeStored, presentIn, readText } from '../files.ts';
import { collect, type Program } from '../program.ts';

/** For notes on a work's surroundings. They name the operator's own files, so they stay out of the published ledger. */
export const localFolder = (id: string): Program<string> =>
  Effect.map(Project, ({ store }) => joinPath(store, 'local', id));

export interface LocalNote<A> {
  /** `null` if there is none, as in a clone. */
  readonly read: Program<A | null>;
  readonly write: (value: A) => Program<void>;
}

export function localNote<A, I>(id: string, name: string, schema: Schema.Schema<A, I>): LocalNote<A> {
  const path = Effect.map(localFolder(id), (folder) => joinPath(folder, `${name}.json`));
  return {
    read: Effect.gen(function* () {
      // Mostly there is none, which this tells sooner than a read.
      const [found] = yield* Files.inspect([yield* path]);
      return found ? decodeStored(schema, yield* readText(yield* path)) : null;
    }),
    write: (value) =>
      Effect.flatMap(path, (file) =>
        Files.write(file, JSON.stringify(Schema.encodeSync(schema)(value)), { private: true }),
      ),
  };
}

/** What agents did beside their change, as the operator has been told. */
export const sideEffectsOf = (id: string): LocalNote<ReadonlyArray<Issue>> =>
  localNote(id, 'strays', Schema.Array(Issue));

export const sideEffectWarnings = (id: string): Program<ReadonlyArray<Issue>> =>
  Effect.map(sideEffectsOf(id).read, (issues) => issues ?? []);

/** A folder with more in it, such as one of data, counts as one item. */
const MOST_IN_A_FOLDER = 5000;

/** A file, or a folder that is taken as a whole. */
export interface Item {
  readonly path: string;
  /** The path under which it was found. */
  readonly top: string;
  /** `null` for a folder. */
  readonly stamp: string | null;
  readonly isCache: boolean;
}

const itemsUnder = (checkout: string, top: string, most: number): Program<ReadonlyArray<Item>> =>
  Effect.gen(function* () {
    const items: Item[] = [];
    for (let level = [top]; level.length; ) {
      if (items.length + level.length > most) return [{ path: top, top, stamp: null, isCache: false }];
      const below: string[][] = [];
      for (const { path, kind, stamp } of yield* presentIn(checkout, level)) {
        if (kind === 'file' || kind === 'link') items.push({ path, top, stamp, isCache: isCache(path) });
        if (kind !== 'folder') continue;
        // One that cannot be listed is somebody's all the same.
        const names = isCache(path)
          ? []
          : yield* Effect.orElseSucceed(Files.children(joinPath(checkout, path)), () => null);
        if (names && !isCache(path, names)) below.push(names.map((name) => joinPath(path, name)));
        else items.push({ path, top, stamp: null, isCache: names !== null });
      }
      level = below.flat();
    }
    return items;
  });

/** What is at these paths of a checkout. A folder's may end in a slash. */
export const itemsAt = (
  checkout: string,
  paths: ReadonlyArray<string>,
  most = MOST_IN_A_FOLDER,
): Program<ReadonlyArray<Item>> =>
  Effect.gen(function* () {
    const tops = new Set(paths.map((path) => path.replace(/\/$/, '')));
    const items = yield* collect(tops, (top) => itemsUnder(checkout, top, most));
    return [...new Map(items.map((item) => [item.path, item])).values()];
  });

/** What git ignores in a checkout, and whatever is at the paths in `more`. */
export const ignoredItems = (
  checkout: string,
  { more = [], most = MOST_IN_A_FOLDER }: { readonly more?: ReadonlyArray<string>; readonly most?: number } = {},
): Program<ReadonlyArray<Item>> =>
  Effect.flatMap(Git.ignored(checkout), (ignored) => itemsAt(checkout, [...ignored, ...more], most));

const Stamps = Schema.Record({ key: Schema.String, value: Schema.String });

const Inventory = Schema.Struct({
  /** Ignored before an agent had the checkout. They stay out of the change, whatever becomes of `.gitignore`. */
  private: Strings,
  /** All that was ignored when Assay last looked. */
  seen: Strings,
  /** The nested work that is not the agent's. */
  nested: Strings,
  seenNested: Strings,
  /** The files that Setup and Carry made. */
  prepared: Stamps,
  /** The ignored files that a pass made. One that the operator edits becomes private. */
  made: Stamps,
});
export type Inventory = typeof Inventory.Type;

const EMPTY: Inventory = { private: [], seen: [], nested: [], seenNested: [], prepared: {}, made: {} };

const noteOf = (id: string, checkout: string): LocalNote<Inventory> =>
  localNote(id, `inventory-${digest(checkout).slice(0, 12)}`, Inventory);

export const inventoryOf = (id: string, checkout: string): Program<Inventory> =>
  Effect.map(noteOf(id, checkout).read, (found) => found ?? EMPTY);

const stampsOf = (items: ReadonlyArray<Item>): Record<string, string> =>
  Object.fromEntries(items.flatMap(({ path, stamp }) => (stamp ? [[path, stamp]] : [])));

export const nestedKey = ({ kind, state, path }: Nested): string => `${kind} ${state} ${path}`;

/** The paths that the work must not take in, unless the contract lets it. */
export function privateIn({ spec }: Work, inventory: Inventory): ReadonlyArray<string> {
  const isAllowed = matcher(spec.contract.may_change);
  return inventory.private.filter((path) => !isAllowed(relativeTo(spec.directory, path) ?? path));
}

/** The paths that a snapshot of the work's checkout leaves as they are in its commit. */
export const notTheWorks = (work: Work, checkout: string): Program<ReadonlyArray<string>> =>
  Effect.map(inventoryOf(work.id, checkout), (inventory) => [
    ...(work.checkout?.loose ?? []),
    ...privateIn(work, inventory),
  ]);

/** Notes all that a checkout holds as not the agent's. `made` is given for a new worktree: what Setup and Carry added. */
export const takeInventory = (id: string, checkout: string, made?: ReadonlyArray<string>): Program<void> =>
  Effect.gen(function* () {
    const seen = pathsOf(yield* ignoredItems(checkout));
    const nested = (yield* Git.nested(checkout, [])).map(nestedKey);
    const items = made ? yield* ignoredItems(checkout, { more: made, most: Number.POSITIVE_INFINITY }) : [];
    yield* noteOf(id, checkout).write({
      ...EMPTY,
      private: seen,
      seen,
      nested,
      seenNested: nested,
      prepared: stampsOf(items),
    });
  });

/** Between runs the checkout was the operator's: what has appeared is theirs, and what they have committed is not private. */
export const updateInventory = (work: Work, checkout: string, tip: CommitId): Program<void> =>
  Effect.gen(function* () {
    const note = noteOf(work.id, checkout);
    const known = yield* note.read;
    if (!known) return yield* takeInventory(work.id, checkout);
    if (work.uncaptured === 'base' && work.base) {
      // The base that is being merged may have brought a private file under version control.
      const tracked = new Set(pathsOf(yield* Git.files(work.base.tree)));
      return yield* note.write({ ...known, private: known.private.filter((path) => !tracked.has(path)) });
    }
    if (work.uncaptured || work.byHand) return;
    const wasSeen = withinAny(known.seen);
    const isEdited = ({ path, stamp }: Item): boolean => !work.worktree && (known.made[path] ?? stamp) !== stamp;
    const appeared = pathsOf((yield* ignoredItems(checkout)).filter((item) => !wasSeen(item.path) || isEdited(item)));
    const committed = new Set(pathsOf(yield* Git.changes(work.base?.commit ?? tip, tip)));
    // In a worktree that was made for the work, all nested work is meant for it.
    const nested = work.worktree ? [] : (yield* Git.nested(checkout, [])).map(nestedKey);
    yield* note.write({
      ...known,
      private: [...new Set([...known.private, ...appeared])].filter((path) => !committed.has(path)),
      nested: [
        ...known.nested,
        ...nested.filter((key) => !known.seenNested.includes(key) && !known.nested.includes(key)),
      ],
    });
  });

/** `items` are all that is ignored now. */
export function noteSeen(
  work: Work,
  checkout: string,
  known: Inventory,
  items: ReadonlyArray<Item>,
  nested: ReadonlyArray<Nested>,
): Program<void> {
  const [wasSeen, isPrivate] = [withinAny(known.seen), withinAny(known.private)];
  const isMade = ({ path }: Item): boolean => !isPrivate(path) && (!wasSeen(path) || Object.hasOwn(known.made, path));
  const made = work.uncaptured === 'executor' ? stampsOf(items.filter(isMade)) : known.made;
  const now = { ...known, seen: pathsOf(items), seenNested: nested.map(nestedKey), made };
  return JSON.stringify(now) === JSON.stringify(known) ? Effect.void : noteOf(work.id, checkout).write(now);
}
