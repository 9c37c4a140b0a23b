import { hash } from 'node:crypto';
import { fstatSync, readFileSync, readSync } from 'node:fs';
import * as Effect from 'effect/Effect';
import { withFile } from '../filesystem/ledger-durability.ts';
import type { Answer } from './cli.ts';
import { onDisk, unlessAbsent } from './disk.ts';
import { memory } from './memory.ts';
import { isLoose } from './objects.ts';

/** About two for each job of a campaign. */
const KEPT_INDEXES = 16;

type Records = ReadonlyArray<string>;

/** What follows from an index file's bytes alone, and so is asked of git only once. */
export interface IndexFacts {
  readonly staged: (index: string, head: string, ask: Answer<Records>) => Answer<Records>;
  readonly tree: (index: string, ask: Answer<string>) => Answer<string>;
}

const CHECKSUM_BYTES = 20;

/** An index ends in the hash of all before, or in zeros if `index.skipHash` is set. */
function checksumOf(file: number): string {
  const end = Buffer.alloc(CHECKSUM_BYTES);
  readSync(file, end, 0, end.length, Math.max(0, fstatSync(file).size - end.length));
  return end.some(Boolean) ? end.toString('hex') : hash('sha1', readFileSync(file));
}

const digestOf = (index: string): Answer<string> =>
  onDisk('read', index, () => unlessAbsent(() => withFile(index, 'r', checksumOf)) ?? '');

export function indexFacts(commonDir: string): IndexFacts {
  const stagings = memory<Records>(KEPT_INDEXES);
  // No ref need hold the tree, so a `git prune` may have taken it since.
  const trees = memory<string>(KEPT_INDEXES, (id) => isLoose(commonDir, id));
  return {
    staged: (index, head, ask) => Effect.flatMap(digestOf(index), (digest) => stagings([digest, head], ask)),
    tree: (index, ask) =>
      Effect.gen(function* () {
        const tree = yield* trees(yield* digestOf(index), ask);
        // Git notes the tree in the index, which is then the one that the next snapshot starts from.
        return yield* trees(yield* digestOf(index), Effect.succeed(tree));
      }),
  };
}
