import * as Effect from 'effect/Effect';
import { type Change, type TreeEntry, withinAny } from '../../core/tree.ts';
import type { Answer } from '../../services/git.ts';
import { kindsUnder, onDisk, type PathKind } from '../filesystem/disk.ts';
import { type GitCli, isEnabled } from './cli.ts';
import { asInput, changesOf, dropRecord, fitAsArguments, isSameEntry, putRecord, RAW_DIFF } from './formats.ts';
import { gitDirOf, looseHead } from './git-dir.ts';
import { type IndexFacts, indexIn, withOwnIndex } from './own-index.ts';
import { resolve } from './refs.ts';
import type { Repository } from './repository.ts';
import type { TreeOperations } from './trees.ts';

/** What is known of a path on which HEAD, the user's index, Assay's index and the disk do not all agree. */
interface Mismatch {
  head: TreeEntry | null;
  staged: TreeEntry | null;
  own: TreeEntry | null;
  /** No entry of the user's stands for it, and yet it is not ignored. */
  untracked?: boolean;
  /** The file's status is not what Assay's index recorded. */
  touched?: boolean;
}

const sinceHead = (git: GitCli, head: string): Answer<string[]> =>
  git.records(['diff-index', ...RAW_DIFF, '--cached', '--ignore-submodules=none', head, '--']);

/** Git, and the index file that it uses. */
type GitWithIndex = readonly [git: GitCli, file: string];

/** Is given the untracked paths that are not ignored, as soon as the disk has been walked. */
type OnScanned = (untracked: ReadonlyArray<string>) => Effect.Effect<unknown>;

/** Git is asked only for differences, so the paths that agree cost next to nothing. */
const findMismatches = (
  facts: IndexFacts,
  head: string,
  [user, userFile]: GitWithIndex,
  [own, ownFile]: GitWithIndex,
  onScanned: OnScanned,
): Answer<Map<string, Mismatch>> =>
  Effect.gen(function* () {
    const [touched, untracked, staged, held] = yield* Effect.all(
      [
        own.records(['diff-files', ...RAW_DIFF, '--ignore-submodules=dirty']),
        user.records(['ls-files', '-z', '--others', '--exclude-standard']),
        facts.staged(userFile, head, sinceHead(user, head)),
        facts.staged(ownFile, head, sinceHead(own, head)),
      ],
      { concurrency: 'unbounded' },
    );
    yield* onScanned(untracked);
    const mismatches = new Map<string, Mismatch>();
    /** `agreed` is the entry of all three, unless they are already known to differ. */
    const record = (path: string, agreed: TreeEntry | null, found: Partial<Mismatch>): unknown =>
      mismatches.set(path, Object.assign(mismatches.get(path) ?? { head: agreed, staged: agreed, own: agreed }, found));

    // A path with neither side is in conflict, and new.
    for (const { path, before, after } of changesOf(staged))
      record(path, before, { staged: after, untracked: !before && !after });
    for (const { path, before, after } of changesOf(held)) record(path, before, { own: after });
    for (const { path, before } of changesOf(touched)) record(path, before, { touched: true });
    // A trailing slash marks a repository of its own, which no tree of this one can hold.
    for (const path of untracked) if (!path.endsWith('/')) record(path, null, { untracked: true });
    return mismatches;
  });

interface DiskState {
  readonly isLeft: (path: string) => boolean;
  /** Outside a sparse checkout. */
  readonly skipped: ReadonlySet<string>;
  readonly kindOf: (path: string) => PathKind;
}

/** The entry that Assay's index should get, and whether git should then update it from the disk. */
interface IndexUpdate {
  readonly entry: TreeEntry | null;
  readonly reread?: boolean;
}

const NOTHING: IndexUpdate = { entry: null };

function updateFor(path: string, mismatch: Mismatch, disk: DiskState): IndexUpdate {
  const { staged, own, head } = mismatch;
  if (disk.isLeft(path)) return { entry: head };
  const tracked = staged ?? head;
  if (!tracked && !mismatch.untracked) return NOTHING;
  if (!tracked && own && !mismatch.touched) return { entry: own };
  const kind = disk.kindOf(path);
  if (kind === 'absent') return disk.skipped.has(path) ? { entry: staged } : NOTHING;
  const isSubmodule = tracked?.mode === '160000' && (staged || disk.kindOf(`${path}/.git`) !== 'absent');
  if (kind === 'folder' && !isSubmodule) return NOTHING;
  // Git takes line endings, and modes that the disk cannot hold, from the entry that it replaces.
  return { entry: tracked, reread: true };
}

