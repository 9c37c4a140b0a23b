import * as Effect from 'effect/Effect';
import { inDossier } from '../../core/dossier/paths.ts';
import { type Issue, issue } from '../../core/issue.ts';
import { some } from '../../core/text.ts';
import { type Change, foldersOf, joinPath, pathsOf, type TreeEntry, withinAny } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { type Program, refuseIf } from '../program.ts';
import { keepDossierEdits } from './dossier-edits.ts';
import { onlyStaged, setStagedAside } from './set-aside.ts';

/** How to take a checkout's files from one commit to another without losing anything of the operator's. */
export interface Move {
  readonly from: string;
  readonly to: string;
  readonly paths: ReadonlyArray<string>;
  /** Files that the move would overwrite, and that neither commit holds as they are. */
  readonly obstructions: ReadonlyArray<string>;
  /** What the move would replace in the index, and only the index holds. */
  readonly staged: ReadonlyArray<Change>;
}

/**
 * Git that is killed as it writes a file leaves the start of it. Such a file holds nothing of the operator's, but only
 * a move that the ledger shows as begun can have left one.
 */
const halfWritten = (work: Work, disk: string, to: string, paths: ReadonlyArray<string>): Program<string[]> =>
  Effect.gen(function* () {
    const begun = work.merging || work.uncaptured === 'base' || (work.base && !work.checkout);
    if (!begun) return [];
    const git = yield* Git;
    const [found, wanted] = [yield* git.read(disk, paths), yield* git.read(to, paths)];
    // The cut may have fallen inside a character.
    const starts = found.map((text) => text?.replace(/\uFFFD$/, ''));
    return paths.filter((_, at) => starts[at] !== undefined && wanted[at]?.startsWith(starts[at]));
  });

/** Whether a folder holds nothing but these files, at any depth. A `.git` counts. */
const holdsOnly = (checkout: string, folder: string, known: ReadonlySet<string>): Program<boolean> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const paths = (yield* files.children(joinPath(checkout, folder))).map((name) => joinPath(folder, name));
    const found = yield* files.inspect(paths.map((path) => joinPath(checkout, path)));
    return yield* Effect.every(paths, (path, at) =>
      found[at]?.kind === 'folder' ? holdsOnly(checkout, path, known) : Effect.succeed(known.has(path)),
    );
  });

/**
 * What writing these entries would destroy that a snapshot does not see: an ignored file at one's path or in the place
 * of its folder, or a folder of such files, or a repository, at its path. `seen` are the files that a snapshot has.
 */
const unseenInTheWay = (
  checkout: string,
  written: ReadonlyArray<TreeEntry>,
  seen: ReadonlySet<string>,
): Program<string[]> =>
  Effect.gen(function* () {
    const paths = [...new Set(written.flatMap(({ path }) => [...foldersOf(path), path]))];
    const found = yield* (yield* Files).inspect(paths.map((path) => joinPath(checkout, path)));
    const kinds = new Map(paths.map((path, at) => [path, found[at]?.kind]));
    const inTheWay = new Set<string>();
    for (const { path, mode } of written) {
      const first = [...foldersOf(path), path].find((each) => kinds.get(each) !== 'folder');
      if (first === undefined) {
        if (mode !== '160000' && !(yield* holdsOnly(checkout, path, seen))) inTheWay.add(path);
      } else if (kinds.get(first) && !seen.has(first)) inTheWay.add(first);
    }
    return [...inTheWay];
  });

/** A file that is already as in `to` is in nobody's way, so a move that was cut short can be made again. */
export const planMove = (work: Work, checkout: string, from: string, to: string): Program<Move> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const changes = yield* git.changes(from, to);
    if (!changes.length) return { from, to, paths: [], obstructions: [], staged: [] };
    const disk = yield* git.snapshot(checkout, []);
    const edited = new Set(pathsOf(yield* git.changes(from, disk)));
    const pending = new Map((yield* git.changes(to, disk)).map(({ path, after }) => [path, after]));
    const moved = new Set(pathsOf(changes));
    const needed = new Set(changes.flatMap(({ path, after }) => (after ? foldersOf(path) : [])));
    const isMoved = withinAny(moved);
    const collides = (path: string): boolean => isMoved(path) || needed.has(path);
    // A path is in the snapshot as in `to`, unless it is pending.
    const seen = new Set([
      ...changes.flatMap(({ path, after }) => (after && !pending.has(path) ? path : [])),
      ...[...pending].flatMap(([path, after]) => (after ? path : [])),
    ]);
    const unseen = yield* unseenInTheWay(
      checkout,
      changes.flatMap(({ path, after }) => (after && pending.has(path) ? after : [])),
      seen,
    );
    const staged = (yield* onlyStaged(checkout, from, to)).filter(({ path }) => collides(path));
    const differing = [...edited].filter((path) => pending.get(path) && collides(path));
    const torn = yield* halfWritten(work, disk, to, differing);
    // What is in the way in the work's own dossier is set aside instead.
    const obstructions = [
      ...new Set([...differing.filter((path) => !torn.includes(path)), ...unseen, ...pathsOf(staged)]),
    ].filter((path) => !inDossier(work.spec.directory, work.id, path));
    const [above, isObstructed] = [new Set(obstructions.flatMap(foldersOf)), withinAny(obstructions)];
    const free = (path: string): boolean => !above.has(path) && !isObstructed(path);
    return { from, to, paths: [...moved].filter(free), obstructions, staged };
  });

export function obstructionIssues(checkout: string, { obstructions }: Move): ReadonlyArray<Issue> {
  const message = `Uncommitted or ignored files in ${checkout} would be overwritten: ${some(obstructions)}.`;
  return obstructions.length ? [issue('dirty_tree', message, 'Commit, stash or move them, and try again.')] : [];
}

export const makeMove = (work: Work, checkout: string, { from, to, paths, staged }: Move): Program<void> =>
  Effect.gen(function* () {
    const inOwnDossier = paths.filter((path) => inDossier(work.spec.directory, work.id, path));
    yield* setStagedAside(work, checkout, staged);
    yield* keepDossierEdits(work, checkout, inOwnDossier, [from, to]);
    yield* (yield* Git).restore(checkout, to, paths);
  });

export const moveFiles = (work: Work, checkout: string, from: string, to: string): Program<void> =>
  Effect.gen(function* () {
    const move = yield* planMove(work, checkout, from, to);
    yield* refuseIf(obstructionIssues(checkout, move));
    yield* makeMove(work, checkout, move);
  });
