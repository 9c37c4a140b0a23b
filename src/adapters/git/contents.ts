// Questions about what many files hold, each answered by one or two processes.
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import * as Effect from 'effect/Effect';
import { sightings } from '../../core/redact/search.ts';
import { foldersOf, joinPath } from '../../core/tree.ts';
import type { Answer, GitService } from '../../services/git.ts';
import { onDisk, removeAll } from '../filesystem/disk.ts';
import { osPath } from '../filesystem/names.ts';
import type { Cli } from './cli.ts';
import { asInput, recordsOf } from './formats.ts';
import { memory, type Repository } from './repository.ts';
import type { Trees } from './trees.ts';

const BATCH_BYTES = 64 * 1024 * 1024;
const MATCHED_BYTES = 256 * 1024 * 1024;
const KEPT_SEARCHES = 8;

/** The values go through a pipe, since any user can read a command line. */
const search = (git: Cli, treeId: string, values: ReadonlyArray<string>): Answer<ReadonlyArray<string>> =>
  Effect.map(
    git.run(['grep', '-F', '-a', '-h', '--no-color', '-f', '-', treeId], { input: values.join('\n'), accept: [1] }),
    ({ stdout }) => [
      ...new Set(sightings(stdout.toString('utf8', 0, MATCHED_BYTES), values).map(({ secret }) => secret)),
    ],
  );

const eachBlob =
  (git: Cli): GitService['eachBlob'] =>
  (ids, visit) =>
    Effect.gen(function* () {
      if (!ids.length) return;
      const sizes = yield* git.text(['cat-file', '--batch-check=%(objectsize)'], { input: ids.join('\n') });
      const left = sizes.split('\n').map((size, at) => ({ id: ids[at] ?? '', size: Number(size) }));
      while (left.length) {
        let bytes = 0;
        const over = left.findIndex(({ size }) => {
          bytes += size;
          return bytes > BATCH_BYTES;
        });
        const batch = left.splice(0, over < 0 ? left.length : Math.max(1, over));
        const input = batch.map(({ id }) => id).join('\n');
        const { stdout } = yield* git.run(['cat-file', '--batch', '--buffer'], { input });
        let at = 0;
        for (const { id, size } of batch) {
          at = stdout.indexOf('\n', at) + 1;
          if (Number.isNaN(size)) continue;
          yield* visit(id, stdout.subarray(at, at + size));
          at += size + 1;
        }
      }
    });

/** Git reads ignore rules from a disk alone, so the tree's are laid out in a folder of their own. */
const ignoredBy =
  (repository: Repository, trees: Trees): GitService['ignoredBy'] =>
  (tree, paths) =>
    Effect.gen(function* () {
      if (!paths.length) return [];
      const ruleFiles = ['', ...new Set(paths.flatMap(foldersOf))].map((folder) => joinPath(folder, '.gitignore'));
      const rules = yield* trees.read(tree, ruleFiles);
      const top = yield* Effect.acquireRelease(
        onDisk('create', tmpdir(), () => mkdtempSync(join(tmpdir(), 'assay-ignore-'))),
        (folder) => Effect.ignore(removeAll(folder)),
      );
      yield* onDisk('write', top, () => {
        for (const [at, path] of ruleFiles.entries()) {
          const text = rules[at];
          if (!text) continue;
          mkdirSync(osPath(dirname(join(top, path))), { recursive: true });
          writeFileSync(osPath(join(top, path)), text);
        }
      });
      // This command takes no literal paths. A leading `./` keeps a name from being read as magic.
      const { stdout } = yield* repository
        .over(repository.commonDir, top)
        .with({ env: { GIT_LITERAL_PATHSPECS: '0' } })
        .run(['check-ignore', '--no-index', '-z', '--stdin'], {
          input: asInput(paths.map((path) => `./${path}`)),
          accept: [1],
        });
      return recordsOf(stdout).map((path) => path.slice(2));
    }).pipe(Effect.scoped);

export function contentOperations(
  repository: Repository,
  trees: Trees,
): Pick<GitService, 'holding' | 'eachBlob' | 'ignoredBy' | 'commitsSince'> {
  const { git } = repository;
  const searches = memory<ReadonlyArray<string>>(KEPT_SEARCHES);
  return {
    holding: (tree, values) =>
      values.length
        ? Effect.flatMap(trees.treeOf(tree), (id) => searches([id, values], search(git, id, values)))
        : Effect.succeed([]),
    eachBlob: eachBlob(git),
    ignoredBy: ignoredBy(repository, trees),
    commitsSince: (base, tip) =>
      Effect.map(
        git.run([
          'log',
          '-z',
          '--reverse',
          '--topo-order',
          '--no-show-signature',
          '--format=%H %P%n%B',
          tip,
          `^${base}`,
          '--',
        ]),
        ({ stdout }) =>
          recordsOf(stdout).map((record) => {
            const [ids = '', ...message] = record.split('\n');
            const [id = '', ...parents] = ids.trim().split(' ');
            return { id, parents, message: message.join('\n').trimEnd() };
          }),
      ),
  };
}
