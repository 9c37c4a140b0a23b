// What an agent does beside its change: to the operator's checkout, ignored files and stash. It is noted before each pass.

import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { type Issue, issue } from '../../core/issue.ts';
import { Strings, type TreeId } from '../../core/primitives.ts';
import { isToolMade } from '../../core/private-files.ts';
import { oneLine, shortId, some } from '../../core/text.ts';
import { type Change, foldersOf, pathsOf, type TreeEdit, withinAny } from '../../core/tree.ts';
import { worksNamedIn } from '../../core/work/holding.ts';
import { dossierOwner, inAnyDossier } from '../../core/work/layout.ts';
import { endsOf, type Work } from '../../core/work/state.ts';
import { Git, type Stash } from '../../services/git.ts';
import { Lock } from '../../services/lock.ts';
import { presentIn } from '../files.ts';
import {
  inventoryOf,
  itemsAt,
  type LocalNote,
  localNote,
  nestedKey,
  sideEffectsOf,
  sideEffectWarnings,
} from '../git/inventory.ts';
import { tipOf } from '../git/refs.ts';
import { setCommitAside } from '../git/set-aside.ts';
import { mergeFrom, presentTree } from '../git/trees.ts';
import { findFolded } from '../ledger/history.ts';
import { operatorCheckout } from '../privacy/carry.ts';
import { collect, type Program } from '../program.ts';
import { note } from '../progress.ts';
import type { Run } from './check-out.ts';

// All checkouts share one stash, so an agent's `git stash pop` can take the operator's entry.

const branchOf = ({ message }: Stash): string => /^(?:WIP on|On) ([^:]+):/.exec(message)?.[1] ?? '';

/** The entries that the work's agent has made, and may pop in a later pass. */
const ownStashes = (id: string): LocalNote<ReadonlyArray<string>> => localNote(id, 'stashes', Strings);

/** Those of agents are not: this work's, and those of works that are running, which stash and pop at any time. */
const operatorStashes = ({ id, branch: own }: Work): Program<ReadonlyArray<Stash>> =>
  Effect.gen(function* () {
    const stashes = yield* Git.stashes;
    if (!stashes.length) return [];
    const agents = (yield* ownStashes(id).read) ?? [];
    const running = yield* Effect.filter(yield* Git.checkouts, ({ path, branch }) =>
      branch === own ? Effect.succeed(false) : Effect.map(Lock.holder(path), Boolean),
    );
    return stashes.filter(
      (stash) => !agents.includes(stash.commit) && !running.some(({ branch }) => branch === branchOf(stash)),
    );
  });

/** To be called after a pass, with the operator's entries from before it. */
const noteOwnStashes = ({ id, branch }: Work, operators: ReadonlyArray<Stash>): Program<void> =>
  Effect.gen(function* () {
    const own = (yield* Git.stashes).flatMap((stash) =>
      branchOf(stash) === branch && !operators.some(({ commit }) => commit === stash.commit) ? stash.commit : [],
    );
    if (own.length) yield* ownStashes(id).write(own);
  });

/** What became of a stash between two trees of a checkout. */
export interface AppliedStash {
  /** They take the later tree back to where it would be without the stash. */
  readonly undo: ReadonlyArray<TreeEdit>;
  /** Every file of the stash is affected. */
  readonly isWhole: boolean;
}

const linesOf = (text: string | null | undefined): Set<string> => new Set(text?.split('\n').map((line) => line.trim()));

/** For a file that was edited further or left in conflict, where a merge cannot tell. */
const gainedLines = (path: string, ...trees: [string, string, string, string]): Program<boolean> =>
  Effect.gen(function* () {
    const texts = yield* Effect.forEach(trees, (tree) => Git.read(tree, [path]));
    const [start, stashed = [], before, after] = texts.map(([text]) => linesOf(text));
    const added = [...stashed].filter((line) => line && !start?.has(line) && !before?.has(line));
    return added.length > 0 && added.every((line) => after?.has(line));
  });

