import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Database } from 'better-sqlite3';
import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import * as Option from 'effect/Option';
import * as Random from 'effect/Random';
import * as Schema from 'effect/Schema';
import type { AssayError } from '../../core/errors.ts';
import { Lock, type LockHolder, lockBusy } from '../../services/lock.ts';
import { Project } from '../../services/project.ts';
import { ioFailure, systemCode } from '../filesystem/disk.ts';
import { type Driver, loadDriver } from './driver.ts';

// Only SQLite may open a lock file, and nothing may delete one: POSIX drops a process's lock when it closes any
// descriptor of the file, and a new file of the same name is another lock. So the holder is named in a note beside it.
const notePath = (path: string): string => `${path}.json`;

const requestPath = (path: string): string => `${path}.release`;

const decodeNote = Schema.decodeUnknownOption(
  Schema.parseJson(Schema.Struct({ purpose: Schema.String, pid: Schema.Int.pipe(Schema.positive()) })),
);

/** A connection that is garbage-collected gives its lock up. */
const held = new Set<Database>();

/** The connection, once `statements` have run on it. `null` if another's lock is in the way. */
function connect(Sqlite: Driver, path: string, statements: string): Database | null {
  // The driver's own waiting would block the event loop.
  const connection = new Sqlite(path, { timeout: 0 });
  try {
    return connection.exec(statements);
  } catch (cause) {
    connection.close();
    if (systemCode(cause)?.startsWith('SQLITE_BUSY')) return null;
    throw cause;
  }
}

/** Gives the function that releases the lock, or `null` if a holder or a reader has the file. */
function tryTake(Sqlite: Driver, path: string, purpose: string): (() => void) | null {
  mkdirSync(dirname(path), { recursive: true });
  const connection = connect(Sqlite, path, 'PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  if (!connection) return null;
  try {
    rmSync(requestPath(path), { force: true });
    writeFileSync(notePath(path), JSON.stringify({ purpose, pid: process.pid }));
  } catch (cause) {
    connection.close();
    throw cause;
  }
  held.add(connection);
  return () => {
    try {
      rmSync(notePath(path));
    } catch {
      // A note that stays means nothing once the lock is free.
    }
    held.delete(connection);
    connection.close();
  };
}

/** Looks by reading, which only a holder can prevent. `unnamed` is the instant between taking and writing the note. */
function holderOf(Sqlite: Driver, path: string): LockHolder | 'free' | 'unnamed' {
  if (!existsSync(path) || connect(Sqlite, path, 'PRAGMA schema_version')?.close()) return 'free';
  return Option.liftThrowable(() => readFileSync(notePath(path), 'utf8'))().pipe(
    Option.flatMap(decodeNote),
    Option.getOrElse(() => 'unnamed' as const),
  );
}

/** A file and not a signal: the holder may be a program that only embeds Assay, and has other things to do. */
function requestRelease(Sqlite: Driver, path: string): boolean {
  if (holderOf(Sqlite, path) === 'free') return false;
  writeFileSync(requestPath(path), '');
  return true;
}

/** How long to outwait what should last an instant: a reader, or a holder that has yet to write its note. */
const SETTLE_MS = 2_000;

const LISTEN_MS = 100;

/** Uneven, so that contenders do not keep meeting, and longer in a long wait, since each try opens a database. */
const backOff = (tries = 0): Effect.Effect<void> =>
  Effect.flatMap(Random.nextIntBetween(1, 12 + Math.min(4 * tries, LISTEN_MS)), Effect.sleep);

/** The operating system's file locks, through SQLite: the kernel frees them when their holder dies. */
export const lockLayer: Layer.Layer<Lock, never, Project> = Layer.effect(
  Lock,
  Effect.gen(function* () {
    const { store } = yield* Project;
    const pathOf = (name: string): string =>
      join(store, 'locks', `${createHash('sha256').update(name).digest('hex').slice(0, 32)}.lock`);
    const at = <A>(path: string, use: (driver: Driver, path: string) => A): Effect.Effect<A, AssayError> =>
      Effect.tryMap(loadDriver, {
        try: (loaded) => use(loaded, path),
        catch: (cause) => ioFailure('lock', path, cause),
      });

    return Lock.of({
      askToRelease: (name) => at(pathOf(name), requestRelease),
      releaseAsked: (name) =>
        Effect.gen(function* () {
          while (!existsSync(requestPath(pathOf(name)))) yield* Effect.sleep(LISTEN_MS);
        }),
      hold: (name, purpose, waitMs = 0) =>
        Effect.gen(function* () {
          const path = pathOf(name);
          const deadlineMs = (yield* Clock.currentTimeMillis) + waitMs;
          const take = at(path, (loaded) => tryTake(loaded, path, purpose)).pipe(
            Effect.tap((release) => release && Effect.addFinalizer(() => Effect.sync(release))),
            Effect.uninterruptible,
          );
          for (let tries = 0; !(yield* take); tries++) {
            const overdueMs = (yield* Clock.currentTimeMillis) - deadlineMs;
            if (overdueMs >= 0) {
              const seen = yield* at(path, holderOf);
              if (typeof seen === 'object') return yield* lockBusy(seen);
              if (overdueMs > SETTLE_MS) return yield* lockBusy(null);
            }
            yield* backOff(tries);
          }
        }),
      holder: (name) =>
        Effect.gen(function* () {
          const path = pathOf(name);
          if (!existsSync(path)) return null;
          const deadlineMs = (yield* Clock.currentTimeMillis) + SETTLE_MS;
          for (;;) {
            const seen = yield* at(path, holderOf);
            if (seen !== 'unnamed') return seen === 'free' ? null : seen;
            if ((yield* Clock.currentTimeMillis) > deadlineMs) return yield* lockBusy(null);
            yield* backOff();
          }
        }),
    });
  }),
);
