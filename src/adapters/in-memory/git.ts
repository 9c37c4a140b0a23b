import { type StructuredPatchHunk, structuredPatch } from 'diff';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { sightings } from '../../core/redact/search.ts';
import { type Change, isWithin, joinPath, type TreeEntry, withinAny } from '../../core/tree.ts';
import { Files } from '../../services/files.ts';
import { type Answer, Git, type GitService, type Stash } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { gitFailure } from '../git/failures.ts';
import { byPath, isSameEntry, requireTreePaths } from '../git/formats.ts';
import { type CheckoutOperations, checkoutOperations, ignoredAs, ignoreRulesIn } from './git-checkouts.ts';
import { changesBetween, type Listing, NO_FILES, Objects, pathsIn } from './git-objects.ts';
import { type InMemoryRemotes, type RemoteOperations, remoteOperations } from './git-remotes.ts';

const NOT_IN_A_REF = /[^!-~\u0080-\uffff]|[~^:?*[\\]|\.\.|@\{|\/[/.]|\.lock(\/|$)|[/.]$/;

const CONTEXT_LINES = 3;

/** As git writes it: a length of one is left out, and an empty range names the line before it. */
const rangeOf = (start: number, length: number): string =>
  length === 1 ? `${start}` : `${length === 0 ? start - 1 : start},${length}`;

const hunkText = ({ oldStart, oldLines, newStart, newLines, lines }: StructuredPatchHunk): string =>
  `@@ -${rangeOf(oldStart, oldLines)} +${rangeOf(newStart, newLines)} @@\n${lines.join('\n')}\n`;

function modeLines({ before, after }: Change): string {
  if (!before) return `new file mode ${after?.mode}\n`;
  if (!after) return `deleted file mode ${before.mode}\n`;
  return before.mode === after.mode ? '' : `old mode ${before.mode}\nnew mode ${after.mode}\n`;
}

/** One file's part of a unified diff. */
export function patchOf(change: Change, before: Buffer | undefined, after: Buffer | undefined): string {
  const header = `diff --git a/${change.path} b/${change.path}\n${modeLines(change)}`;
  const [from, to] = [before ? `a/${change.path}` : '/dev/null', after ? `b/${change.path}` : '/dev/null'];
  if (before?.includes(0) || after?.includes(0)) return `${header}Binary files ${from} and ${to} differ\n`;
  const { hunks } = structuredPatch(from, to, `${before ?? ''}`, `${after ?? ''}`, '', '', { context: CONTEXT_LINES });
  return hunks.length === 0 ? header : `${header}--- ${from}\n+++ ${to}\n${hunks.map(hunkText).join('')}`;
}

function objectOperations(objects: Objects): Omit<GitService, keyof CheckoutOperations | keyof RemoteOperations> {
  const { refs } = objects;
  const stashes: Stash[] = [];

  const point = (ref: string, id: string): Answer<void> => {
    const clashes = [...refs.keys()].some((other) => other !== ref && (isWithin(ref, other) || isWithin(other, ref)));
    if (clashes || NOT_IN_A_REF.test(ref)) return gitFailure('update-ref', `cannot create ${ref}.`);
    if (!objects.has(id)) return gitFailure('update-ref', `${id} is not an object.`);
    refs.set(ref, id);
    return Effect.void;
  };

  const listingOf = (tree: string): Answer<Listing> => Effect.suspend(() => objects.listingOf(tree));
  const changes: GitService['changes'] = (from, to) => Effect.zipWith(listingOf(from), listingOf(to), changesBetween);

  // A commit is always newer than its parents, so the newest that both share is a best one.
  const mergeBase = (ours: string, theirs: string): string | undefined => {
    const [left, right] = [objects.lineageOf(ours), objects.lineageOf(theirs)];
    return [...objects.commits.keys()].findLast((commit) => left.has(commit) && right.has(commit));
  };

  const sideOf = (entry: TreeEntry): string => `${objects.bytesOf(entry) ?? ''}`.replace(/([^\n])$/, '$1\n');

  return {
    resolve: (ref) => Effect.sync(() => objects.resolve(ref)),
    resolveAll: (names) => Effect.sync(() => names.map((ref) => objects.resolve(ref))),
    fullName: (name) =>
      Effect.sync(
        () =>
          ['', 'refs/tags/', 'refs/heads/', 'refs/remotes/'].map((at) => at + name).find((ref) => refs.has(ref)) ??
          null,
      ),
    mergeBase: (one, other) => Effect.sync(() => mergeBase(one, other) ?? null),
    refs: (prefix) => Effect.sync(() => [...refs.keys()].filter((ref) => ref.startsWith(prefix)).sort()),
    setRef: (ref, id) => (id ? Effect.suspend(() => point(ref, id)) : Effect.sync(() => void refs.delete(ref))),
    moveRef: (ref, from, to) =>
      Effect.suspend(() =>
        (refs.get(ref) ?? null) === from ? Effect.as(point(ref, to), true) : Effect.succeed(false),
      ),
    stashes: Effect.sync(() => stashes.toReversed()),
    // A stash here has no time and is never dropped, a ref has no reflog, and no file is encrypted.
    stashedSince: () => Effect.succeed([]),
    forkPoint: () => Effect.succeed(null),
    encrypted: () => Effect.succeed([]),
    // No proof, so the caller reads the files, which here costs nothing.
    areStartsOf: () => Effect.succeed(false),
    storeStash: (stash) => Effect.sync(() => void stashes.push(stash)),
    isValidBranch: (name) => Effect.succeed(!/^(-|HEAD$|@$)/.test(name) && !NOT_IN_A_REF.test(`refs/heads/${name}`)),

    changes,
    treeOf: (commit) => Effect.suspend(() => objects.treeOf(commit)),
    files: (tree) => Effect.map(listingOf(tree), (listing) => [...listing.values()]),

    children: (tree, folders) =>
      Effect.map(listingOf(tree), (listing) =>
        [...new Set(folders)].flatMap((folder) => objects.childrenOf(listing, joinPath(folder))).sort(byPath),
      ),

    read: (tree, paths) =>
      Effect.map(listingOf(tree), (listing) =>
        paths.map((path) => objects.bytesOf(listing.get(path))?.toString() ?? null),
      ),

    edit: (tree, edits) =>
      requireTreePaths(edits.map(({ path }) => path)).pipe(
        Effect.andThen(listingOf(tree)),
        Effect.map((listing) => objects.edit(listing, edits)),
      ),

    diff: (from, to, paths) => {
      const isWanted = paths ? withinAny(paths) : () => true;
      return Effect.map(changes(from, to), (found) =>
        found
          .filter(({ path }) => isWanted(path))
          .map((change) => patchOf(change, objects.bytesOf(change.before), objects.bytesOf(change.after)))
          .join(''),
      );
    },

    holding: (tree, values) =>
      Effect.map(objects.listingOf(tree), (listing) => {
        const texts = [...listing.values()].map((entry) => `${objects.bytesOf(entry) ?? ''}`);
        return values.filter((value) => texts.some((text) => text.includes(value) && sightings(text, [value]).length));
      }),

    eachBlob: (ids, use) =>
      Effect.gen(function* () {
        for (const id of ids) {
          const content = objects.bytesOf({ id });
          if (content) yield* use(id, content);
        }
      }),

    ignoredBy: (tree, paths) =>
      Effect.map(objects.listingOf(tree), (listing) => {
        const rules = ignoreRulesIn(objects, listing);
        return paths.filter((path) => ignoredAs(rules, path));
      }),

    commitsSince: (base, tip) =>
      Effect.gen(function* () {
        const old = objects.lineageOf(yield* objects.requireCommit(base));
        const all = objects.lineageOf(yield* objects.requireCommit(tip));
        return [...objects.commits]
          .filter(([id]) => all.has(id) && !old.has(id))
          .map(([id, { parents, message }]) => ({ id, parents, message }));
      }),

    recentCommits: (tip, most) =>
      Effect.map(objects.requireCommit(tip), (commit) => {
        const all = objects.lineageOf(commit);
        return [...objects.commits]
          .flatMap(([id, { parents, message }]) =>
            all.has(id) && parents.length < 2 ? { author: '', parents, message } : [],
          )
          .reverse()
          .slice(0, most);
      }),

    hasIdentity: Effect.succeed(true),

    signOff: Effect.succeed(null),

    commit: ({ tree, parents, message }) =>
      Effect.gen(function* () {
        const commits = yield* Effect.forEach(parents, (parent) => objects.requireCommit(parent));
        return objects.addCommit({ tree: yield* objects.treeOf(tree), parents: commits, message });
      }),

    messageOf: (commit) => Effect.map(objects.requireCommit(commit), (id) => objects.commits.get(id)?.message ?? ''),

    // Nobody has a key here.
    sign: () => Effect.succeed(null),
    signerOf: () => Effect.succeed(null),

    isAncestor: (ancestor, descendant) =>
      Effect.sync(() => objects.lineageOf(descendant).has(objects.resolve(ancestor) ?? '')),

    history: (start, path) =>
      Effect.gen(function* () {
        const found: string[] = [];
        for (let commit: string | undefined = yield* objects.requireCommit(start); commit; ) {
          const parent: string | undefined = objects.parentsOf(commit)[0];
          const before = parent ? yield* objects.listingOf(parent) : NO_FILES;
          const changes = changesBetween(before, yield* objects.listingOf(commit));
          if (changes.some((change) => path === '' || isWithin(change.path, path))) found.push(commit);
          commit = parent;
        }
        return found;
      }),

    merge: (ours, theirs) =>
      Effect.gen(function* () {
        const ancestor = mergeBase(yield* objects.requireCommit(ours), yield* objects.requireCommit(theirs));
        if (!ancestor) return yield* gitFailure('merge-tree', 'refusing to merge unrelated histories');
        const base = yield* objects.listingOf(ancestor);
        const [left, right] = [yield* objects.listingOf(ours), yield* objects.listingOf(theirs)];
        const conflicts: string[] = [];
        const merged = pathsIn(left, right).flatMap((path) => {
          const [old, our, their] = [base.get(path), left.get(path), right.get(path)];
          if (isSameEntry(their, old) || isSameEntry(their, our)) return our ?? [];
          if (isSameEntry(our, old)) return their ?? [];
          conflicts.push(path);
          if (!our || !their) return our ?? their ?? [];
          const marked = `<<<<<<< ${ours}\n${sideOf(our)}=======\n${sideOf(their)}>>>>>>> ${theirs}\n`;
          return objects.addFile(path, marked, our.mode === '100755');
        });
        return { tree: objects.addTree(merged), conflicts };
      }),
  };
}

/**
 * A repository on branch `main` with no commit, new each time the layer is built. Unlike git it merges whole files, so
 * any file that both sides changed differently is a conflict.
 */
export const inMemoryGitWith = (remotes: InMemoryRemotes): Layer.Layer<Git, never, Files | Project> =>
  Layer.effect(
    Git,
    Effect.map(Effect.all([Files, Project]), ([files, { checkout }]) => {
      const objects = new Objects();
      return {
        ...objectOperations(objects),
        ...checkoutOperations(files, objects, checkout),
        ...remoteOperations(objects, remotes),
      };
    }),
  );

export const inMemoryGit: Layer.Layer<Git, never, Files | Project> = inMemoryGitWith(new Map());
