import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import { foldersOf, withinAny } from '../../core/tree.ts';
import type { Answer } from '../../services/git.ts';
import { kindsUnder, onDisk } from '../filesystem/disk.ts';
import { osPath } from '../filesystem/names.ts';
import type { GitCli } from './cli.ts';
import { asInput, dropRecord, fitAsArguments, indexEntryOf, putRecord, requireTreePaths } from './formats.ts';
import { listFiles } from './objects.ts';
import { withOwnIndex } from './own-index.ts';
import type { Repository } from './repository.ts';
import { moveSubmodule } from './submodule-git.ts';

/** Few enough for the pipe to take at once, so that a killed Assay never leaves git half a path. */
const BATCH_RECORDS = 500;

const feed = (git: GitCli, args: ReadonlyArray<string>, records: ReadonlyArray<string>): Answer<void> =>
  Effect.forEach(Arr.chunksOf(records, BATCH_RECORDS), (batch) => git.run(args, { input: asInput(batch) }), {
    discard: true,
  });

/** Removes the files, and the folders that this empties. A folder that still holds something stays. */
function removeFiles(checkout: string, paths: ReadonlyArray<string>): void {
  const kindOf = kindsUnder(checkout);
  for (const path of paths) {
    if (kindOf(path) === 'file') fs.rmSync(osPath(join(checkout, path)), { force: true });
    for (const folder of [path, ...foldersOf(path).toReversed()].filter((each) => kindOf(each) === 'folder')) {
      try {
        fs.rmdirSync(osPath(join(checkout, folder)));
      } catch {
        break;
      }
    }
  }
}

/** Inside a named folder, files that git ignores are left alone. */
export const restore = (
  repository: Repository,
  checkout: string,
  tree: string,
  paths: ReadonlyArray<string>,
  { diskOnly = false }: { readonly diskOnly?: boolean } = {},
): Answer<void> =>
  Effect.gen(function* () {
    yield* requireTreePaths(paths);
    if (paths.length === 0) return;
    const git = repository.at(checkout);
    const isNamed = withinAny(paths);
    // Naming them spares a listing of the whole repository.
    const only = fitAsArguments(paths) ? paths : [];
    const [files, records] = yield* Effect.all(
      [
        listFiles(git, tree, only),
        git.records(['ls-files', '-z', '-t', '--stage', '--others', '--exclude-standard', '--', ...only]),
      ],
      { concurrency: 'unbounded' },
    );
    const wanted = files.filter(({ path }) => isNamed(path));
    const kept = new Set(wanted.map(({ path }) => path));
    const isSurplus = (path: string): boolean => isNamed(path) && !kept.has(path);

    const [tracked, untracked] = Arr.partition(records, (record) => record.startsWith('?'));
    const dropped = tracked.map(indexEntryOf).filter(({ path }) => isSurplus(path));
    const present = [...paths, ...dropped.map(({ path }) => path), ...untracked.map((record) => record.slice(2))];

    const writeThrough = (index: GitCli): Answer<void> =>
      Effect.gen(function* () {
        const entries = [...dropped.map(dropRecord), ...wanted.map(putRecord)];
        yield* feed(index, ['update-index', '-z', '--index-info'], entries);
        yield* onDisk('write', checkout, () => removeFiles(checkout, present.filter(isSurplus)));
        yield* feed(index, ['checkout-index', '--force', '--index', '-z', '--stdin'], [...kept]);
      });
    // An index of just these files is written in no time.
    yield* diskOnly
      ? withOwnIndex(git, join(repository.cacheOf(checkout), 'restored'), writeThrough)
      : writeThrough(git);

    for (const { path, id } of wanted.filter(({ mode }) => mode === '160000')) {
      if (fs.existsSync(join(checkout, path, '.git'))) yield* moveSubmodule(repository, checkout, path, id);
    }
  }).pipe(Effect.uninterruptible);