const appliedBetween = (work: Work, stash: Stash, before: string, after: string): Program<AppliedStash> =>
  Effect.gen(function* () {
    const [start = stash.commit, , untracked] = stash.parents;
    const stashed = yield* Git.edit(stash.commit, untracked ? yield* Git.files(untracked) : []);
    const paths = new Set(pathsOf(yield* Git.changes(start, stashed)));
    const suspects = (yield* Git.changes(before, after)).filter(({ path }) => paths.has(path));
    if (!suspects.length) return { undo: [], isWhole: false };

    const whole = yield* Git.commit({ tree: stashed, parents: [start], message: 'A stash' });
    const takeOut = (tree: TreeId): Program<{ readonly clean: Change[]; readonly conflicts: ReadonlyArray<string> }> =>
      Effect.gen(function* () {
        const { tree: merged, conflicts } = yield* mergeFrom(work, whole, tree, start);
        return { clean: (yield* Git.changes(tree, merged)).filter(({ path }) => !conflicts.includes(path)), conflicts };
      });
    const [was, is] = [yield* takeOut(before), yield* takeOut(after)];
    const undo: TreeEdit[] = [];
    for (const { path, before: old } of suspects.filter(({ path }) => !pathsOf(was.clean).includes(path))) {
      const clean = is.clean.find((change) => change.path === path);
      if (clean) undo.push(clean.after ?? { path, remove: true });
      else if (yield* gainedLines(path, start, stashed, before, after)) undo.push(old ?? { path, remove: true });
    }
    return { undo, isWhole: undo.length === paths.size };
  });

const MOST_WARNINGS = 10;

const CheckoutState = Schema.Struct({
  checkout: Schema.String,
  branch: Schema.NullOr(Schema.String),
  commit: Schema.String,
  disk: Schema.String,
  /** The stamps of what no tree shows: ignored files, and work in submodules and nested repositories. */
  stamps: Schema.Record({ key: Schema.String, value: Schema.String }),
});
type CheckoutState = typeof CheckoutState.Type;

/** One checkout, before a pass and after it. */
interface CheckoutChange {
  readonly was: CheckoutState;
  readonly is: CheckoutState;
}

const Before = Schema.Struct({
  atMs: Schema.Number,
  sights: Schema.Array(CheckoutState),
  /** The operator's ignored files in the work's own checkout. */
  ignored: Strings,
  baseTip: Schema.NullOr(Schema.String),
  stashes: Schema.Array(Schema.Struct({ commit: Schema.String, parents: Strings, message: Schema.String })),
});
type Before = typeof Before.Type;

const beforeOf = (id: string): LocalNote<Before | null> => localNote(id, 'before-pass', Schema.NullOr(Before));

/** Where the base stood before the last pass. No commit of that pass is in it. */
export const baseBeforePass = (id: string): Program<string | null> =>
  Effect.map(beforeOf(id).read, (before) => before?.baseTip ?? null);

/** `null` while another work runs there, or if git cannot read it: the operator's checkout never fails a run. */
const stateOf = (checkout: string): Program<CheckoutState | null> =>
  Effect.gen(function* () {
    if (yield* Lock.holder(checkout)) return null;
    const { branch, commit } = yield* Git.head(checkout);
    const { tree: disk, ignored, nested } = yield* Git.survey(checkout, []);
    const items = yield* itemsAt(checkout, ignored);
    const stamps = [
      ...items.flatMap(({ path, stamp, isCache }) => (isCache ? [] : [[path, stamp ?? '']])),
      ...nested.map((each) => [each.path, nestedKey(each)]),
    ];
    return commit ? { checkout, branch, commit, disk, stamps: Object.fromEntries(stamps) } : null;
  }).pipe(Effect.orElseSucceed(() => null));

const statesOf = (checkouts: Iterable<string>): Program<ReadonlyArray<CheckoutState>> =>
  Effect.map(Effect.forEach(checkouts, stateOf), (states) => states.filter((state) => state !== null));

const stillIn = (checkout: string, paths: ReadonlyArray<string>): Program<ReadonlyArray<string>> =>
  Effect.orElseSucceed(Effect.map(presentIn(checkout, paths), pathsOf), () => paths);

