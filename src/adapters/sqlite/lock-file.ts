import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Database } from 'better-sqlite3';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { LockHolder } from '../../services/lock.ts';
import { systemCode } from '../filesystem/io-failure.ts';
import type { Driver } from './driver.ts';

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

/** Gives the function that releases the lock, or `null` if a holder or an onlooker has the file. */
export function tryTake(Sqlite: Driver, path: string, purpose: string): (() => void) | null {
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

/** Looks by reading, which only a holder can prevent. `unsigned` is the instant between taking and writing the note. */
export function look(Sqlite: Driver, path: string): LockHolder | 'free' | 'unsigned' {
  if (!existsSync(path) || connect(Sqlite, path, 'PRAGMA schema_version')?.close()) return 'free';
  return Option.liftThrowable(() => readFileSync(notePath(path), 'utf8'))().pipe(
    Option.flatMap(decodeNote),
    Option.getOrElse(() => 'unsigned' as const),
  );
}

/** A file and not a signal: the holder may be a program that only embeds Assay, and has other things to do. */
export function ask(Sqlite: Driver, path: string): boolean {
  if (look(Sqlite, path) === 'free') return false;
  writeFileSync(requestPath(path), '');
  return true;
}

export const isAsked = (path: string): boolean => existsSync(requestPath(path));