const skippedBySparsity = (user: GitCli): Answer<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    if (!(yield* isEnabled(user, 'core.sparseCheckout'))) return [];
    const records = yield* user.records(['ls-files', '-z', '-t']);
    return records.filter((record) => record.startsWith('S')).map((record) => record.slice(2));
  });

/** Each call rewrites the whole index, so a few entries go along with the files to be read. */
const updateIndex = (
  own: GitCli,
  updates: ReadonlyArray<IndexUpdate & Mismatch & { readonly path: string }>,
): Answer<void> =>
  Effect.gen(function* () {
    const drops = updates.flatMap((each) => (!each.entry && each.own) || []);
    const puts = updates.flatMap((each) => (!isSameEntry(each.entry, each.own) && each.entry) || []);
    const rereads = updates.filter(({ reread }) => reread).map(({ path }) => path);
    const update = (args: ReadonlyArray<string>, records: ReadonlyArray<string>): Answer<unknown> =>
      records.length === 0 ? Effect.void : own.run(['update-index', '-z', ...args], { input: asInput(records) });
    const along = rereads.length > 0 && drops.length === 0 && fitAsArguments(puts.map(({ path }) => path));
    if (!along) yield* update(['--index-info'], [...drops.map(dropRecord), ...puts.map(putRecord)]);
    const entries = along ? puts.flatMap(({ mode, id, path }) => ['--cacheinfo', `${mode},${id},${path}`]) : [];
    yield* update(['--add', '--remove', '--replace', ...entries, '--stdin'], rereads);
  });

/** A commit or, before the first, the empty tree. */
const headOf = (user: GitCli, checkout: string): Answer<string> =>
  Effect.gen(function* () {
    const commit = looseHead(checkout)?.commit ?? (yield* resolve(user, 'HEAD'));
    return commit ?? (yield* user.text(['hash-object', '-t', 'tree', '--stdin']));
  });

/** What `git add --intent-to-add` stages, in SHA-1 and in SHA-256. */
const EMPTY_BLOB = /^(e69de29bb2d1d643|473a0f4c3be8a936)/;

export const staged = (user: GitCli, facts: IndexFacts, checkout: string): Answer<Change[]> =>
  Effect.gen(function* () {
    const head = yield* headOf(user, checkout);
    const changes = changesOf(yield* facts.staged(indexIn(gitDirOf(checkout)), head, sinceHead(user, head)));
    return changes.filter(({ before, after }) => before || (after && !EMPTY_BLOB.test(after.id)));
  });

/** With a path, reset leaves ORIG_HEAD alone. Unlike read-tree, it keeps a sparse checkout's marks. */
export const resetIndex = (user: GitCli, checkout: string): Answer<void> =>
  Effect.gen(function* () {
    const changes = changesOf(yield* sinceHead(user, yield* headOf(user, checkout)));
    const paths = changes.flatMap(({ path, before }) => (before ? path : []));
    // Left to itself, git would then look at every file, and not only at those whose entries it has replaced.
    const isFew = fitAsArguments(paths);
    yield* user.mutate(['reset', '--quiet', isFew ? '--no-refresh' : '--refresh', '--', '.']);
    // Status 1 is for a path outside a sparse checkout.
    if (isFew && paths.length) yield* user.mutate(['add', '--refresh', '--', ...paths], { accept: [1] });
  });

export function snapshot(
  repository: Repository,
  facts: IndexFacts & Pick<TreeOperations, 'treeOf'>,
  checkout: string,
  leave: ReadonlyArray<string>,
  onScanned: OnScanned = () => Effect.void,
): Answer<string> {
  const user = repository.at(checkout);
  const isLeft = withinAny(leave);
  return withOwnIndex(user, repository.cacheOf(checkout), (own, ownFile) =>
    Effect.gen(function* () {
      const head = yield* headOf(user, checkout);
      const mismatches = [
        ...(yield* findMismatches(facts, head, [user, indexIn(gitDirOf(checkout))], [own, ownFile], onScanned)),
      ];
      const kindOf = kindsUnder(checkout);
      const lacksAny = yield* onDisk('read', checkout, () =>
        mismatches.some(([path, { staged }]) => staged && kindOf(path) === 'absent'),
      );
      const disk = { isLeft, skipped: new Set(lacksAny ? yield* skippedBySparsity(user) : []), kindOf };
      const updates = yield* onDisk('read', checkout, () =>
        mismatches.map(([path, mismatch]) => ({ path, ...mismatch, ...updateFor(path, mismatch, disk) })),
      );
      if (updates.every((each) => !each.reread && isSameEntry(each.entry, each.head))) return yield* facts.treeOf(head);
      yield* updateIndex(own, updates);
      return yield* facts.tree(ownFile, own.text(['write-tree']));
    }),
  );
}
