import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { type Change, type TreeEntry, withinAny } from '../../core/tree.ts';
import type { Answer } from '../../services/git.ts';
import { kindsUnder, onDisk, type PathKind } from '../filesystem/disk.ts';
import type { Cli } from './cli.ts';
import { asInput, changesOf, dropRecord, fitAsArguments, putRecord, RAW_DIFF, recordsOf } from './formats.ts';
import { gitDirOf } from './locks.ts';
import { type IndexFacts, withOwnIndex } from './own-index.ts';
import { isEnabled, looseHead, resolve } from './refs.ts';
import type { Repository } from './repository.ts';
import type { Trees } from './trees.ts';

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

interface Surroundings {
  readonly isLeft: (path: string) => boolean;
  /** Outside a sparse checkout. */
  readonly skipped: ReadonlySet<string>;
  readonly kindOf: (path: string) => PathKind;
}

/** The entry that Assay's index should get, and whether git should then update it from the disk. */
interface Settled {
  readonly entry: TreeEntry | null;
  readonly reread?: boolean;
}

const NOTHING: Settled = { entry: null };

function settle(path: string, doubt: Doubt, around: Surroundings): Settled {
  const { staged, own, head } = doubt;
  if (around.isLeft(path)) return { entry: head };
  const tracked = staged ?? head;
  if (!tracked && !doubt.untracked) return NOTHING;
  if (!tracked && own && !doubt.touched) return { entry: own };
  const kind = around.kindOf(path);
  if (kind === 'absent') return around.skipped.has(path) ? { entry: staged } : NOTHING;
  const isSubmodule = tracked?.mode === '160000' && (staged || around.kindOf(`${path}/.git`) !== 'absent');
  if (kind === 'folder' && !isSubmodule) return NOTHING;
  // Git takes line endings, and modes that the disk cannot hold, from the entry that it replaces.
  return { entry: tracked, reread: true };
}

const isSame = (a: TreeEntry | null, b: TreeEntry | null): boolean => a?.id === b?.id && a?.mode === b?.mode;

const skippedBySparsity = (user: Cli): Answer<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    if (!(yield* isEnabled(user, 'core.sparseCheckout'))) return [];
    const records = yield* list(user, ['ls-files', '-z', '-t']);
    return records.filter((record) => record.startsWith('S')).map((record) => record.slice(2));
  });

/** Each call rewrites the whole index, so a few entries go along with the files to be read. */
const updateIndex = (own: Cli, outcomes: ReadonlyArray<Settled & Doubt & { readonly path: string }>): Answer<void> =>
  Effect.gen(function* () {
    const drops = outcomes.flatMap((each) => (!each.entry && each.own) || []);
    const puts = outcomes.flatMap((each) => (!isSame(each.entry, each.own) && each.entry) || []);
    const rereads = outcomes.filter(({ reread }) => reread).map(({ path }) => path);
    const update = (args: ReadonlyArray<string>, records: ReadonlyArray<string>): Answer<unknown> =>
      records.length === 0 ? Effect.void : own.run(['update-index', '-z', ...args], { input: asInput(records) });
    const along = rereads.length > 0 && drops.length === 0 && fitAsArguments(puts.map(({ path }) => path));
    if (!along) yield* update(['--index-info'], [...drops.map(dropRecord), ...puts.map(putRecord)]);
    const entries = along ? puts.flatMap(({ mode, id, path }) => ['--cacheinfo', `${mode},${id},${path}`]) : [];
    yield* update(['--add', '--remove', '--replace', ...entries, '--stdin'], rereads);
  });

const headOf = (user: Cli, checkout: string): Answer<string> =>
  Effect.gen(function* () {
    const commit = looseHead(checkout)?.commit ?? (yield* resolve(user, 'HEAD'));
    return commit ?? (yield* user.text(['hash-object', '-t', 'tree', '--stdin']));
  });

/** What `git add --intent-to-add` stages, in SHA-1 and in SHA-256. */
const EMPTY_BLOB = /^(e69de29bb2d1d643|473a0f4c3be8a936)/;

export const staged = (user: Cli, known: IndexFacts, checkout: string): Answer<Change[]> =>
  Effect.gen(function* () {
    const changes = changesOf(yield* stagedByUser({ checkout, head: yield* headOf(user, checkout), user }, known));
    return changes.filter(({ before, after }) => before || (after && !EMPTY_BLOB.test(after.id)));
  });

export function snapshot(
  repository: Repository,
  known: IndexFacts & Pick<Trees, 'treeOf'>,
  checkout: string,
  leave: ReadonlyArray<string>,
): Answer<string> {
  const user = repository.at(checkout);
  const isLeft = withinAny(leave);
  return withOwnIndex(user, repository.cacheOf(checkout), (own, ownFile) =>
    Effect.gen(function* () {
      const head = yield* headOf(user, checkout);
      const doubts = [...(yield* findDoubts({ checkout, head, user, own, ownFile }, known))];
      const kindOf = kindsUnder(checkout);
      const lacksAny = yield* onDisk('read', checkout, () =>
        doubts.some(([path, { staged }]) => staged && kindOf(path) === 'absent'),
      );
      const around = { isLeft, skipped: new Set(lacksAny ? yield* skippedBySparsity(user) : []), kindOf };
      const outcomes = yield* onDisk('read', checkout, () =>
        doubts.map(([path, doubt]) => ({ path, ...doubt, ...settle(path, doubt, around) })),
      );
      if (outcomes.every((each) => !each.reread && isSame(each.entry, each.head))) return yield* known.treeOf(head);
      yield* updateIndex(own, outcomes);
      return yield* known.tree(ownFile, own.text(['write-tree']));
    }),
  );
}
