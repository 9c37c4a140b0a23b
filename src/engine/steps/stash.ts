// All checkouts share one stash, so an agent's `git stash pop` can take the operator's entry.
import * as Effect from 'effect/Effect';
import { Strings } from '../../core/primitives.ts';
import { type Change, pathsOf, type TreeEdit } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Git, type Stash } from '../../services/git.ts';
import { Lock } from '../../services/lock.ts';
import type { Program } from '../program.ts';
import { type LocalNote, localNote } from '../repository/local.ts';
import { mergeFrom } from '../repository/merge-trees.ts';

const branchOf = ({ message }: Stash): string => /^(?:WIP on|On) ([^:]+):/.exec(message)?.[1] ?? '';

/** The entries that the work's agent has made, and may pop in a later pass. */
const ownStashes = (id: string): LocalNote<ReadonlyArray<string>> => localNote(id, 'stashes', Strings);

/** Those of agents are not: this work's, and those of works that are running, which stash and pop at any time. */
export const operatorStashes = ({ id, branch: own }: Work): Program<ReadonlyArray<Stash>> =>
  Effect.gen(function* () {
    const [git, lock] = [yield* Git, yield* Lock];
    const stashes = yield* git.stashes;
    if (!stashes.length) return [];
    const agents = (yield* ownStashes(id).read) ?? [];
    const running = yield* Effect.filter(yield* git.checkouts, ({ path, branch }) =>
      branch === own ? Effect.succeed(false) : Effect.map(lock.holder(path), Boolean),
    );
    return stashes.filter(
      (stash) => !agents.includes(stash.commit) && !running.some(({ branch }) => branch === branchOf(stash)),
    );
  });

/** To be called after a pass, with the operator's entries from before it. */
export const noteOwnStashes = ({ id, branch }: Work, operators: ReadonlyArray<Stash>): Program<void> =>
  Effect.gen(function* () {
    const own = (yield* (yield* Git).stashes).flatMap((stash) =>
      branchOf(stash) === branch && !operators.some(({ commit }) => commit === stash.commit) ? stash.commit : [],
    );
    if (own.length) yield* ownStashes(id).write(own);
  });

/** The entries made on these branches since a time, even those that are gone again. */
export const stashedOn = (branches: ReadonlyArray<string | null>, sinceMs: number): Program<ReadonlyArray<Stash>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const made = branches.length && git.stashedSince ? yield* git.stashedSince(sinceMs) : [];
    return made.filter((stash) => branches.includes(branchOf(stash)));
  });

/** What became of a stash between two trees of a checkout. */
export interface Applied {
  /** They take the later tree back to where it would be without the stash. */
  readonly undo: ReadonlyArray<TreeEdit>;
  /** Every file of the stash is affected. */
  readonly isWhole: boolean;
}

const linesOf = (text: string | null | undefined): Set<string> => new Set(text?.split('\n').map((line) => line.trim()));

/** For a file that was edited further or left in conflict, where a merge cannot tell. */
const gainedLines = (path: string, ...trees: [string, string, string, string]): Program<boolean> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const texts = yield* Effect.forEach(trees, (tree) => git.read(tree, [path]));
    const [start, stashed = [], before, after] = texts.map(([text]) => linesOf(text));
    const added = [...stashed].filter((line) => line && !start?.has(line) && !before?.has(line));
    return added.length > 0 && added.every((line) => after?.has(line));
  });

export const appliedBetween = (work: Work, stash: Stash, before: string, after: string): Program<Applied> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const [start = stash.commit, , untracked] = stash.parents;
    const stashed = yield* git.edit(stash.commit, untracked ? yield* git.files(untracked) : []);
    const paths = new Set(pathsOf(yield* git.changes(start, stashed)));
    const suspects = (yield* git.changes(before, after)).filter(({ path }) => paths.has(path));
    if (!suspects.length) return { undo: [], isWhole: false };

    const whole = yield* git.commit({ tree: stashed, parents: [start], message: 'A stash' });
    const takeOut = (tree: string): Program<{ readonly clean: Change[]; readonly conflicts: ReadonlyArray<string> }> =>
      Effect.gen(function* () {
        const { tree: merged, conflicts } = yield* mergeFrom(work, whole, tree, start);
        return { clean: (yield* git.changes(tree, merged)).filter(({ path }) => !conflicts.includes(path)), conflicts };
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
