import * as Effect from 'effect/Effect';
import { inDossier } from '../../core/dossier/paths.ts';
import { type Issue, issue } from '../../core/issue.ts';
import { some } from '../../core/text.ts';
import { foldersOf, joinPath, pathsOf } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { type Program, refuseIf } from '../program.ts';

/** How to take a checkout's files from one commit to another without losing anything of the operator's. */
export interface Move {
  readonly paths: ReadonlyArray<string>;
  /** Files that the move would overwrite, and that neither commit holds as they are. */
  readonly obstructions: ReadonlyArray<string>;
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

/** A file that is already as in `to` is in nobody's way, so a move that was cut short can be made again. */
export const planMove = (work: Work, checkout: string, from: string, to: string): Program<Move> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const changes = yield* git.changes(from, to);
    if (!changes.length) return { paths: [], obstructions: [] };
    const disk = yield* git.snapshot(checkout, []);
    const edited = new Set(pathsOf(yield* git.changes(from, disk)));
    const pending = new Map((yield* git.changes(to, disk)).map(({ path, after }) => [path, after]));
    const moved = new Set(pathsOf(changes));
    const needed = new Set(changes.flatMap(({ path, after }) => (after ? foldersOf(path) : [])));
    const collides = (path: string): boolean =>
      moved.has(path) || needed.has(path) || foldersOf(path).some((folder) => moved.has(folder));
    // A snapshot does not see ignored files, such as a local `.env` at a path that `to` tracks.
    const arriving = pathsOf(changes.filter(({ path, before }) => !before && pending.get(path) === null));
    const found = yield* (yield* Files).inspect(arriving.map((path) => joinPath(checkout, path)));
    const differing = [...edited].filter((path) => pending.get(path) && collides(path));
    const torn = yield* halfWritten(work, disk, to, differing);
    const obstructions = [
      ...differing.filter((path) => !torn.includes(path)),
      ...arriving.filter((_, at) => found[at] && found[at].kind !== 'folder'),
    ].filter((path) => !inDossier(work.spec.directory, work.id, path));
    const blocked = new Set(obstructions.flatMap((path) => [path, ...foldersOf(path)]));
    const free = (path: string): boolean =>
      !blocked.has(path) && !foldersOf(path).some((folder) => obstructions.includes(folder));
    return { paths: [...moved].filter(free), obstructions };
  });

export function obstructionIssues(checkout: string, { obstructions }: Move): ReadonlyArray<Issue> {
  const message = `Uncommitted files in ${checkout} would be overwritten: ${some(obstructions)}.`;
  return obstructions.length ? [issue('dirty_tree', message, 'Commit, stash or move them, and try again.')] : [];
}

export const moveFiles = (work: Work, checkout: string, from: string, to: string): Program<void> =>
  Effect.gen(function* () {
    const move = yield* planMove(work, checkout, from, to);
    yield* refuseIf(obstructionIssues(checkout, move));
    yield* (yield* Git).restore(checkout, to, move.paths);
  });