/** Carried files are put back, and what a tool or Setup made can be made again. */
const irreplaceable = ({ session: { work }, checkout, carried }: Run): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const inventory = yield* inventoryOf(work.id, checkout);
    const isCarried = withinAny(pathsOf(carried.files));
    const isMade = (path: string): boolean =>
      Object.hasOwn(inventory.prepared, path) ||
      [path, ...[...foldersOf(path), path].map((folder) => `${folder}/`)].some(isToolMade);
    return yield* stillIn(
      checkout,
      inventory.private.filter((path) => !isCarried(path) && !isMade(path) && !inAnyDossier(work.spec.directory, path)),
    );
  });

export const noteSurroundings = (run: Run): Program<void> =>
  Effect.gen(function* () {
    const { checkout } = run;
    const { work } = run.session;
    // The operator may be in a linked worktree, and an agent finds the main one all the same.
    const [main] = yield* Git.checkouts;
    const watched = new Set([yield* operatorCheckout(work), main?.path ?? checkout]);
    watched.delete(checkout);
    yield* beforeOf(work.id).write({
      atMs: yield* Clock.currentTimeMillis,
      sights: yield* statesOf(watched),
      ignored: yield* irreplaceable(run),
      baseTip: yield* tipOf(work.baseBranch),
      stashes: yield* operatorStashes(work),
    });
  });

/** What a work changes. One that has not run, or that cannot be read here, changes nothing. */
const changeOf = (id: string): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { work } = yield* findFolded(id);
    return work?.base && work.candidate ? pathsOf(yield* Git.changes(work.base.tree, work.candidate.tree)) : [];
  }).pipe(Effect.orElseSucceed(() => []));

/** What two commits differ in. A landing names its work, by a dossier or a trailer, and explains the paths of that work's change. */
const moveBetween = (
  { id, spec: { directory } }: Work,
  from: string,
  to: string,
): Program<{ paths: ReadonlyArray<string>; unexplained: ReadonlyArray<string>; isLanding: boolean }> =>
  Effect.gen(function* () {
    const paths = pathsOf(yield* Git.changes(from, to));
    const named =
      from === to ? [] : (yield* Git.commitsSince(from, to)).flatMap(({ message }) => worksNamedIn(message));
    const ids = new Set([
      ...paths.flatMap((path) => dossierOwner(directory, path) ?? []),
      ...named.filter((each) => each !== id),
    ]);
    const landed = new Set(yield* collect(ids, changeOf));
    const unexplained = paths.filter((path) => !inAnyDossier(directory, path) && !landed.has(path));
    return { paths, unexplained, isLanding: ids.size > 0 && !unexplained.length };
  });

const sideEffect = (message: string): Issue =>
  issue(
    'dirty_tree',
    message,
    'If that was not you, it was the agent. It has not been checked, and is no part of the work.',
  );

const baseIssues = (work: Work, from: string | null): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const to = yield* tipOf(work.baseBranch);
    if (!from || !to || from === to) return [];
    const { unexplained: paths, isLanding } = yield* moveBetween(work, from, to);
    const moved = `${work.baseBranch} moved from ${shortId(from)} to ${shortId(to)}`;
    return isLanding
      ? []
      : [sideEffect(`While the agent worked, ${moved}${paths.length ? `, in ${some(paths)}` : ''}.`)];
  });

const checkoutIssues = (work: Work, { was, is }: CheckoutChange): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const move = yield* moveBetween(work, was.commit, is.commit);
    // A move of the base has a warning of its own.
    const isTold = move.isLanding || (was.branch === work.baseBranch && is.branch === work.baseBranch);
    const ignored = Object.keys({ ...was.stamps, ...is.stamps }).filter((path) => was.stamps[path] !== is.stamps[path]);
    const paths = [...pathsOf(yield* Git.changes(was.disk, is.disk)), ...ignored].filter(
      (path) => !inAnyDossier(work.spec.directory, path) && !(isTold && move.paths.includes(path)),
    );
    const moved = !isTold && (was.branch !== is.branch || was.commit !== is.commit);
    const head = moved ? [`HEAD (now ${is.branch ?? 'detached'}, at ${shortId(is.commit)})`] : [];
    const changed = [...head, ...paths];
    return changed.length
      ? [sideEffect(`While the agent worked, this changed in ${is.checkout}: ${some(changed, 10)}.`)]
      : [];
  });

