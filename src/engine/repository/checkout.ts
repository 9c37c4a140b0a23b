import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { type Issue, issue } from '../../core/issue.ts';
import { some } from '../../core/text.ts';
import { type Change, foldersOf, joinPath, pathsOf, type TreeEntry, withinAny } from '../../core/tree.ts';
import { inDossier } from '../../core/work/layout.ts';
import type { RunOptions } from '../../core/work/records.ts';
import type { Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { presentIn } from '../files.ts';
import { baseTipOf, holderOf, identityIssues, NO_COMMITS, operationIssues, tipOf } from '../git/refs.ts';
import { onlyStaged, setStagedAside } from '../git/set-aside.ts';
import { type Program, refuseIf } from '../program.ts';
import { readConfig, underRulesOf } from '../settings.ts';
import { uncommittedIn } from './facts.ts';
import { keepDossierEdits } from './loose-dossier.ts';

/** How to take a checkout's files from one commit to another without losing anything of the operator's. */
export interface FileMove {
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
    const [found, wanted] = [yield* Git.read(disk, paths), yield* Git.read(to, paths)];
    // The cut may have fallen inside a character.
    const starts = found.map((text) => text?.replace(/\uFFFD$/, ''));
    return paths.filter((_, at) => starts[at] !== undefined && wanted[at]?.startsWith(starts[at]));
  });

/** Whether a folder holds nothing but these files, at any depth. A `.git` counts. */
const holdsOnly = (checkout: string, folder: string, known: ReadonlySet<string>): Program<boolean> =>
  Effect.gen(function* () {
    const paths = (yield* Files.children(joinPath(checkout, folder))).map((name) => joinPath(folder, name));
    return yield* Effect.every(yield* presentIn(checkout, paths), ({ path, kind }) =>
      kind === 'folder' ? holdsOnly(checkout, path, known) : Effect.succeed(known.has(path)),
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
    const kinds = new Map((yield* presentIn(checkout, paths)).map(({ path, kind }) => [path, kind]));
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
export const planMove = (work: Work, checkout: string, from: string, to: string): Program<FileMove> =>
  Effect.gen(function* () {
    const changes = yield* Git.changes(from, to);
    if (!changes.length) return { from, to, paths: [], obstructions: [], staged: [] };
    const disk = yield* Git.snapshot(checkout, []);
    const edited = new Set(pathsOf(yield* Git.changes(from, disk)));
    const pending = new Map((yield* Git.changes(to, disk)).map(({ path, after }) => [path, after]));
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

export function obstructionIssues(checkout: string, { obstructions }: FileMove): ReadonlyArray<Issue> {
  const message = `Uncommitted or ignored files in ${checkout} would be overwritten: ${some(obstructions)}.`;
  return obstructions.length ? [issue('dirty_tree', message, 'Commit, stash or move them, and try again.')] : [];
}

export const makeMove = (work: Work, checkout: string, { from, to, paths, staged }: FileMove): Program<void> =>
  Effect.gen(function* () {
    const inOwnDossier = paths.filter((path) => inDossier(work.spec.directory, work.id, path));
    yield* setStagedAside(work, checkout, staged);
    yield* keepDossierEdits(work, checkout, inOwnDossier, [from, to]);
    yield* Git.restore(checkout, to, paths);
  });

export const moveFiles = (work: Work, checkout: string, from: string, to: string): Program<void> =>
  Effect.gen(function* () {
    const move = yield* planMove(work, checkout, from, to);
    yield* refuseIf(obstructionIssues(checkout, move));
    yield* makeMove(work, checkout, move);
  });

type Goal = RunOptions['goal'];

/** Where a work runs. */
export interface Site {
  readonly checkout: string;
  /** `stay` where the branch already is, `switch` this checkout to it, or make a `worktree`. */
  readonly entry: 'stay' | 'switch' | 'worktree';
}

export const worktreePath = (work: Work, id: string = work.id): Program<string> =>
  Effect.gen(function* () {
    const { checkout, directory, workspace } = yield* Project;
    const { root } = (yield* underRulesOf(work)(readConfig)).worktree;
    return root ? resolve(checkout, directory, root, id) : joinPath(workspace, 'worktrees', id);
  });

export const siteOf = (work: Work, wantsWorktree: boolean): Program<Site> =>
  Effect.gen(function* () {
    const holder = work.base && (yield* holderOf(work.branch));
    if (holder && work.checkout) return { checkout: holder, entry: 'stay' };
    const worktree = holder ? work.worktree : work.worktree || wantsWorktree;
    if (worktree) return { checkout: holder || (yield* worktreePath(work)), entry: 'worktree' };
    return { checkout: holder || (yield* Project).checkout, entry: 'switch' };
  });

/** A branch of the work's name that is not the work's may be taken over only where that loses nothing. */
const branchIssues = (work: Work, { checkout }: Site, baseTip: string): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const tip = work.base ? null : yield* tipOf(work.branch);
    if (!tip) return [];
    const holder = yield* holderOf(work.branch);
    const usable = holder ? holder === checkout && (yield* Git.isAncestor(baseTip, tip)) : tip === baseTip;
    const hint = `Rename it with \`git branch -m ${work.branch} OTHER\`, or create the work under another ID.`;
    return usable
      ? []
      : [issue('branch_mismatch', `A branch ${work.branch} exists already, and is not this work's.`, hint)];
  });

/** How to have what was asked for done in a worktree. Whoever asked for no agent is not told to start one. */
function inWorktree({ id, spec, base }: Work, goal: Goal): string {
  if (spec.preset === 'watchdog' && !base) return '--worktree';
  return `\`assay work ${goal === 'complete' ? 'run' : 'checkout'} ${id} --worktree\``;
}

const switchIssues = (
  work: Work,
  goal: Goal,
  checkout: string,
  from: string,
  to: string,
): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { dirty } = yield* uncommittedIn(work, checkout, from);
    // The paths that the switch rewrites are judged by the move, which knows one that was cut short.
    const moved = new Set(pathsOf(yield* Git.changes(from, to)));
    const others = dirty.filter((path) => !moved.has(path));
    const hint = `Commit or stash them, or leave them be with ${inWorktree(work, goal)}.`;
    return [
      ...(others.length ? [issue('dirty_tree', `The checkout has uncommitted changes: ${some(others)}.`, hint)] : []),
      ...obstructionIssues(checkout, yield* planMove(work, checkout, from, to)),
    ];
  });

/** Every reason why a run cannot start at a site. Changes nothing. */
export const siteIssues = (work: Work, site: Site, goal: Goal): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const issues = [...(yield* identityIssues)];
    const head = site.entry === 'worktree' ? null : yield* Git.head(site.checkout);
    if (head) issues.push(...operationIssues(site.checkout, head));
    if (site.entry === 'stay') return issues;
    const start = work.base?.commit ?? (yield* baseTipOf(work));
    issues.push(...(yield* branchIssues(work, site, start)));
    if (!head) return issues;
    if (!head.commit) return [...issues, NO_COMMITS];
    if (!head.branch && !work.base && head.commit !== start) {
      const hint = `Run \`git switch ${work.baseBranch}\`, or use ${inWorktree(work, goal)}.`;
      issues.push(issue('invalid_input', `HEAD is detached, away from ${work.baseBranch}.`, hint));
    }
    const target = (yield* tipOf(work.branch)) ?? work.candidate?.commit ?? start;
    return [...issues, ...(yield* switchIssues(work, goal, site.checkout, head.commit, target))];
  });
