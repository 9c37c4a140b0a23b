import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { unlessAbsent } from '../filesystem/disk.ts';
import { type Environment, LINEAGE } from '../process/environment.ts';
import { systemTable } from '../process/process-table.ts';
import { gitDirOf, textOf } from './git-dir.ts';

const TABLES_LOCK = 'reftable/tables.list.lock';

/** The files that a git command creates to keep others out, and that stay if it is killed. */
export function locksOf(cwd: string, env: Environment, commonDir: string, args: ReadonlyArray<string>): string[] {
  const inGitDir = (name: string): string => join(env.GIT_DIR ?? gitDirOf(cwd), name);
  // An index of Assay's own is a draft that no other call uses, so a lock on it is in nobody's way.
  const index = (): string[] => (env.GIT_INDEX_FILE ? [] : [inGitDir('index.lock')]);
  // Reftable has one lock for the shared refs, and one for each worktree's own.
  const tables = (): string[] => [join(commonDir, TABLES_LOCK), inGitDir(TABLES_LOCK)];
  const [first = '', second = ''] = args.slice(args.indexOf('--') + 1);
  switch (args[0]) {
    case 'add':
    case 'checkout-index':
    case 'read-tree':
    case 'reset':
    case 'restore':
    case 'update-index':
    case 'write-tree':
      return index();
    case 'checkout':
      return [...index(), inGitDir('HEAD.lock'), ...tables()];
    case 'symbolic-ref':
      return args.includes('-m') ? [inGitDir('HEAD.lock'), ...tables()] : [];
    case 'update-ref': {
      const packed = args.includes('-d') ? ['packed-refs.lock', 'packed-refs.new'] : [];
      const isHead = textOf(inGitDir('HEAD')) === `ref: ${first}`;
      const shared = [`${first}.lock`, ...packed].map((name) => join(commonDir, name));
      return [...shared, ...(isHead ? [inGitDir('HEAD.lock')] : []), ...tables()];
    }
    case 'worktree': {
      // While `commondir` is empty, no git can list the worktrees.
      const names = [`refs/heads/${second}.lock`, `worktrees/${basename(first)}/commondir`, TABLES_LOCK];
      return args[1] === 'add' ? names.map((name) => join(commonDir, name)) : [];
    }
    default:
      return [];
  }
}

// A git lock does not say whose it is. So before a call that takes one, Assay writes a claim: a file whose first line
// lists the locks that the call may create, and to which git then adds its own trace. A lock is Assay's if it is
// listed in a claim whose git never reached its exit and no longer runs, and was made while that git was at work.

const decodeLocks = Schema.decodeUnknownOption(Schema.parseJson(Schema.Array(Schema.String)));

/** Git traces this after it has removed its locks. A slash in the `sid` would mean a child of that git. */
const EXITED = /"event":"(atexit|signal)","sid":"[^"/]*"/;
/** How long after its last trace line a git may still have taken a lock. */
const SILENCE_MS = 2000;

interface LockClaim {
  /** Has git trace into the claim, and marks it and its children as the claim's. */
  readonly env: Environment;
  /** Ends this process's watch over it. A claim whose git was cut short is left for a later call to act on. */
  readonly close: (isSpent: boolean) => Effect.Effect<void>;
}

/** Claims whose git this process is waiting for. No process table is needed to know that they are not stale. */
const watched = new Set<string>();

const claimsIn = (store: string): string => join(store, 'git-calls');
const statusOf = (path: string): fs.Stats | undefined => unlessAbsent(() => fs.lstatSync(path));

/** `null` if it cannot be written, which git is then left to explain. */
export function claimLocks(store: string, locks: ReadonlyArray<string>, env: Environment): LockClaim | null {
  const file = join(claimsIn(store), `git-${randomUUID()}`);
  try {
    fs.mkdirSync(claimsIn(store), { recursive: true });
    fs.writeFileSync(file, `${JSON.stringify(locks.filter((lock) => !statusOf(lock)))}\n`, { flush: true });
  } catch {
    return null;
  }
  watched.add(file);
  const lineage = [env[LINEAGE], basename(file)].filter(Boolean).join(',');
  return {
    env: { GIT_TRACE2_EVENT: file, GIT_TRACE2_PARENT_SID: undefined, [LINEAGE]: lineage },
    close: (isSpent) => Effect.ignore(Effect.try(() => watched.delete(file) && isSpent && fs.rmSync(file))),
  };
}

async function settleClaim(file: string): Promise<void> {
  const claim = watched.has(file) ? undefined : statusOf(file);
  // Another user's git cannot be told from a dead one.
  if (!claim || claim.uid !== process.getuid?.()) return;
  const text = fs.readFileSync(file, 'utf8');
  const claimed = EXITED.test(text) ? [] : Option.getOrElse(decodeLocks(text.split('\n', 1)[0]), () => []);
  const left = claimed.flatMap((path) => {
    const seen = statusOf(path);
    const isLock = seen && (/\.(lock|new)$/.test(path) || seen.size === 0);
    return isLock && (seen.birthtimeMs || seen.mtimeMs) <= claim.mtimeMs + SILENCE_MS ? [{ path, seen }] : [];
  });
  // The locks are looked at first, so that the git that made one is in the table if it still runs.
  const processes = await systemTable().list(0);
  if (processes.some(({ marks }) => marks.includes(basename(file)))) return;
  for (const { path, seen } of left) {
    const now = statusOf(path);
    if (now?.ino === seen.ino && now.ctimeMs === seen.ctimeMs) fs.rmSync(path, { force: true });
  }
  fs.rmSync(file, { force: true });
}

/** Removes the locks that killed calls of Assay's left. One that cannot be removed is reported by the git it stops. */
export const clearStaleLocks = (store: string): Effect.Effect<void> =>
  Effect.try(() => fs.readdirSync(claimsIn(store))).pipe(
    Effect.tap((names) => Promise.allSettled(names.map((name) => settleClaim(join(claimsIn(store), name))))),
    Effect.ignore,
  );