const deletionIssues = (checkout: string, ignored: ReadonlyArray<string>): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const present = new Set(yield* stillIn(checkout, ignored));
    const gone = ignored.filter((path) => !present.has(path));
    const message = `While the agent worked, ignored files were deleted in ${checkout}: ${some(gone, 10)}.`;
    const hint = 'Git has no copy of them. To keep an agent from such files, use --worktree, or list them under Carry.';
    return gone.length ? [issue('dirty_tree', message, hint)] : [];
  });

/** Puts back each entry that is gone, unless the operator popped it, and takes what it held out of the agent's files. */
const stashIssues = (
  run: Run,
  before: Before,
  views: ReadonlyArray<CheckoutChange>,
  told: ReadonlyArray<Issue>,
): Program<Issue[]> =>
  Effect.gen(function* () {
    const { checkout, session } = run;
    const { work } = session;
    const { candidate } = endsOf(work);
    const issues: Issue[] = [];
    yield* noteOwnStashes(work, before.stashes);
    const branches = views.flatMap(({ was, is }) => [was.branch, is.branch]);
    // The operator may stash during the pass, too. Such an entry matters only if it has reached the agent's files.
    const late = (branches.length ? yield* Git.stashedSince(before.atMs) : []).filter(
      (stash) => branches.includes(branchOf(stash)) && !before.stashes.some(({ commit }) => commit === stash.commit),
    );
    if (!before.stashes.length && !late.length) return issues;
    const listed = (yield* Git.stashes).map(({ commit }) => commit);
    let tree = yield* presentTree(work, checkout);
    for (const stash of [...late, ...before.stashes].toReversed()) {
      const name = `Your stash ${shortId(stash.commit)} (${oneLine(stash.message, 60)})`;
      const isGone = !listed.includes(stash.commit);
      const { undo, isWhole } = yield* appliedBetween(work, stash, candidate.tree, tree);
      // An agent that makes the same change again, with the stash untouched, means it.
      const isLost = isGone && !late.includes(stash);
      if (isLost ? undo.length : isWhole && !told.some(({ message }) => message.startsWith(name))) {
        const kept = yield* Git.commit({ tree, parents: [candidate.commit], message: `Set aside from ${work.id}` });
        const ref = yield* setCommitAside(work.id, kept, tree);
        tree = yield* Git.edit(tree, undo);
        if (isGone) yield* Git.storeStash(stash);
        yield* Git.restore(checkout, tree, pathsOf(undo));
        const message = `${name} was applied in the work's checkout. It is still in the stash, and is taken out of ${some(pathsOf(undo))} there.`;
        issues.push(issue('dirty_tree', message, `The files as the agent left them are kept as ${ref}.`));
      } else if (isLost) {
        const popped = yield* Effect.forEach(views, ({ was, is }) => appliedBetween(work, stash, was.disk, is.disk));
        if (popped.some(({ undo }) => undo.length)) continue;
        yield* Git.storeStash(stash);
        const hint = 'If you dropped it yourself, drop it again.';
        issues.push(issue('dirty_tree', `${name} was dropped while the agent worked, and is put back.`, hint));
      }
    }
    return issues;
  });

/** Comes before the capture of a pass, even of one that was killed. */
export const reportSideEffects = (run: Run): Program<void> =>
  Effect.gen(function* () {
    const { work } = run.session;
    const before = work.uncaptured === 'executor' ? yield* beforeOf(work.id).read : null;
    if (!before) return;
    const told = yield* sideEffectWarnings(work.id);
    const now = yield* statesOf(before.sights.map(({ checkout }) => checkout));
    const views = before.sights.flatMap((was) =>
      now.flatMap((is) => (is.checkout === was.checkout ? { was, is } : [])),
    );
    // After a crash, `git gc` may have taken the trees that were noted.
    const found = yield* Effect.allSuccesses([
      stashIssues(run, before, views, told),
      baseIssues(work, before.baseTip),
      deletionIssues(run.checkout, before.ignored),
      ...views.map((view) => checkoutIssues(work, view)),
    ]);
    const issues = found.flat().filter(({ message }) => !told.some((each) => each.message === message));
    for (const { message } of issues) yield* note(message);
    if (issues.length) yield* sideEffectsOf(work.id).write([...told, ...issues].slice(-MOST_WARNINGS));
  });
