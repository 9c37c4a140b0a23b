import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import type { TreeEntry } from '../../core/tree.ts';
import type { Answer, Cli } from './cli.ts';
import { type Kind, kindsUnder, onDisk } from './disk.ts';
import type { IndexFacts } from './index-facts.ts';
import { gitDirOf } from './lock-paths.ts';
import { looseHead } from './loose-refs.ts';
import { withOwnIndex } from './own-index.ts';
import { withinAny } from './paths.ts';
import { asInput, changesOf, dropRecord, indexEntryOf, putRecord, RAW_DIFF, recordsOf } from './records.ts';
import { isEnabled, resolve } from './refs.ts';
import type { Repository } from './repository.ts';

/** What is known of a path on which HEAD, the user's index, Assay's index and the disk do not all agree. */
interface Doubt {
  head?: TreeEntry | null;
  staged?: TreeEntry;
  own?: TreeEntry;
  untracked?: boolean;
  skipsWorktree?: boolean;
  /** The file's status is not what Assay's index recorded. */
  touched?: boolean;
}

const LIST_INDEX = ['ls-files', '-z', '-t', '--stage'];

const list = (git: Cli, args: ReadonlyArray<string>): Answer<string[]> =>
  Effect.map(git.run(args), ({ stdout }) => recordsOf(stdout, 'latin1'));

const listStagedChanges = (user: Cli, checkout: string, known: IndexFacts): Answer<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const head =
      looseHead(checkout)?.commit ??
      (yield* resolve(user, 'HEAD')) ??
      (yield* user.text(['hash-object', '-t', 'tree', '--stdin']));
    const ask = list(user, ['diff-index', ...RAW_DIFF, '--cached', '--ignore-submodules=none', head, '--']);
    return yield* known.staged(join(gitDirOf(checkout), 'index'), head, ask);
  });

const pathIn = (record: string): string => record.slice(record.indexOf('\t') + 1);

/** The records that only one of two listings has. Apart from untracked files, git lists them in the order of paths. */
function unshared(user: ReadonlyArray<string>, own: ReadonlyArray<string>): [string[], string[]] {
  const [onlyUser, onlyOwn]: [string[], string[]] = [[], []];
  let at = 0;
  for (const record of user) {
    if (record !== own[at] && !record.startsWith('?')) {
      while (at < own.length && pathIn(own[at] ?? '') < pathIn(record)) onlyOwn.push(own[at++] ?? '');
    }
    if (record === own[at]) at++;
    else onlyUser.push(record);
  }
  return [onlyUser, onlyOwn.concat(own.slice(at))];
}

/** The two indexes are compared as unparsed records, so the paths that agree cost next to nothing. */
const findDoubts = (
  user: Cli,
  own: Cli,
  index: string,
  checkout: string,
  known: IndexFacts,
): Answer<Map<string, Doubt>> =>
  Effect.gen(function* () {
    const [userRecords, ownRecords, touched, stagedChanges] = yield* Effect.all(
      [
        list(user, [...LIST_INDEX, '--others', '--exclude-standard']),
        known.entries(index, list(own, LIST_INDEX)),
        list(own, ['diff-files', ...RAW_DIFF, '--ignore-submodules=dirty']),
        listStagedChanges(user, checkout, known),
      ],
      { concurrency: 'unbounded' },
    );
    const doubts = new Map<string, Doubt>();
    const note = (path: string, facts: Doubt, ifNew?: Doubt): unknown =>
      doubts.set(path, { ...(doubts.get(path) ?? ifNew), ...facts });
    const agreed = (entry: TreeEntry | null): Doubt => (entry ? { staged: entry, own: entry } : {});

    const [onlyUser, onlyOwn] = unshared(userRecords, ownRecords);
    for (const record of onlyUser) {
      if (!record.startsWith('?')) {
        const staged = indexEntryOf(record);
        note(staged.path, { staged, skipsWorktree: record.startsWith('S') });
      }
      // A trailing slash marks a repository of its own, which no tree of this one can hold.
      else if (!record.endsWith('/')) note(record.slice(2), { untracked: true });
    }
    for (const entry of onlyOwn.map(indexEntryOf)) note(entry.path, { own: entry });
    for (const { path, before } of changesOf(touched)) note(path, { touched: true }, agreed(before));
    for (const { path, before, after } of changesOf(stagedChanges)) note(path, { head: before }, agreed(after));
    return doubts;
  });

interface Surroundings {
  readonly isLeft: (path: string) => boolean;
  readonly isSparse: boolean;
  readonly kindOf: (path: string) => Kind;
}

/** The entry that Assay's index should get, and whether git should then update it from the disk. */
function settle(path: string, doubt: Doubt, around: Surroundings): { entry?: TreeEntry; reread?: boolean } {
  const { staged, own, head = staged } = doubt;
  if (around.isLeft(path)) return { entry: head ?? undefined };
  const tracked = staged ?? head ?? undefined;
  if (!tracked && !doubt.untracked) return {};
  if (!tracked && own && !doubt.touched) return { entry: own };
  const kind = around.kindOf(path);
  if (kind === 'absent') return around.isSparse && doubt.skipsWorktree ? { entry: staged } : {};
  const isSubmodule = tracked?.mode === '160000' && (staged || around.kindOf(`${path}/.git`) !== 'absent');
  if (kind === 'folder' && !isSubmodule) return {};
  // Git takes line endings, and modes that the disk cannot hold, from the entry that it replaces.
  return { entry: tracked, reread: true };
}

export function snapshot(
  repository: Repository,
  known: IndexFacts,
  checkout: string,
  leave: ReadonlyArray<string>,
): Answer<string> {
  const user = repository.at(checkout);
  const isLeft = withinAny(leave.map((path) => Buffer.from(path).toString('latin1')));
  return withOwnIndex(user, repository.cacheOf(checkout), (own, index) =>
    Effect.gen(function* () {
      const doubts = yield* findDoubts(user, own, index, checkout, known);
      const skipsAny = [...doubts.values()].some((doubt) => doubt.skipsWorktree);
      const isSparse = skipsAny && (yield* isEnabled(user, 'core.sparseCheckout'));
      const around = { isLeft, isSparse, kindOf: kindsUnder(checkout, 'latin1') };

      const drops: string[] = [];
      const puts: string[] = [];
      const rereads: string[] = [];
      yield* onDisk('read', checkout, () => {
        for (const [path, doubt] of doubts) {
          const { entry, reread } = settle(path, doubt, around);
          if (!entry && doubt.own) drops.push(dropRecord(doubt.own));
          if (entry && (entry.id !== doubt.own?.id || entry.mode !== doubt.own.mode)) puts.push(putRecord(entry));
          if (reread) rereads.push(path);
        }
      });

      const update = (args: ReadonlyArray<string>, records: ReadonlyArray<string>): Answer<unknown> =>
        records.length === 0
          ? Effect.void
          : own.run(['update-index', '-z', ...args], { input: asInput(records, 'latin1') });
      yield* update(['--index-info'], [...drops, ...puts]);
      yield* update(['--add', '--remove', '--replace', '--stdin'], rereads);
      return yield* known.tree(index, own.text(['write-tree']));
    }),
  );
}
