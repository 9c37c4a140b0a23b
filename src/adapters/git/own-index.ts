import { hash, randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import type { Answer } from '../../services/git.ts';
import { withFile } from '../filesystem/atomic-write.ts';
import { onDisk, unlessAbsent } from '../filesystem/disk.ts';
import type { GitCli, GitSettings } from './cli.ts';
import { isLoose } from './git-dir.ts';
import { answerCache } from './repository.ts';

/** A plain, whole index that trusts nothing but a full comparison of each file's status. */
const PLAIN_INDEX: GitSettings = {
  'core.checkStat': 'default',
  'core.ignoreStat': 'false',
  'core.sparseCheckout': 'false',
  'core.splitIndex': 'false',
  'core.trustCtime': 'true',
  'core.untrackedCache': 'false',
  'index.sparse': 'false',
};

const DRAFT_PREFIX = 'draft-';
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

export const indexIn = (folder: string): string => join(folder, 'index');

/**
 * Copies an index, if there is one, with its time. Git rereads files that are as new as their index, which is how it
 * notices an edit that kept the size within one second.
 */
export function copyIndex(from: string, to: string): void {
  const source = unlessAbsent(() =>
    withFile(from, 'r', (file) => ({ writtenMs: fs.fstatSync(file).mtimeMs, bytes: fs.readFileSync(file) })),
  );
  if (!source) return;
  const writtenSeconds = Math.floor(source.writtenMs / 1000);
  fs.writeFileSync(to, source.bytes);
  fs.utimesSync(to, writtenSeconds, writtenSeconds);
}

/** Git replaces an index and never writes into it, so a link is as good as a copy, where the disk has links. */
function draftFrom(index: string, draft: string): void {
  try {
    fs.linkSync(index, draft);
  } catch {
    copyIndex(index, draft);
  }
}

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/**
 * A killed git leaves the lock of its draft, which goes as soon as the process in its name has ended. That process may
 * only be out of sight, in another container: its git then fails, and is run again. It would take a missing draft for
 * an empty one, so a draft goes only by its age.
 */
function sweepDrafts(cache: string): void {
  for (const name of fs.readdirSync(cache).filter((name) => name.startsWith(DRAFT_PREFIX))) {
    const stats = fs.statSync(join(cache, name), { throwIfNoEntry: false });
    const owner = /^draft-(\d+)\..*\.lock$/.exec(name)?.[1];
    const isStale = (owner && hasEnded(Number(owner))) || (stats && Date.now() - stats.ctimeMs > ABANDONED_AFTER_MS);
    if (isStale) fs.rmSync(join(cache, name), { force: true });
  }
}

const remove = (path: string): Effect.Effect<void> => Effect.ignore(Effect.try(() => fs.rmSync(path, { force: true })));

/**
 * Runs git on a private copy of the index kept in `cache`, then keeps the copy, so no call waits for another's lock.
 * The index only saves time: if it is damaged, or names objects that were pruned, the work is redone without it.
 */
export function withOwnIndex<A>(git: GitCli, cache: string, use: (git: GitCli, index: string) => Answer<A>): Answer<A> {
  const attempt = (reuse: boolean): Answer<A> =>
    Effect.suspend(() => {
      const draft = join(cache, `${DRAFT_PREFIX}${process.pid}.${randomUUID()}`);
      return onDisk('write', cache, () => {
        fs.mkdirSync(cache, { recursive: true });
        sweepDrafts(cache);
        if (reuse) draftFrom(indexIn(cache), draft);
      }).pipe(
        Effect.andThen(() => use(git.with({ env: { GIT_INDEX_FILE: draft }, settings: PLAIN_INDEX }), draft)),
        Effect.tap(() => onDisk('write', cache, () => unlessAbsent(() => fs.renameSync(draft, indexIn(cache))))),
        Effect.ensuring(Effect.forEach([draft, `${draft}.lock`], remove)),
      );
    });
  return Effect.orElse(attempt(true), () => attempt(false));
}

/** About two for each job of a campaign. */
const KEPT_INDEXES = 16;

type Records = ReadonlyArray<string>;

/** What follows from an index file's bytes alone, and so is asked of git only once. */
export interface IndexFacts {
  readonly staged: (index: string, head: string, ask: Answer<Records>) => Answer<Records>;
  readonly tree: (index: string, ask: Answer<string>) => Answer<string>;
}

const CHECKSUM_BYTES = 20;

/** An index ends with a hash of all before it, or with zeros under `index.skipHash`. */
function checksumOf(file: number): string {
  const { size } = fs.fstatSync(file);
  const end = Buffer.alloc(CHECKSUM_BYTES);
  fs.readSync(file, end, 0, CHECKSUM_BYTES, Math.max(0, size - CHECKSUM_BYTES));
  return end.some(Boolean) ? `${size} ${end.toString('hex')}` : hash('sha1', fs.readFileSync(file));
}

const digestOf = (index: string): Answer<string> =>
  onDisk('read', index, () => unlessAbsent(() => withFile(index, 'r', checksumOf)) ?? '');

export function indexFacts(commonDir: string): IndexFacts {
  const stagings = answerCache<Records>(KEPT_INDEXES);
  // No ref need hold the tree, so a `git prune` may have taken it since.
  const trees = answerCache<string>(KEPT_INDEXES, (id) => isLoose(commonDir, id));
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
