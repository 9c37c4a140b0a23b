import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import type { Answer, Cli } from './cli.ts';
import { onDisk, unlessAbsent } from './disk.ts';
import type { Settings } from './environment.ts';

/** A plain, whole index that trusts nothing but a full comparison of each file's status. */
const PLAIN_INDEX: Settings = {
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

export const indexIn = (cache: string): string => join(cache, 'index');

/**
 * Copies an index, if there is one, with its time. Git rereads files that are as new as their index, which is how it
 * notices an edit that kept the size within one second.
 */
export function copyIndex(from: string, to: string): boolean {
  const source = unlessAbsent(() => fs.openSync(from, 'r'));
  if (source === undefined) return false;
  try {
    const writtenSeconds = Math.floor(fs.fstatSync(source).mtimeMs / 1000);
    fs.writeFileSync(to, fs.readFileSync(source));
    fs.utimesSync(to, writtenSeconds, writtenSeconds);
    return true;
  } finally {
    fs.closeSync(source);
  }
}

/** Git replaces an index and never writes into it, so a link is as good as a copy, where the disk has links. */
function draftFrom(index: string, draft: string): void {
  try {
    fs.linkSync(index, draft);
  } catch {
    copyIndex(index, draft);
  }
}

function sweepDrafts(cache: string): void {
  for (const name of fs.readdirSync(cache).filter((name) => name.startsWith(DRAFT_PREFIX))) {
    const stats = fs.statSync(join(cache, name), { throwIfNoEntry: false });
    if (stats && Date.now() - stats.ctimeMs > ABANDONED_AFTER_MS) fs.rmSync(join(cache, name), { force: true });
  }
}

/**
 * Runs git on a private copy of the index kept in `cache`, then keeps the copy, so no call waits for another's lock.
 * The index only saves time: if it is damaged, or names objects that were pruned, the work is redone without it.
 */
export function withOwnIndex<A>(git: Cli, cache: string, use: (git: Cli, index: string) => Answer<A>): Answer<A> {
  const attempt = (reuse: boolean): Answer<A> =>
    Effect.suspend(() => {
      const draft = join(cache, `${DRAFT_PREFIX}${randomUUID()}`);
      return onDisk('write', cache, () => {
        fs.mkdirSync(cache, { recursive: true });
        sweepDrafts(cache);
        if (reuse) draftFrom(indexIn(cache), draft);
      }).pipe(
        Effect.andThen(() => use(git.with({ env: { GIT_INDEX_FILE: draft }, settings: PLAIN_INDEX }), draft)),
        Effect.tap(() => onDisk('write', cache, () => unlessAbsent(() => fs.renameSync(draft, indexIn(cache))))),
        Effect.ensuring(Effect.ignore(Effect.try(() => fs.rmSync(draft, { force: true })))),
      );
    });
  return Effect.orElse(attempt(true), () => attempt(false));
}
