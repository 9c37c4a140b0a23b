import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import type { TreeEntry } from '../../core/tree.ts';
import type { Answer, Cli } from './cli.ts';
import type { IndexFacts } from './index-facts.ts';
import { gitDirOf } from './lock-paths.ts';
import { changesOf, RAW_DIFF, recordsOf } from './records.ts';

/** What is known of a path on which HEAD, the user's index, Assay's index and the disk do not all agree. */
export interface Doubt {
  head: TreeEntry | null;
  staged: TreeEntry | null;
  own: TreeEntry | null;
  /** No entry of the user's stands for it, and yet it is not ignored. */
  untracked?: boolean;
  /** The file's status is not what Assay's index recorded. */
  touched?: boolean;
}

export interface Indexes {
  readonly checkout: string;
  /** A commit or, before the first, the empty tree. */
  readonly head: string;
  readonly user: Cli;
  readonly own: Cli;
  readonly ownFile: string;
}

export const list = (git: Cli, args: ReadonlyArray<string>): Answer<string[]> =>
  Effect.map(git.run(args), ({ stdout }) => recordsOf(stdout));

const sinceHead = (git: Cli, head: string): Answer<string[]> =>
  list(git, ['diff-index', ...RAW_DIFF, '--cached', '--ignore-submodules=none', head, '--']);

export const stagedByUser = (
  { checkout, head, user }: Pick<Indexes, 'checkout' | 'head' | 'user'>,
  known: IndexFacts,
): Answer<ReadonlyArray<string>> => known.staged(join(gitDirOf(checkout), 'index'), head, sinceHead(user, head));

/** Git is asked only for differences, so the paths that agree cost next to nothing. */
export const findDoubts = (
  { checkout, head, user, own, ownFile }: Indexes,
  known: IndexFacts,
): Answer<Map<string, Doubt>> =>
  Effect.gen(function* () {
    const [touched, untracked, staged, held] = yield* Effect.all(
      [
        list(own, ['diff-files', ...RAW_DIFF, '--ignore-submodules=dirty']),
        list(user, ['ls-files', '-z', '--others', '--exclude-standard']),
        stagedByUser({ checkout, head, user }, known),
        known.staged(ownFile, head, sinceHead(own, head)),
      ],
      { concurrency: 'unbounded' },
    );
    const doubts = new Map<string, Doubt>();
    /** `agreed` is the entry of all three, unless they are already known to differ. */
    const note = (path: string, agreed: TreeEntry | null, facts: Partial<Doubt>): unknown =>
      doubts.set(path, Object.assign(doubts.get(path) ?? { head: agreed, staged: agreed, own: agreed }, facts));

    // A path with neither side is in conflict, and new.
    for (const { path, before, after } of changesOf(staged))
      note(path, before, { staged: after, untracked: !before && !after });
    for (const { path, before, after } of changesOf(held)) note(path, before, { own: after });
    for (const { path, before } of changesOf(touched)) note(path, before, { touched: true });
    // A trailing slash marks a repository of its own, which no tree of this one can hold.
    for (const path of untracked) if (!path.endsWith('/')) note(path, null, { untracked: true });
    return doubts;
  });
