// Questions about what many files hold, each answered by one or two processes.

import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { sightings } from '../../core/redact/search.ts';
import { foldersOf, joinPath } from '../../core/tree.ts';
import type { Answer, GitService } from '../../services/git.ts';
import { onDisk, removeAll } from '../filesystem/disk.ts';
import type { GitCli } from './cli.ts';
import { writeFiles } from './filters.ts';
import { asInput, logEntryOf } from './formats.ts';
import { readBlobs } from './objects.ts';
import { answerCache, type Repository } from './repository.ts';
import type { TreeOperations } from './trees.ts';

const BATCH_BYTES = 64 * 1024 * 1024;
const MATCHED_BYTES = 256 * 1024 * 1024;
const KEPT_SEARCHES = 8;
const LOG = ['log', '-z', '--reverse', '--topo-order', '--no-show-signature', '--format=%H %P%n%B'];

/** The values go through a pipe, since any user can read a command line. */
const search = (git: GitCli, treeId: string, values: ReadonlyArray<string>): Answer<ReadonlyArray<string>> =>
  Effect.map(
    git.run(['grep', '-F', '-a', '-h', '--no-color', '-f', '-', treeId], { input: values.join('\n'), accept: [1] }),
    ({ stdout }) => [
      ...new Set(sightings(stdout.toString('utf8', 0, MATCHED_BYTES), values).map(({ secret }) => secret)),
    ],
  );

const eachBlob =
  (git: GitCli): GitService['eachBlob'] =>
  (ids, use) =>
    Effect.gen(function* () {
      if (!ids.length) return;
      const sizes = yield* git.text(['cat-file', '--batch-check=%(objectsize)'], { input: ids.join('\n') });
      const left = sizes.split('\n').map((size, at) => ({ id: ids[at] ?? '', size: Number(size) || 0 }));
      while (left.length) {
        let bytes = 0;
        const over = left.findIndex(({ size }) => {
          bytes += size;
          return bytes > BATCH_BYTES;
        });
        const batch = left.splice(0, over < 0 ? left.length : Math.max(1, over)).map(({ id }) => id);
        const blobs = yield* readBlobs(git, batch);
        for (const [at, id] of batch.entries()) if (blobs[at]) yield* use(id, blobs[at]);
      }
    });

/** Git reads ignore rules from a disk alone, so the tree's are laid out in a folder of their own. */
const ignoredBy =
  (repository: Repository, trees: TreeOperations): GitService['ignoredBy'] =>
  (tree, paths) =>
    Effect.gen(function* () {
      if (!paths.length) return [];
      const ruleFiles = ['', ...new Set(paths.flatMap(foldersOf))].map((folder) => joinPath(folder, '.gitignore'));
      const rules = yield* trees.read(tree, ruleFiles);
      const top = yield* Effect.acquireRelease(
        onDisk('create', tmpdir(), () => mkdtempSync(join(tmpdir(), 'assay-ignore-'))),
        (folder) => Effect.ignore(removeAll(folder)),
      );
      yield* writeFiles(
        top,
        ruleFiles.flatMap((path, at) => (rules[at] ? { path, content: rules[at] } : [])),
      );
      // This command takes no literal paths. A leading `./` keeps a name from being read as magic.
      const ignored = yield* repository
        .over(repository.commonDir, top)
        .with({ env: { GIT_LITERAL_PATHSPECS: '0' } })
        .records(['check-ignore', '--no-index', '-z', '--stdin'], {
          input: asInput(paths.map((path) => `./${path}`)),
          accept: [1],
        });
      return ignored.map((path) => path.slice(2));
    }).pipe(Effect.scoped);

export function contentOperations(
  repository: Repository,
  trees: TreeOperations,
): Pick<GitService, 'holding' | 'eachBlob' | 'ignoredBy' | 'commitsSince'> {
  const { git } = repository;
  const searches = answerCache<ReadonlyArray<string>>(KEPT_SEARCHES);
  return {
    holding: (tree, values) =>
      values.length
        ? Effect.flatMap(trees.treeOf(tree), (id) => searches([id, values], search(git, id, values)))
        : Effect.succeed([]),
    eachBlob: eachBlob(git),
    ignoredBy: ignoredBy(repository, trees),
    commitsSince: (base, tip) =>
      Effect.map(git.records([...LOG, tip, `^${base}`, '--']), (records) =>
        records.map(logEntryOf).map((commit) => ({ ...commit, message: commit.message.trimEnd() })),
      ),
  };
}
